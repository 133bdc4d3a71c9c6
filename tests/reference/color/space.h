/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From one transfer, set of primaries and peak to another. */
#pragma once

#include "reference/plane.h"
#include "reference/reference.h"

/* How one side's R'G'B' is shown. */
typedef struct {
  GstVideoTransferFunction curve; /* BT709 stands for gamma 2.4 */
  double white, peak; /* in nits: a signal of 1, and the brightest light */
  RefMatrix to_xyz; /* adapted to D65 */
} RefDisplay;

typedef struct {
  gboolean needed; /* otherwise R'G'B' stays as it is, and is not clipped */
  gboolean maps_tones, maps_gamut;
  RefDisplay from, to;
  RefMatrix primaries; /* from the input's RGB to the output's */
  RefMatrix to_lms; /* of the output's RGB */
} RefConversion;

/* That of the job's picture, which needs none if there is a LUT. */
RefConversion ref_conversion_of (const RefJob *job);

/* That of its border-color. */
RefConversion ref_border_conversion_of (const RefJob *job);

void ref_convert (const RefConversion *conversion, double rgb[3]);
