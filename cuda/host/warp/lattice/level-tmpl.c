/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes a band of a level: down, and then across. It is compiled once for each
 * instruction set. */
#include "host/warp/lattice/loops.h"

/* One sample of each of a band's rows. */
typedef float Column __attribute__ ((
    vector_size (sizeof (float) * CTS_LEVEL_BAND), aligned (sizeof (float))));

/* Finds the @rows that a level is made from, from @y on. The frame's are
 * unpacked into @room, one component after another. */
static void
read_rows (const CtsDsp *dsp, const CtsLevel *level, const CtsFrame *src, int y,
    float *room, const float *rows[CTS_LEVEL_ROWS])
{
  const CtsSourceGrid *from = &level->from;
  const CtsStep *step = level->step;

  for (int k = 0; k < CTS_LEVEL_ROWS; k++) {
    const int row = cts_source_fold (&step->warp, from, 1, y + k);
    float *out = room + k * cts_level_count_floats (level);

    rows[k] = level->parent ? cts_level_row (level->parent, row) : out;
    if (!level->parent)
      dsp->unpack (&(CtsUnpackArgs){ &step->color, src,
          step->in.format->components + level->first, level->count, from->lo[0],
          from->lo[1] + row, from->size[0], 1, out,
          .component_stride = from->size[0] });
  }
}

static void
add_rows (const float *const rows[CTS_LEVEL_ROWS], const float *weights,
    gsize length, float *sums)
{
  CTS_INDEPENDENT
  for (gsize i = 0; i < length; i++) {
    float sum = 0.f;
    CTS_UNROLL
    for (int k = 0; k < CTS_LEVEL_ROWS; k++)
      sum += weights[k] * rows[k][i];
    sums[i] += sum;
  }
}

/* Fills component @c of the rows from @top. */
static void
filter_across (
    const CtsLevel *level, const float *sums, int c, int top, Column *columns)
{
  const int n_rows = MIN (CTS_LEVEL_BAND, level->grid.size[1] - top);
  const CtsLevelAxis *axis = &level->axes[0];
  const gsize width = level->grid.size[0], n_taps = axis->n_taps;
  const gsize stride = cts_level_count_floats (level),
              texel = level->texel_floats;
  const gsize step = level->parent ? texel : 1;
  float *out = cts_level_row (level, top) + c;

  sums += level->parent ? c : c * level->from.size[0];
  for (int i = 0; i < level->n_columns; i++) {
    const float *sum = sums + level->columns[i] * step;
    CTS_UNROLL
    for (int y = 0; y < CTS_LEVEL_BAND; y++)
      ((float *) &columns[i])[y] = sum[y * stride];
  }
  for (gsize x = 0; x < width; x++) {
    const Column *taps = columns + (axis->starts[x] - axis->starts[0]);
    const float *weights = cts_level_weights (axis, (int) x);
    Column sum = { 0 };
    for (gsize k = 0; k < n_taps; k++)
      sum += weights[k] * taps[k];
    for (int y = 0; y < n_rows; y++)
      out[(y * width + x) * texel] = sum[y];
  }
}

void
REDUCE (const CtsDsp *dsp, const CtsLevel *level, const CtsFrame *src, int band,
    float *scratch)
{
  const int top = band * CTS_LEVEL_BAND;
  const gsize stride = cts_level_count_floats (level);
  float *sums = scratch, *room = sums + CTS_LEVEL_BAND * stride;
  const int n_rows = MIN (CTS_LEVEL_BAND, level->grid.size[1] - top);
  const CtsLevelAxis *axis = &level->axes[1];
  const int *starts = axis->starts + top;

  memset (sums, 0, CTS_LEVEL_BAND * stride * sizeof *sums);
  for (int tap = starts[0]; tap < starts[n_rows - 1] + axis->n_taps;
       tap += CTS_LEVEL_ROWS) {
    const float *rows[CTS_LEVEL_ROWS];
    read_rows (dsp, level, src, tap, room, rows);
    for (int y = 0; y < n_rows; y++) {
      const int k = tap - starts[y];
      if (k > -CTS_LEVEL_ROWS && k < axis->n_taps)
        add_rows (rows, cts_level_weights (axis, top + y) + k, stride,
            sums + y * stride);
    }
  }
  for (int c = 0; c < level->count; c++)
    filter_across (
        level, sums, c, top, (Column *) (room + CTS_LEVEL_ROWS * stride));
}
