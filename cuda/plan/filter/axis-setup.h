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
