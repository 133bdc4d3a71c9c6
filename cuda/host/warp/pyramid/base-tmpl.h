/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes a band of a base: down, and then across. */
#pragma once

#include <string.h>

#include "host/warp/pyramid/base.h"

/* One sample of each of a band's rows. */
typedef float Column __attribute__ ((
    vector_size (sizeof (float) * CTS_BASE_BAND), aligned (sizeof (float))));

static void
add_rows (const float *const rows[CTS_BASE_ROWS], const float *weights,
    gsize length, float *sums)
{
  CTS_INDEPENDENT
  for (gsize i = 0; i < length; i++) {
    float sum = 0.f;
    CTS_UNROLL
    for (int k = 0; k < CTS_BASE_ROWS; k++)
      sum += weights[k] * rows[k][i];
    sums[i] += sum;
  }
}

/* Fills component @c of the rows from @top. */
static void
filter_across (
    const CtsBase *base, const float *sums, gsize c, int top, Column *columns)
{
  const int n_rows = MIN (CTS_BASE_BAND, base->grid.size[1] - top);
  const CtsBaseAxis *axis = &base->axes[0];
  const gsize width = base->grid.size[0], n_taps = axis->n_taps;
  const gsize stride = cts_base_count_in_row (base->parent),
              out_stride = cts_base_count_in_row (base);
  float *out = base->samples + top * out_stride + c * width;

  sums += c * base->parent->grid.size[0];
  for (int i = 0; i < base->n_columns; i++) {
    const float *sum = sums + base->columns[i];
    CTS_UNROLL
    for (int y = 0; y < CTS_BASE_BAND; y++)
      ((float *) &columns[i])[y] = sum[y * stride];
  }
  for (gsize x = 0; x < width; x++) {
    const Column *taps = columns + (axis->starts[x] - axis->starts[0]);
    const float *weights = cts_base_weights (axis, (int) x);
    Column sum = { 0 };
    for (gsize k = 0; k < n_taps; k++)
      sum += weights[k] * taps[k];
    for (int y = 0; y < n_rows; y++)
      out[y * out_stride + x] = sum[y];
  }
}

static void
make_base (const CtsDsp *dsp, const CtsBase *base, const CtsFrame *src,
    int band, float *scratch)
{
  const int top = band * CTS_BASE_BAND;
  const gsize stride = cts_base_count_in_row (base->parent);
  float *sums = scratch, *room = sums + CTS_BASE_BAND * stride;
  const int n_rows = MIN (CTS_BASE_BAND, base->grid.size[1] - top);
  const CtsBaseAxis *axis = &base->axes[1];
  const int *starts = axis->starts + top;

  memset (sums, 0, CTS_BASE_BAND * stride * sizeof *sums);
  for (int tap = starts[0]; tap < starts[n_rows - 1] + axis->n_taps;
       tap += CTS_BASE_ROWS) {
    const float *rows[CTS_BASE_ROWS];
    for (int k = 0; k < CTS_BASE_ROWS; k++)
      rows[k] =
          cts_base_read (base->parent, dsp, src, tap + k, room + k * stride);
    for (int y = 0; y < n_rows; y++) {
      const int k = tap - starts[y];
      if (k > -CTS_BASE_ROWS && k < axis->n_taps)
        add_rows (rows, cts_base_weights (axis, top + y) + k, stride,
            sums + y * stride);
    }
  }
  for (int c = 0; c < base->count; c++)
    filter_across (
        base, sums, c, top, (Column *) (room + CTS_BASE_ROWS * stride));
}
