/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A zone plate, and how much of it a reduction folds back as aliasing. */
#pragma once

#include "reference/reference.h"

/* Fills an 8-bit plane with rings of amplitude 100 about 128, whose frequency
 * rises evenly from the centre to the Nyquist limit in the corners. */
void zone_plate_draw (guint8 *data, gsize stride_bytes, int width, int height);

/* @data is a plate reduced @reduction times on both axes, to @width x @height.
 * Returns what is left of the rings, in dB of their own power, wherever they
 * exceed 1.5 times the output's limit along either axis, leaving out @margin
 * pixels along each edge. */
double zone_plate_aliasing_db (const guint8 *data, gsize stride_bytes,
    int width, int height, double reduction, int margin);

/* The same for any map, which says at each pixel how fine the rings have
 * become, where they exceed the limit so many @times. @luma is @job's result;
 * only pixels well inside the picture count. */
double zone_plate_warp_aliasing_db (
    const RefJob *job, const RefComponent *luma, double times);
