/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "host/scale/weights.h"

typedef struct {
  CtsBands *bands;
  const CtsAxis *axis;
  gsize n_taps, taps_room, n_runs, runs_room;
  float *weights; /* of one output */
  /* For each sample of the plane, its place in the band or section in hand,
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

/* Adds output @o to the band whose taps start at @first. */
static gboolean
add_output (Builder *b, gsize first, int o)
{
  CtsBands *bands = b->bands;
  const CtsRow row = cts_axis_row (b->axis, o, b->weights, 1);
  bands->cover[o] = row.cover;
  bands->taps = grow (
      bands->taps, &b->taps_room, b->n_taps + row.count + 1, sizeof (CtsTap));
  if (!bands->taps)
    return FALSE;

  for (int i = 0; i < row.count; i++) {
    if (b->weights[i] == 0)
      continue;
    int sample = cts_row_index (b->axis, &row, i);
    if (!b->marks[sample]) {
      bands->taps[b->n_taps++] = (CtsTap){ .sample = sample };
      b->marks[sample] = (int) (b->n_taps - first);
    }
    bands->taps[first + b->marks[sample] - 1].weights[o % CTS_BAND] =
        b->weights[i];
  }
  return TRUE;
}

static void
clear_marks (Builder *b, gsize first_tap)
{
  for (gsize t = first_tap; t < b->n_taps; t++)
    b->marks[b->bands->taps[t].sample] = 0;
}

static gboolean
add_band (Builder *b, int band)
{
  const gsize first = b->n_taps;
  const int end = MIN ((band + 1) * CTS_BAND, b->axis->n_out);
  for (int o = band * CTS_BAND; o < end; o++)
    if (!add_output (b, first, o))
      return FALSE;
  clear_marks (b, first);
  b->bands->first_tap[band + 1] = b->n_taps;
  return TRUE;
}

/* Gathers the marked samples from @lo to @hi into runs, and leaves each one's
 * slot in its mark. */
static gboolean
add_runs (Builder *b, CtsSection *section, int lo, int hi, int max_gap)
{
  CtsBands *bands = b->bands;
  CtsRun *run = NULL;
  for (int sample = lo; sample <= hi; sample++) {
    if (!b->marks[sample])
      continue;
    if (!run || sample - run->sample - run->count > max_gap) {
      bands->runs =
          grow (bands->runs, &b->runs_room, b->n_runs + 1, sizeof (CtsRun));
      if (!bands->runs)
        return FALSE;
      run = &bands->runs[b->n_runs++];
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
  CtsBands *bands = b->bands;
  int lo = G_MAXINT, hi = -1;
  for (gsize t = first_tap; t < b->n_taps; t++) {
    int sample = bands->taps[t].sample;
    b->marks[sample] = 1;
    lo = MIN (lo, sample);
    hi = MAX (hi, sample);
  }

  *section = (CtsSection){ .first_run = b->n_runs, .shortest_run = G_MAXINT };
  if (!add_runs (b, section, lo, hi, max_gap))
    return FALSE;
  for (gsize r = section->first_run; r < b->n_runs; r++)
    section->shortest_run = MIN (section->shortest_run, bands->runs[r].count);
  for (gsize t = first_tap; t < b->n_taps; t++)
    bands->taps[t].slot = b->marks[bands->taps[t].sample] - 1;
  clear_marks (b, first_tap);
  bands->max_slots = MAX (bands->max_slots, section->n_slots);
  return TRUE;
}

/* Whether each output of section @s is the sample in the slot of its own
 * number. */
static gboolean
section_copies (const CtsBands *bands, int s, int n_out)
{
  const CtsSection *section = &bands->sections[s];
  const int first = s * bands->per_section;
  const int end = MIN (first + bands->per_section, bands->n_bands);
  const int count = MIN (end * CTS_BAND, n_out) - first * CTS_BAND;
  const CtsTap *taps = bands->taps + bands->first_tap[first];
  if (section->n_runs != 1 || section->n_slots != count ||
      bands->first_tap[end] - bands->first_tap[first] != (gsize) count)
    return FALSE;

  for (int i = 0; i < count; i++) {
    if (taps[i].slot != i ||
        taps + i / CTS_BAND * CTS_BAND !=
            bands->taps + bands->first_tap[first + i / CTS_BAND])
      return FALSE;
    for (int o = 0; o < CTS_BAND; o++)
      if (taps[i].weights[o] != (o == i % CTS_BAND ? 1.f : 0.f))
        return FALSE;
  }
  return TRUE;
}

gboolean
cts_bands_init (
    CtsBands *bands, const CtsAxis *axis, int section_size, int max_gap)
{
  const int n_bands = cts_div_up (axis->n_out, CTS_BAND);
  const int n_sections = cts_div_up (axis->n_out, section_size);
  const int per_section = section_size / CTS_BAND;
  *bands = (CtsBands){
    .first_tap = g_try_new0 (gsize, n_bands + 1),
    .cover = g_try_new (float, axis->n_out),
    .sections = g_try_new (CtsSection, n_sections),
    .n_bands = n_bands,
    .per_section = per_section,
  };
  Builder b = {
    .bands = bands,
    .axis = axis,
    .weights = g_try_new0 (float, axis->max_taps),
    .marks = g_try_new0 (int, axis->lo + axis->n_in),
  };

  gboolean ok = bands->first_tap && bands->cover && bands->sections &&
      b.weights && b.marks;
  for (int s = 0; ok && s < n_sections; s++) {
    const gsize first_tap = b.n_taps;
    const int end = MIN ((s + 1) * per_section, n_bands);
    for (int band = s * per_section; ok && band < end; band++)
      ok = add_band (&b, band);
    ok = ok && add_section (&b, &bands->sections[s], first_tap, max_gap);
    if (ok)
      bands->sections[s].copies = section_copies (bands, s, axis->n_out);
  }
  g_free (b.weights);
  g_free (b.marks);
  return ok;
}

void
cts_bands_clear (CtsBands *bands)
{
  g_free (bands->taps);
  g_free (bands->first_tap);
  g_free (bands->cover);
  g_free (bands->runs);
  g_free (bands->sections);
  *bands = (CtsBands){ 0 };
}
