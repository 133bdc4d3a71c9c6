/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Tap groups in fixed point, for 8-bit jobs on processors that multiply and add
 * two 16-bit pairs at once. Each output's weights keep their exact sum, so flat
 * stays flat. */
#pragma once

#include "host/scale/weights.h"

#define CTS_WEIGHT_BITS 14 /* of a weight's fraction */
#define CTS_COLUMN_BITS 6 /* of a value's, between the two axes */

/* Rounding the weights moves a result by under 255 / 2^15 codes for each tap,
 * and on noise by 0.002 codes times the root of their number. */
#define CTS_MAX_PAIRED_TAPS 40

/* Bytes that the filter takes from a row at a time. */
#define CTS_PAIR_STEP 16

typedef struct {
  gint16 weights[CTS_GROUP][2];
  /* Along y, two rows of the plane. Along x, lines[0] is a pair of columns. */
  int lines[2];
} CtsQ14Pair;

typedef struct {
  CtsQ14Pair *q14;
  gsize *first_pair; /* of each group, and the end of the last */
} CtsQ14Weights;

/* Both return FALSE when memory runs out; clear @q14 either way. */
gboolean cts_q14_init_y (CtsQ14Weights *q14, const CtsTapGroups *tap_groups);

/* Columns are paired in the order that steps of @step samples make them: each
 * run takes whole steps, and its last step starts early to end with the run.
 * The result is of no use for a section with a run shorter than a step. */
gboolean cts_q14_init_x (
    CtsQ14Weights *q14, const CtsTapGroups *tap_groups, int step);

void cts_q14_clear (CtsQ14Weights *q14);
