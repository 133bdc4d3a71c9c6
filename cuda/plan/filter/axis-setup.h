/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns a map that keeps the axes into each source's two axes. */
#pragma once

#include "plan/step.h"

/* Whether the geometry keeps the axes. */
gboolean cts_separable_accepts (const CtsStep *step);

/* Needs cts_warp_init(), which finds the picture's samples in each source. */
gboolean cts_separable_init (
    CtsStep *step, const CtsSettings *settings, GError **error);

gboolean cts_separable_can_interpolate (const CtsStep *step);
gboolean cts_separable_is_copy (const CtsStep *step);
gboolean cts_separable_is_identity (const CtsStep *step);

/* Axis @a of source @s in pass @p, whether or not the pass reads that source.
 */
CtsAxis cts_axis_of (const CtsStep *step, int p, int s, int a, CtsFilter filter,
    gboolean antialias);

/* The rectangle of the output that is picture, where all else is border. FALSE
 * if the two mix anywhere, or there is no picture. */
gboolean cts_separable_find_shown (
    const CtsStep *step, double lo[2], double hi[2]);
