/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The loops for a CtsLineMatrix, which are left to the compiler's vectoriser.
 */
#pragma once

#include "host/convert/fixed/loops.h"
#include "host/pixel/word.h"

CTS_INLINE float
lane_value (uint32_t pair, int lane, int zero)
{
  return (float) ((int) (lane ? pair >> 16 : pair & 0xffff) - zero);
}

/* In the low half of the result. */
CTS_INLINE uint32_t
recode (const CtsRecoding *r, float value)
{
  return cts_float_bits (cts_multiply_add (cts_clampf (value, r->lo, r->hi),
      r->scale, cts_bits_float (CTS_CODE_BIAS + r->zero)));
}

CTS_INLINE void
write_pair (guint8 *at, uint32_t low, uint32_t high)
{
  cts_word_write (at, 4, (low & 0xffff) | high << 16);
}

/* What a loop knows of its CtsLineMatrix. Pass it as a constant. */
typedef struct {
  int n_in, n_out, n_dithered;
} Counts;

typedef struct {
  guint8 *lines[3];
  int zeros[3];
  CtsRecoding out[3];
  float dither[2][CTS_TURN_LANES / 2];
} Recoder;

/* Pair @i of the turn that starts at @lane. */
CTS_INLINE void
recode_pair (const Recoder *r, Counts n, gsize lane, gsize i)
{
  const gsize at = 2 * lane + 4 * i;
  uint32_t codes[2][3];
  CTS_UNROLL
  for (int p = 0; p < 2; p++) {
    float pixel[4] = { lane_value (
        cts_word_read (r->lines[0] + at, 4), p, r->zeros[0]) };
    CTS_UNROLL
    for (int c = 1; c < n.n_in; c++)
      pixel[c] = lane_value (
          cts_word_read (r->lines[1 + p] + at, 4), c - 1, r->zeros[c]);
    CTS_UNROLL
    for (int c = 0; c < n.n_out; c++) {
      const float *row = r->out[c].row;
      const float value =
          n.n_in > 1 ? cts_pixel_mix (row, pixel) : row[0] * pixel[0] + row[3];
      codes[p][c] = recode (
          &r->out[c], c < n.n_dithered ? value + r->dither[p][i] : value);
    }
  }
  write_pair (r->lines[0] + at, codes[0][0], codes[1][0]);
  if (n.n_out == 1)
    return;
  write_pair (r->lines[1] + at, codes[0][1], codes[0][2]);
  write_pair (r->lines[2] + at, codes[1][1], codes[1][2]);
}

CTS_INLINE CtsAhead
matrix_as (const CtsRowArgs *args, gssize row, CtsAhead ahead, Counts n)
{
  const CtsLineMatrix *matrix = &args->op->matrix;
  const gssize count = args->count, pace = args->pace;
  Recoder r;

  CTS_UNROLL
  for (int c = 0; c < n.n_in; c++) {
    r.lines[c] = args->out[c];
    r.zeros[c] = matrix->zeros[c];
    r.out[c] = matrix->out[c];
  }
  for (int p = 0; p < 2 && n.n_dithered; p++)
    for (int i = 0; i < CTS_TURN_LANES / 2; i += CTS_DITHER_LANES / 2)
      memcpy (&r.dither[p][i], matrix->dither[(gsize) row % CTS_DITHER_ROWS][p],
          sizeof matrix->dither[0][0]);

  for (gssize lane = 0; lane < count; lane += CTS_TURN_LANES) {
    ahead = cts_ahead_advance (ahead, pace);
    CTS_INDEPENDENT
    for (gsize i = 0; i < CTS_TURN_LANES / 2; i++)
      recode_pair (&r, n, lane, i);
  }
  return ahead;
}

/* clang-format off */
CTS_ROW_LOOP (rescale, matrix_as, (Counts){ 1, 1, 0 })
CTS_ROW_LOOP (rescale_dithered, matrix_as, (Counts){ 1, 1, 1 })
CTS_ROW_LOOP (mix_one, matrix_as, (Counts){ 3, 1, 0 })
CTS_ROW_LOOP (mix_one_dithered, matrix_as, (Counts){ 3, 1, 1 })
CTS_ROW_LOOP (mix_three, matrix_as, (Counts){ 3, 3, 0 })
CTS_ROW_LOOP (mix_three_first_dithered, matrix_as, (Counts){ 3, 3, 1 })
CTS_ROW_LOOP (mix_three_dithered, matrix_as, (Counts){ 3, 3, 3 })
/* clang-format on */

static CtsRowLoop
find_matrix (const CtsLineMatrix *matrix)
{
  if (matrix->n_in == 1)
    return matrix->n_dithered ? rescale_dithered : rescale;
  if (matrix->n_out == 1)
    return matrix->n_dithered ? mix_one_dithered : mix_one;
  if (matrix->n_dithered == 1)
    return mix_three_first_dithered;
  return matrix->n_dithered ? mix_three_dithered : mix_three;
}
