/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Decides which of a pyramid's levels repay their making, and where they lie.
 */
#pragma once

#include "host/warp/pyramid/loops.h"

/* From the @demands on each key, fills in @self's levels, what they serve and
 * their stride. The levels are in the order of their keys. They may have
 * @most_samples for each component. Returns false when memory runs out. */
bool cts_levels_lay_out (
    CtsLevels *self, const CtsDemand *demands, gsize most_samples);
