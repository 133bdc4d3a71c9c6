/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a run of steps does as a whole, where all that it changes is the format.
 * The frames between those steps are then never made. */
#pragma once

#include "plan/plan.h"

#define CTS_ALPHA 3

typedef struct {
  const CtsLayout *in, *out;
  const CtsConvert *convert; /* of the step that filters chroma, if any does */
  /* From the input's codes (and 1) to what @scales makes the output's. Alpha's
   * factor is the first of its row. */
  float matrix[4][4], scales[4];
  float neutral; /* the chroma of an input that has none */
  bool mixes, dithers;
  bool clips; /* chroma, between its filters and the matrix */
} CtsFixedJob;

/* Whether @n of @plan's steps from @first are such a run. */
bool cts_fixed_job_init (
    CtsFixedJob *self, const CtsPlan *plan, const CtsStep *first, int n);

/* Whether the codes of component @c are only multiplied by @gain. */
bool cts_fixed_job_multiplies (const CtsFixedJob *self, int c, double gain);
/* The same for the power of two between the two depths. */
bool cts_fixed_job_shifts (const CtsFixedJob *self, int c);
