/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Goes through a warp's map, to learn what its samples would read of a pyramid.
 */
#pragma once

#include "host/warp/pyramid/loops.h"

/* Adds to the @demands on each key, and marks each of @kernel's @tiles that has
 * any, by row. */
gboolean cts_survey_run (const CtsCpuKernel *kernel, const CtsLevels *levels,
    CtsDemand *demands, bool *tiles, CtsCpuTasks *tasks, GError **error);
