/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Compiles a step's colour: the numbers that pixel.h applies, and the list
 * of operations before them. */
#pragma once

#include "plan/request.h"
#include "plan/step.h"

void cts_color_compile (
    CtsColor *color, CtsColorOps *ops, const CtsStepRequest *request);
