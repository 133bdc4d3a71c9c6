/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* plan/color/apply.h on a rectangle of sums, compiled once for each instruction
 * set with APPLY_OPS as the function's name. Each operation takes a whole row
 * in turn, so that the compiler can vectorise it. */
#include "host/dsp.h"

typedef struct {
  const float *curve;
  const float *entries[CTS_N_LUTS];
  float side; /* of the 3D table */
} CtsColorTables;

/* A float holds the index of each of 256^3 entries exactly. */
CTS_INLINE void
cts_lut_fetch (const CtsColorTables *tables, CtsLutId id, const float at[3],
    float entry[4])
{
  const int index = (int) (id == CTS_LUT_1D
          ? at[0]
          : at[0] + tables->side * (at[1] + tables->side * at[2]));
  CTS_UNROLL
  for (int c = 0; c < 4; c++)
    entry[c] = tables->entries[id][4 * index + c];
}

#include "plan/color/apply.h"

/* Runs @statement on each `pixel` of a row of `sums`, at column `x`. */
#define EACH_PIXEL(row, statement) \
  CTS_INDEPENDENT \
  for (gsize x = 0; x < (gsize) sums.width; x++) { \
    float *values = sums.values + (row) *sums.row_stride + x, pixel[4]; \
    CTS_UNROLL \
    for (int c = 0; c < 4; c++) \
      pixel[c] = values[c * sums.component_stride]; \
    statement; \
    CTS_UNROLL \
    for (int c = 0; c < 4; c++) \
      values[c * sums.component_stride] = pixel[c]; \
  }

static void
apply_to_row (CtsColorOp op, CtsColorTables tables, CtsSums sums, int row)
{
#define APPLY(kind) \
  case kind: \
    EACH_PIXEL (row, cts_color_op_apply (&op, kind, &tables, pixel)) \
    break;

  switch (op.kind) {
    APPLY (CTS_OP_MATRIX)
    APPLY (CTS_OP_UNPREMULTIPLY)
    APPLY (CTS_OP_CURVE)
    APPLY (CTS_OP_LUT_1D)
    APPLY (CTS_OP_LUT_3D)
    APPLY (CTS_OP_CLIP)
    APPLY (CTS_OP_PREMULTIPLY)
  }
}

void
APPLY_OPS (const CtsStep *step, bool has_border, const CtsSums *shared)
{
  const CtsColor color = step->color;
  const CtsSums sums = *shared;
  const float *main_x = sums.coverage_x[CTS_SOURCE_MAIN],
              *chroma_x = sums.coverage_x[CTS_SOURCE_CHROMA];
  CtsColorTables tables = { step->curve,
    .side = step->lut ? (float) step->lut->tables[CTS_LUT_3D].size : 0 };

  for (int id = 0; step->lut && id < CTS_N_LUTS; id++)
    tables.entries[id] = step->lut->tables[id].entries;
  for (int row = 0; row < sums.height; row++) {
    const float main_y = sums.coverage_y[CTS_SOURCE_MAIN][row];
    const float chroma_y = sums.coverage_y[CTS_SOURCE_CHROMA][row];

    if (has_border) {
      EACH_PIXEL (row,
          cts_pixel_isolate (
              &color, main_x[x] * main_y, chroma_x[x] * chroma_y, pixel))
    } else {
      EACH_PIXEL (row, cts_pixel_isolate (&color, 1.f, 1.f, pixel))
    }
    for (int i = 0; i < step->ops.count; i++)
      apply_to_row (step->ops.list[i], tables, sums, row);
    if (has_border) {
      EACH_PIXEL (row, cts_pixel_rejoin (&color, main_x[x] * main_y, pixel);
                  cts_pixel_complete (
                      &color, main_x[x] * main_y, main_x[x] * main_y, pixel))
    }
  }
}
