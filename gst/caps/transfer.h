/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The counted things that settings point to: curves, LUTs and maps. */
#pragma once

#include "caps/video-info.h"

/* The last curve asked for. Starts as all zero. */
typedef struct {
  CtsCurve *curve;
  GstVideoTransferFunction transfer;
} CtsCurveCache;

/* The curve of @video's transfer, borrowed until the next call. */
CtsCurve *cts_curve_cache_get (CtsCurveCache *self, const CtsVideo *video);
void cts_curve_cache_clear (CtsCurveCache *self);

/* Whether the caps call @in HDR and @out SDR. */
gboolean cts_look_needs_tone_mapping (const CtsVideo *in, const CtsVideo *out);
