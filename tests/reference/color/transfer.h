/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The transfer characteristics of H.273, one channel at a time. */
#pragma once

#include <gst/video/video.h>

/* Both take 0 to 1 to the same range: for PQ, 1 is 10,000 nits, and for HLG and
 * the camera curves the light is the scene's. Unknown counts as BT.709. */
double ref_to_linear (GstVideoTransferFunction transfer, double x);
double ref_from_linear (GstVideoTransferFunction transfer, double x);
