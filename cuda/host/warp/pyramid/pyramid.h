/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reduced copies of one source of a warp, on which any footprint has few taps.
 * The first frame surveys the map, and only the parts that repay it are made.
 */
#pragma once

#include "host/warp/row.h"

/* Whether any footprint of source @s may be large enough to gain. */
bool cts_pyramid_may_serve (const CtsStep *step, const CtsPass *pass, int s);

/* For source @s of @kernel's tiles. NULL when memory runs out. */
CtsPyramid *cts_pyramid_new (const CtsCpuKernel *kernel, int s);
void cts_pyramid_free (CtsPyramid *self);

/* Makes the levels from @src. */
gboolean cts_pyramid_update (
    CtsPyramid *self, const CtsFrame *src, CtsCpuTasks *tasks, GError **error);

/* Makes those of @row's @wanted samples that gain by it, and returns them. */
guint64 cts_pyramid_sample (
    const CtsPyramid *self, const CtsWarpRow *row, guint64 wanted);
