/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "host/scale/weights-q14.h"

static gboolean
allocate (CtsPairs *pairs, const CtsBands *bands)
{
  pairs->pairs = g_try_new (CtsPair, bands->first_tap[bands->n_bands] + 1);
  pairs->first_pair = g_try_new0 (gsize, bands->n_bands + 1);
  return pairs->pairs && pairs->first_pair;
}

/* Rounds the running @sums rather than each weight, so errors do not add up. */
static void
set_weights (CtsPair *pair, int half, const CtsTap *tap, double sums[CTS_BAND])
{
  for (int o = 0; o < CTS_BAND; o++) {
    const long before = lrint (sums[o]);
    sums[o] += (double) tap->weights[o] * (1 << CTS_WEIGHT_BITS);
    pair->weights[o][half] = (gint16) (lrint (sums[o]) - before);
  }
}

gboolean
cts_pairs_init_y (CtsPairs *pairs, const CtsBands *bands)
{
  if (!allocate (pairs, bands))
    return FALSE;

  gsize n = 0;
  for (int band = 0; band < bands->n_bands; band++) {
    const gsize first = bands->first_tap[band];
    double sums[CTS_BAND] = { 0 };
    for (gsize t = first; t < bands->first_tap[band + 1]; t++) {
      const CtsTap *tap = &bands->taps[t];
      const int half = (int) ((t - first) % 2);
      if (half == 0)
        pairs->pairs[n++] = (CtsPair){ .lines = { tap->sample } };
      pairs->pairs[n - 1].lines[1] = tap->sample;
      set_weights (&pairs->pairs[n - 1], half, tap, sums);
    }
    pairs->first_pair[band + 1] = n;
  }
  return TRUE;
}

/* Fills in the column that holds each slot of @section. */
static void
place_columns (
    const CtsBands *bands, const CtsSection *section, int step, int *columns)
{
  int start = 0;
  for (int r = 0; r < section->n_runs; r++) {
    const CtsRun *run = &bands->runs[section->first_run + r];
    const int padded = cts_div_up (run->count, step) * step;
    const int in_whole_steps = run->count / step * step;
    for (int i = 0; i < run->count; i++)
      columns[run->slot + i] =
          start + i + (i < in_whole_steps ? 0 : padded - run->count);
    start += padded;
  }
}

static void
add_band_x (
    CtsPairs *pairs, const CtsBands *bands, int band, const int *columns)
{
  CtsPair *const list = pairs->pairs + pairs->first_pair[band];
  double sums[CTS_BAND] = { 0 };
  int n = 0;
  for (gsize t = bands->first_tap[band]; t < bands->first_tap[band + 1]; t++) {
    const int column = columns[bands->taps[t].slot];
    int i = n - 1;
    while (i >= 0 && list[i].lines[0] != column / 2)
      i--;
    if (i < 0) {
      i = n++;
      list[i] = (CtsPair){ .lines = { column / 2 } };
    }
    set_weights (&list[i], column % 2, &bands->taps[t], sums);
  }
  pairs->first_pair[band + 1] = pairs->first_pair[band] + n;
}

gboolean
cts_pairs_init_x (CtsPairs *pairs, const CtsBands *bands, int step)
{
  int *columns = g_try_new (int, bands->max_slots + 1);
  const gboolean ok = allocate (pairs, bands) && columns;

  for (int band = 0; ok && band < bands->n_bands; band++) {
    if (band % bands->per_section == 0)
      place_columns (
          bands, &bands->sections[band / bands->per_section], step, columns);
    add_band_x (pairs, bands, band, columns);
  }
  g_free (columns);
  return ok;
}

void
cts_pairs_clear (CtsPairs *pairs)
{
  g_clear_pointer (&pairs->pairs, g_free);
  g_clear_pointer (&pairs->first_pair, g_free);
}
