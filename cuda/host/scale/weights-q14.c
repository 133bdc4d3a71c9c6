/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "host/scale/weights-q14.h"

static gboolean
allocate (CtsQ14Weights *q14, const CtsTapGroups *tap_groups)
{
  q14->q14 =
      g_try_new (CtsQ14Pair, tap_groups->first_tap[tap_groups->n_groups] + 1);
  q14->first_pair = g_try_new0 (gsize, tap_groups->n_groups + 1);
  return q14->q14 && q14->first_pair;
}

/* Rounds the running @sums rather than each weight, so errors do not add up. */
static void
set_weights (
    CtsQ14Pair *pair, int half, const CtsGroupTap *tap, double sums[CTS_GROUP])
{
  for (int o = 0; o < CTS_GROUP; o++) {
    const long before = lrint (sums[o]);
    sums[o] += (double) tap->weights[o] * (1 << CTS_WEIGHT_BITS);
    pair->weights[o][half] = (gint16) (lrint (sums[o]) - before);
  }
}

gboolean
cts_q14_init_y (CtsQ14Weights *q14, const CtsTapGroups *tap_groups)
{
  if (!allocate (q14, tap_groups))
    return FALSE;

  gsize n = 0;
  for (int group = 0; group < tap_groups->n_groups; group++) {
    const gsize first = tap_groups->first_tap[group];
    double sums[CTS_GROUP] = { 0 };
    for (gsize t = first; t < tap_groups->first_tap[group + 1]; t++) {
      const CtsGroupTap *tap = &tap_groups->taps[t];
      const int half = (int) ((t - first) % 2);
      if (half == 0)
        q14->q14[n++] = (CtsQ14Pair){ .lines = { tap->sample } };
      q14->q14[n - 1].lines[1] = tap->sample;
      set_weights (&q14->q14[n - 1], half, tap, sums);
    }
    q14->first_pair[group + 1] = n;
  }
  return TRUE;
}

/* Fills in the column that holds each slot of @section. */
static void
place_columns (const CtsTapGroups *tap_groups, const CtsSection *section,
    int step, int *columns)
{
  int start = 0;
  for (int r = 0; r < section->n_runs; r++) {
    const CtsRun *run = &tap_groups->runs[section->first_run + r];
    const int padded = cts_div_up (run->count, step) * step;
    const int in_whole_steps = run->count / step * step;
    for (int i = 0; i < run->count; i++)
      columns[run->slot + i] =
          start + i + (i < in_whole_steps ? 0 : padded - run->count);
    start += padded;
  }
}

static void
add_group_x (CtsQ14Weights *q14, const CtsTapGroups *tap_groups, int group,
    const int *columns)
{
  CtsQ14Pair *const list = q14->q14 + q14->first_pair[group];
  double sums[CTS_GROUP] = { 0 };
  int n = 0;
  for (gsize t = tap_groups->first_tap[group];
       t < tap_groups->first_tap[group + 1]; t++) {
    const int column = columns[tap_groups->taps[t].slot];
    int i = n - 1;
    while (i >= 0 && list[i].lines[0] != column / 2)
      i--;
    if (i < 0) {
      i = n++;
      list[i] = (CtsQ14Pair){ .lines = { column / 2 } };
    }
    set_weights (&list[i], column % 2, &tap_groups->taps[t], sums);
  }
  q14->first_pair[group + 1] = q14->first_pair[group] + n;
}

gboolean
cts_q14_init_x (CtsQ14Weights *q14, const CtsTapGroups *tap_groups, int step)
{
  int *columns = g_try_new (int, tap_groups->max_slots + 1);
  const gboolean ok = allocate (q14, tap_groups) && columns;

  for (int group = 0; ok && group < tap_groups->n_groups; group++) {
    if (group % tap_groups->per_section == 0)
      place_columns (tap_groups,
          &tap_groups->sections[group / tap_groups->per_section], step,
          columns);
    add_group_x (q14, tap_groups, group, columns);
  }
  g_free (columns);
  return ok;
}

void
cts_q14_clear (CtsQ14Weights *q14)
{
  g_clear_pointer (&q14->q14, g_free);
  g_clear_pointer (&q14->first_pair, g_free);
}
