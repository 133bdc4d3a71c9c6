/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* System memory that is page-locked, so that the GPU copies it at full speed.
 */
#pragma once

#include "gpu/gst-cuda.h"

/* Each of its memories keeps @context alive. */
GstAllocator *cts_pinned_allocator_new (GstCudaContext *context);
