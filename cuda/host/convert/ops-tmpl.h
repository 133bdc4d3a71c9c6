/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* plan/color/apply.h on a row of pixels. Each operation takes the whole row in
 * turn, so that the compiler can vectorise it. */
#pragma once

#include <string.h>

#include "host/convert/convert.h"
#include "plan/color/apply.h"

/* Runs @statement on each `pixel` of @line, at column `x`, and keeps the first
 * @count components. */
#define EACH_PIXEL(line, width, count, statement) \
  CTS_INDEPENDENT \
  for (int x = 0; x < (width); x++) { \
    float pixel[4]; \
    CTS_UNROLL \
    for (int c = 0; c < 4; c++) \
      pixel[c] = (line)[c][x]; \
    statement; \
    CTS_UNROLL \
    for (int c = 0; c < (count); c++) \
      (line)[c][x] = pixel[c]; \
  }

/* Pixels that are skipped together, if an operation would change none. Rows are
 * taken in whole runs, so no loop has a tail. */
#define RUN 64
G_STATIC_ASSERT (sizeof (CtsLine) / sizeof (float) % RUN == 0);

/* Leftovers past @width have no say, since skipping changes the rounding. */
CTS_INLINE void
apply_where_it_acts (
    const CtsColorOp *op, CtsColorOpKind kind, CtsLine *line, int width)
{
  for (int from = 0; from < width; from += RUN) {
    CtsLine *run = (CtsLine *) (line[0] + from);
    int acts = 0;
    EACH_PIXEL (run, RUN, 0,
        acts |= -(cts_tone_map_acts (&op->tone, pixel) & (x < width - from)))
    if (acts)
      EACH_PIXEL (run, RUN, 3, cts_color_op_apply (op, kind, NULL, pixel))
  }
}

/* Both halves of the row go at once, for the same reason. */
CTS_INLINE void
apply_curve (const CtsColorOp *op, CtsColorOpKind kind, CtsLine *line, int n)
{
  CTS_INDEPENDENT
  for (int x = 0; x < n / 2; x++) {
    float values[6];
    CTS_UNROLL
    for (int i = 0; i < 6; i++)
      values[i] = line[i / 2][x + i % 2 * (n / 2)];
    CTS_UNROLL
    for (int i = 0; i < 6; i++)
      values[i] =
          cts_channel_op_apply (op, kind, NULL, 0, (float[4]){ values[i] });
    CTS_UNROLL
    for (int i = 0; i < 6; i++)
      line[i / 2][x + i % 2 * (n / 2)] = values[i];
  }
}

CTS_INLINE void
apply_as (const CtsColorOp *op, CtsColorOpKind kind,
    const float *const entries[CTS_N_LUTS], CtsLine *line, int width)
{
  const int n = (width + RUN - 1) & -RUN;
  if (kind == CTS_OP_TONE_MAP || kind == CTS_OP_GAMUT_MAP) {
    apply_where_it_acts (op, kind, line, width);
  } else if (kind >= CTS_OP_DECODE_PQ_QUICKLY && kind <= CTS_OP_ENCODE_HLG) {
    apply_curve (op, kind, line, n);
  } else {
    EACH_PIXEL (line, n, 3, cts_color_op_apply (op, kind, entries, pixel))
  }
}

/* Each in a function of its own, so that a profile names it. */
#define DEFINE_APPLY(name) \
  static void apply_##name ( \
      CtsColorOp op, const float *const *entries, CtsLine *line, int width) \
  { \
    apply_as (&op, CTS_OP_##name, entries, line, width); \
  }
CTS_COLOR_OPS (DEFINE_APPLY)

static inline void
apply_op (const CtsStep *step, int i, CtsLine *line, int width)
{
#define NAME_APPLY(name) apply_##name,
  static __typeof__ (apply_MATRIX) *const loops[] = { CTS_COLOR_OPS (
      NAME_APPLY) };
  const float *entries[CTS_N_LUTS] = { NULL };
  for (int id = 0; step->lut && id < CTS_N_LUTS; id++)
    entries[id] = step->lut->tables[id].entries;
  loops[step->ops.list[i].kind](step->ops.list[i], entries, line, width);
}
