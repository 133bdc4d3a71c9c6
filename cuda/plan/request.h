/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What is asked of one step. */
#pragma once

#include "plan/geometry/placement.h"

typedef struct {
  CtsSettings settings; /* but not their placement, curve, table or dither */
  CtsGeometry geometry;
  CtsLayout in, out;
  /* The plan's output, in whose codes the border is whole. */
  CtsLayout shown;
  gboolean dither;
  const float *curve; /* NULL, or a table of settings.linear_light */
  CtsLut *lut;
} CtsStepRequest;
