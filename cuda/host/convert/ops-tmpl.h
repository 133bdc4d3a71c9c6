/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* plan/color/apply.h on a row of pixels. Each operation takes the whole row in
 * turn, so that the compiler can vectorise it. */
#pragma once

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

CTS_INLINE void
apply_as (const CtsColorOp *op, CtsColorOpKind kind,
    const float *const entries[CTS_N_LUTS], CtsLine *line, int width)
{
  int acts = 0;
  EACH_PIXEL (line, width, 0, acts |= cts_color_op_acts (op, kind, pixel))
  if (acts) {
    EACH_PIXEL (line, width, 3, cts_color_op_apply (op, kind, entries, pixel))
  }
}

static void
apply_ops (const CtsStep *step, CtsLine *line, int width)
{
  const float *entries[CTS_N_LUTS] = { NULL };
  for (int id = 0; step->lut && id < CTS_N_LUTS; id++)
    entries[id] = step->lut->tables[id].entries;

#define APPLY(name) \
  case CTS_OP_##name: \
    apply_as (&op, CTS_OP_##name, entries, line, width); \
    break;

  for (int i = 0; i < step->ops.count; i++) {
    const CtsColorOp op = step->ops.list[i];
    switch (op.kind) {
      CTS_COLOR_OPS (APPLY)
    }
  }
}
