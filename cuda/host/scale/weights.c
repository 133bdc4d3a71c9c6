/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "host/scale/weights.h"

typedef struct {
  CtsTapGroups *tap_groups;
  const CtsAxis *axis;
  gsize n_taps, taps_room, n_runs, runs_room;
  float *weights; /* of one output */
  /* For each sample of the plane, its place in the group or section in hand,
   * plus 1. All 0 in between. */
  int *marks;
} Builder;

/* Returns @array with room for @needed items, or frees it and returns NULL. */
static gpointer
grow (gpointer array, gsize *room, gsize needed, gsize item_bytes)
{
  if (needed <= *room)
    return array;
  *room = needed + needed / 2;
  gpointer larger = g_try_realloc_n (array, *room, item_bytes);
  if (!larger)
    g_free (array);
  return larger;
}

/* Adds output @o to the group whose taps start at @first. */
static gboolean
add_output (Builder *b, gsize first, int o)
{
  CtsTapGroups *tap_groups = b->tap_groups;
  const CtsRow row = cts_axis_row (b->axis, o, b->weights, 1);
  tap_groups->coverage[o] = row.coverage;
  tap_groups->taps = grow (tap_groups->taps, &b->taps_room,
      b->n_taps + row.count + 1, sizeof (CtsGroupTap));
  if (!tap_groups->taps)
    return FALSE;

  for (int i = 0; i < row.count; i++) {
    if (b->weights[i] == 0)
      continue;
    int sample = cts_row_index (b->axis, &row, i);
    if (!b->marks[sample]) {
      tap_groups->taps[b->n_taps++] = (CtsGroupTap){ .sample = sample };
      b->marks[sample] = (int) (b->n_taps - first);
    }
    tap_groups->taps[first + b->marks[sample] - 1].weights[o % CTS_GROUP] =
        b->weights[i];
  }
  return TRUE;
}

static void
clear_marks (Builder *b, gsize first_tap)
{
  for (gsize t = first_tap; t < b->n_taps; t++)
    b->marks[b->tap_groups->taps[t].sample] = 0;
}

static gboolean
add_group (Builder *b, int group)
{
  const gsize first = b->n_taps;
  const int end = MIN ((group + 1) * CTS_GROUP, b->axis->n_out);
  for (int o = group * CTS_GROUP; o < end; o++)
    if (!add_output (b, first, o))
      return FALSE;
  clear_marks (b, first);
  b->tap_groups->first_tap[group + 1] = b->n_taps;
  return TRUE;
}

/* Gathers the marked samples from @lo to @hi into runs, and leaves each one's
 * slot in its mark. */
static gboolean
add_runs (Builder *b, CtsSection *section, int lo, int hi, int max_gap)
{
  CtsTapGroups *tap_groups = b->tap_groups;
  CtsRun *run = NULL;
  for (int sample = lo; sample <= hi; sample++) {
    if (!b->marks[sample])
      continue;
    if (!run || sample - run->sample - run->count > max_gap) {
      tap_groups->runs = grow (
          tap_groups->runs, &b->runs_room, b->n_runs + 1, sizeof (CtsRun));
      if (!tap_groups->runs)
        return FALSE;
      run = &tap_groups->runs[b->n_runs++];
      *run = (CtsRun){ .sample = sample, .slot = section->n_slots };
      section->n_runs++;
    }
    run->count = sample - run->sample + 1;
    b->marks[sample] = section->n_slots = run->slot + run->count;
  }
  return TRUE;
}

/* Makes a section of the taps from @first_tap on. */
static gboolean
add_section (Builder *b, CtsSection *section, gsize first_tap, int max_gap)
{
  CtsTapGroups *tap_groups = b->tap_groups;
  int lo = G_MAXINT, hi = -1;
  for (gsize t = first_tap; t < b->n_taps; t++) {
    int sample = tap_groups->taps[t].sample;
    b->marks[sample] = 1;
    lo = MIN (lo, sample);
    hi = MAX (hi, sample);
  }

  *section = (CtsSection){ .first_run = b->n_runs, .shortest_run = G_MAXINT };
  if (!add_runs (b, section, lo, hi, max_gap))
    return FALSE;
  for (gsize r = section->first_run; r < b->n_runs; r++)
    section->shortest_run =
        MIN (section->shortest_run, tap_groups->runs[r].count);
  for (gsize t = first_tap; t < b->n_taps; t++)
    tap_groups->taps[t].slot = b->marks[tap_groups->taps[t].sample] - 1;
  clear_marks (b, first_tap);
  tap_groups->max_slots = MAX (tap_groups->max_slots, section->n_slots);
  return TRUE;
}

/* Whether each output of section @s is the sample in the slot of its own
 * number. */
static gboolean
section_copies (const CtsTapGroups *tap_groups, int s, int n_out)
{
  const CtsSection *section = &tap_groups->sections[s];
  const int first = s * tap_groups->per_section;
  const int end = MIN (first + tap_groups->per_section, tap_groups->n_groups);
  const int count = MIN (end * CTS_GROUP, n_out) - first * CTS_GROUP;
  const CtsGroupTap *taps = tap_groups->taps + tap_groups->first_tap[first];
  if (section->n_runs != 1 || section->n_slots != count ||
      tap_groups->first_tap[end] - tap_groups->first_tap[first] !=
          (gsize) count)
    return FALSE;

  for (int i = 0; i < count; i++) {
    if (taps[i].slot != i ||
        taps + i / CTS_GROUP * CTS_GROUP !=
            tap_groups->taps + tap_groups->first_tap[first + i / CTS_GROUP])
      return FALSE;
    for (int o = 0; o < CTS_GROUP; o++)
      if (taps[i].weights[o] != (o == i % CTS_GROUP ? 1.f : 0.f))
        return FALSE;
  }
  return TRUE;
}

gboolean
cts_tap_groups_init (CtsTapGroups *tap_groups, const CtsAxis *axis,
    int section_size, int max_gap)
{
  const int n_groups = cts_div_up (axis->n_out, CTS_GROUP);
  const int n_sections = cts_div_up (axis->n_out, section_size);
  const int per_section = section_size / CTS_GROUP;
  *tap_groups = (CtsTapGroups){
    .first_tap = g_try_new0 (gsize, n_groups + 1),
    .coverage = g_try_new (float, axis->n_out),
    .sections = g_try_new (CtsSection, n_sections),
    .n_groups = n_groups,
    .per_section = per_section,
  };
  Builder b = {
    .tap_groups = tap_groups,
    .axis = axis,
    .weights = g_try_new0 (float, axis->max_taps),
    .marks = g_try_new0 (int, axis->lo + axis->n_in),
  };

  gboolean ok = tap_groups->first_tap && tap_groups->coverage &&
      tap_groups->sections && b.weights && b.marks;
  for (int s = 0; ok && s < n_sections; s++) {
    const gsize first_tap = b.n_taps;
    const int end = MIN ((s + 1) * per_section, n_groups);
    for (int group = s * per_section; ok && group < end; group++)
      ok = add_group (&b, group);
    ok = ok && add_section (&b, &tap_groups->sections[s], first_tap, max_gap);
    if (ok)
      tap_groups->sections[s].copies =
          section_copies (tap_groups, s, axis->n_out);
  }
  g_free (b.weights);
  g_free (b.marks);
  return ok;
}

void
cts_tap_groups_clear (CtsTapGroups *tap_groups)
{
  g_free (tap_groups->taps);
  g_free (tap_groups->first_tap);
  g_free (tap_groups->coverage);
  g_free (tap_groups->runs);
  g_free (tap_groups->sections);
  *tap_groups = (CtsTapGroups){ 0 };
}
