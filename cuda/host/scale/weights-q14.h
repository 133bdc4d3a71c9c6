/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Bands in fixed point, for 8-bit jobs on processors that multiply and add two
 * 16-bit pairs at once. Each output's weights keep their exact sum, so flat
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
  gint16 weights[CTS_BAND][2];
  /* Along y, two rows of the plane. Along x, lines[0] is a pair of columns. */
  int lines[2];
} CtsPair;

typedef struct {
  CtsPair *pairs;
  gsize *first_pair; /* of each band, and the end of the last */
} CtsPairs;

/* Both return FALSE when memory runs out; clear @pairs either way. */
gboolean cts_pairs_init_y (CtsPairs *pairs, const CtsBands *bands);

/* Columns are paired in the order that steps of @step samples make them: each
 * run takes whole steps, and its last step starts early to end with the run.
 * The result is of no use for a section with a run shorter than a step. */
gboolean cts_pairs_init_x (CtsPairs *pairs, const CtsBands *bands, int step);

void cts_pairs_clear (CtsPairs *pairs);
