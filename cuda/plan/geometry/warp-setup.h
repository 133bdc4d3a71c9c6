/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Restates the geometry in single precision, for warp-map.h. Positions there
 * count from the centres, where floats are finest. */
#pragma once

#include "plan/step.h"

/* Needs the geometry and the passes. Pass p starts at output component p. */
void cts_warp_init (CtsStep *step, const CtsSettings *settings);
