/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The filters that make and read levels, in fixed point. */
#pragma once

#include "host/warp/pyramid/level.h"

/* Fills in the tables of @levels, for its warp. */
void cts_levels_init_weights (CtsLevels *levels);
