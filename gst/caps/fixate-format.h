/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Chooses the output's format, memory, colorimetry and chroma site. */
#pragma once

#include "caps/video-info.h"

/* Returns the one structure of @allowed, with its format fixed, that loses the
 * least of @in. @allowed lists only formats of the resampler's. */
GstCaps *cts_choice_pick_format (const GstCaps *allowed, const CtsVideo *in);

/* Fixes colorimetry and chroma-site in @out, whose format and size are fixed,
 * as near as it allows to what they would be if left open. */
void cts_choice_fixate_color (GstStructure *out, const CtsVideo *in);
