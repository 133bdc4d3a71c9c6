/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* GStreamer's CUDA library. Its headers may be included only as a whole, but
 * before 1.24 nothing gathers them. */
#pragma once

#include <gst/gst.h>

#define GST_USE_UNSTABLE_API

/* Whether CUDA memory names the stream on which it is read and written. */
#define HAVE_STREAMS GST_CHECK_VERSION (1, 24, 0)

#if HAVE_STREAMS
#include <gst/cuda/gstcuda.h>
#else
#include <gst/cuda/gstcudabufferpool.h>
#include <gst/cuda/gstcudaloader.h>
#include <gst/cuda/gstcudautils.h>
#endif
