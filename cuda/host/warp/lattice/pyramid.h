/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The lattices of one source of a pass, and the levels that they read. Levels
 * are reduced along each axis by itself, and only those in use are made. */
#pragma once

#include "host/warp/lattice/lattice.h"

typedef struct CtsPyramid CtsPyramid;

/* For the source of @survey in @kernel's tiles. NULL when memory runs out. */
CtsPyramid *cts_pyramid_new (
    const CtsCpuKernel *kernel, const CtsSurvey *survey);
void cts_pyramid_free (CtsPyramid *self);

/* Makes the levels from @src, once the first frame has chosen the lattices.
 */
gboolean cts_pyramid_update (
    CtsPyramid *self, const CtsFrame *src, CtsCpuTasks *tasks, GError **error);

/* Fills some cells of @tile's @values, and returns those. */
guint32 cts_pyramid_fill (
    const CtsPyramid *self, const CtsTile *tile, float *values);
