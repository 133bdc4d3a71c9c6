/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The filters of plan/filter/warp-sample.h for eight samples at a time, from a
 * row's positions, whatever map made them. */
#include "host/warp/beyond.h"
#include "host/warp/scatter-tmpl.h"
#include "host/warp/seams-tmpl.h"

/* Inside the picture, a kernel that is stretched by less keeps its own size. */
#define LEAST_STRETCH .01f

/* Footprints and weights, in loops left to the compiler's vectoriser */

/* Returns whether any is stretched, if asked to @check. */
CTS_INLINE bool
find_footprints (Work *w, bool check, bool keep_stretches)
{
  const CtsGrid grid = w->row->pass->grid;
  const CtsSourceGrid plane = *w->plane;
  const CtsWarpRow *row = w->row;
  const bool reflects[2] = { cts_warp_reflects (w->warp, 0),
    cts_warp_reflects (w->warp, 1) };
  int n_stretched = 0;
  CTS_INDEPENDENT
  for (int i = 0; i < CTS_WARP_WIDTH; i++) {
    const CtsPosition pos = cts_warp_row_get (row, i);
    CtsFootprint footprint = cts_footprint_of (&pos, &grid, &plane);
    CTS_UNROLL
    for (int a = 0; a < 2; a++) {
      CtsFootprint reflected = footprint;
      cts_footprint_reflect (&reflected, &plane, a);
      const bool takes = keep_stretches & reflects[a];
      footprint.at[a] = takes ? reflected.at[a] : footprint.at[a];
      CTS_UNROLL
      for (int b = 0; b < 2; b++) {
        footprint.jacobian[a][b] =
            takes ? reflected.jacobian[a][b] : footprint.jacobian[a][b];
        if (keep_stretches)
          w->jacobian[a][b].each[i] = footprint.jacobian[a][b];
      }
    }
    CtsStretch stretch;
    const bool stretched = cts_footprint_stretch (&footprint, &stretch);
    w->at[0].each[i] = footprint.at[0];
    w->at[1].each[i] = footprint.at[1];
    n_stretched += check && stretched;
    if (keep_stretches) {
      w->xx.each[i] = stretch.xx;
      w->yy.each[i] = stretch.yy;
      w->xy.each[i] = stretch.xy;
    }
  }
  return n_stretched > 0;
}

CTS_INLINE CtsStretch
stretch_at (const Work *w, int i)
{
  return (CtsStretch){ w->xx.each[i], w->yy.each[i], w->xy.each[i] };
}

/* Those whose cross term is over this @share of the lesser diagonal term. */
CTS_INLINE guint64
find_leaning (const Work *w, float share)
{
  guint64 leaning = 0;
  for (int g = 0; g < GROUPS; g++) {
    const Floats least = _mm256_min_ps (w->xx.groups[g], w->yy.groups[g]);
    leaning |= (guint64) bits_of (magnitude (w->xy.groups[g]) > share * least)
        << g * LANES;
  }
  return leaning;
}

CTS_INLINE void
project_stretches (Work *w, int a)
{
  const CtsProjection projection = cts_projection_of (w->warp->filter);
  const float radius = w->warp->radius, size = (float) w->plane->size[a];
  if (w->warp->address[a] != CTS_ADDRESS_CLAMP || w->row->is_strict ||
      w->row->tile_place == CTS_WARP_WITHIN || cts_warp_has_seams (w->warp))
    return;

  if (!find_leaning (w, ROUNDING_LEAN))
    return;
  const guint64 leaning = find_leaning (w, CTS_MAX_SHEAR);
  for (int i = 0; i < CTS_WARP_WIDTH; i++) {
    const CtsStretch s = cts_stretch_beyond (
        stretch_at (w, i), w->at[a].each[i], size, a, radius, projection);
    w->xx.each[i] = s.xx;
    w->yy.each[i] = s.yy;
    w->xy.each[i] = s.xy;
  }
  w->row->rough |= leaning & ~find_leaning (w, CTS_MAX_SHEAR);
}

/* Stretches take roots and divisions, so rows with none go without. */
static void
find_stretches (Work *w)
{
  w->stretched = w->slight = 0;
  if (w->warp->filter == CTS_FILTER_AREA) {
    find_footprints (w, false, true);
    return;
  }
  if (!w->warp->antialias || w->warp->filter == CTS_FILTER_POINT) {
    find_footprints (w, false, false);
    return;
  }
  if (!find_footprints (w, true, false))
    return;
  find_footprints (w, false, true);
  project_stretches (w, 0);
  project_stretches (w, 1);
  for (int g = 0; g < GROUPS; g++) {
    const Ints stretched = (w->xx.groups[g] != 1.f) | (w->yy.groups[g] != 1.f);
    w->stretched |= (guint64) bits_of (stretched) << g * LANES;
    const Ints slight =
        w->xx.groups[g] + w->yy.groups[g] <= 2.f + LEAST_STRETCH;
    w->slight |= (guint64) bits_of (slight) << g * LANES;
  }
}

static void
find_cubic_weights (Work *w)
{
  for (int a = 0; a < 2; a++)
    for (int i = 0; i < CTS_WARP_WIDTH; i++) {
      const float centre = w->at[a].each[i] - .5f;
      float weights[4];
      const CtsCubic cubic = cts_cubic_of (CTS_FILTER_CUBIC);
      cts_cubic_weights (&cubic, centre - floorf (centre), 1.f, weights);
      CTS_UNROLL
      for (int k = 0; k < 4; k++)
        w->weights[a][k].each[i] = weights[k];
    }
}

/* Fixed footprints. These go through a row in stages, so that no load waits for
 * the arithmetic that finds its address. */

/* Notes where group @g's @taps by @taps start, and returns the samples that
 * have them all in the picture. */
CTS_INLINE guint64
place_group (
    Work *w, const CtsSourceGrid *plane, int g, const Ints start[2], int taps)
{
  const Ints inside = lanes_inside (plane, start, taps, taps);
  w->start[0][g] = start[0] & inside;
  w->start[1][g] = start[1] & inside;
  return (guint64) bits_of (inside) << g * LANES;
}

/* The texture unit's weights, as in cts_texture_bilinear(). */
static guint64
place_interpolated (Work *w)
{
  const CtsSourceGrid plane = *w->plane;
  guint64 inside = 0;
  for (int g = 0; g < GROUPS; g++) {
    Ints start[2], part[2];
    CTS_UNROLL
    for (int a = 0; a < 2; a++) {
      /* A texel too far, so that cutting off rounds down wherever it counts. */
      const Ints fixed = ints_of (w->at[a].groups[g] * 256.f + 128.5f);
      start[a] = (fixed >> 8) - 1;
      part[a] = fixed & 255;
    }
    const Ints product =
        (Ints) _mm256_madd_epi16 ((__m256i) part[0], (__m256i) part[1]);
    const Ints both = (product + 128) >> 8, below = part[1] - both;
    w->weights[0][0].groups[g] = floats_of (256 - part[0] - below) / 256.f;
    w->weights[0][1].groups[g] = floats_of (part[0] - both) / 256.f;
    w->weights[1][0].groups[g] = floats_of (below) / 256.f;
    w->weights[1][1].groups[g] = floats_of (both) / 256.f;
    inside |= place_group (w, &plane, g, start, 2);
  }
  return inside;
}

/* `linear` at its natural size. */
static guint64
place_linear (Work *w)
{
  const CtsSourceGrid plane = *w->plane;
  guint64 inside = 0;
  for (int g = 0; g < GROUPS; g++) {
    Ints start[2];
    Floats part[2];
    CTS_UNROLL
    for (int a = 0; a < 2; a++) {
      const Floats centre = w->at[a].groups[g] - .5f;
      const Floats whole = _mm256_floor_ps (centre);
      start[a] = ints_of (whole);
      part[a] = centre - whole;
    }
    const Floats left = 1.f - part[0], above = 1.f - part[1];
    w->weights[0][0].groups[g] = above * left;
    w->weights[0][1].groups[g] = above * part[0];
    w->weights[1][0].groups[g] = part[1] * left;
    w->weights[1][1].groups[g] = part[1] * part[0];
    inside |= place_group (w, &plane, g, start, 2);
  }
  return inside;
}

/* Catmull-Rom at its natural size. */
static guint64
place_cubic (Work *w)
{
  const CtsSourceGrid plane = *w->plane;
  guint64 inside = 0;
  find_cubic_weights (w);
  for (int g = 0; g < GROUPS; g++) {
    Ints start[2];
    CTS_UNROLL
    for (int a = 0; a < 2; a++)
      start[a] = ints_of (_mm256_floor_ps (w->at[a].groups[g] - .5f) - 1.f);
    inside |= place_group (w, &plane, g, start, 4);
  }
  return inside;
}

/* Both return the lanes whose sums are right. */

CTS_INLINE guint
sum_linear (const Work *w, const Reader *reader, Packing packing, int g,
    const guint64 at[LANES], Floats sums[4])
{
  CTS_UNROLL
  for (int y = 0; y < 2; y++) {
    Loaded loaded;
    load_taps (reader, packing, at, y * reader->stride_bytes, 2, &loaded);
    CTS_UNROLL
    for (int x = 0; x < 2; x++)
      add_tap (reader, packing, &loaded, x, w->weights[y][x].groups[g], sums);
  }
  /* The texture unit cannot weigh by alpha. */
  if (packing.count == 4 && reader->color->premultiply &&
      cts_step_uses_texture_unit (w->row->step))
    return bits_of (sums[3] > .999999f);
  return ALL_LANES;
}

CTS_INLINE guint
sum_cubic (const Work *w, const Reader *reader, Packing packing, int g,
    const guint64 at[LANES], Floats sums[4])
{
  Floats across[4];
  CTS_UNROLL
  for (int k = 0; k < 4; k++)
    across[k] = w->weights[0][k].groups[g];
  CTS_UNROLL
  for (int y = 0; y < 4; y++) {
    Floats line[4] = { 0 };
    add_run (reader, packing, at, y * reader->stride_bytes, across, 4, line);
    CTS_UNROLL
    for (int c = 0; c < packing.count; c++)
      sums[c] += w->weights[1][y].groups[g] * line[c];
  }
  return ALL_LANES;
}

/* The next tile most likely reads on from where this one stops, @ahead of @at,
 * and the next rows from @below. */
CTS_INLINE void
prefetch_group (const guint8 *data, guint64 at, guint64 ahead, guint64 below)
{
  __builtin_prefetch (data + (gssize) (at + ahead), 0, 2);
  __builtin_prefetch (data + (gssize) (at + below), 0, 3);
}

/* Does what it can of @wanted, which have been placed, and returns those. */
CTS_INLINE guint64
sample_fixed (const Work *w, Packing packing, bool cubic, guint64 wanted)
{
  for (int r = 0; wanted && r < w->n_readers; r++) {
    const Reader *reader = &w->readers[r];
    guint64 at[GROUPS][LANES];
    _Pragma ("GCC unroll 8") for (int g = 0; g < GROUPS; g++)
        reader_find (reader, packing, w->start[0][g], w->start[1][g], at[g]);
    const guint64 ahead = at[GROUPS - 1][LANES - 1] - at[0][0];
    const guint64 below = (cubic ? 5 : 3) * reader->stride_bytes;

    for (int g = 0; g < GROUPS; g++) {
      const guint lanes = wanted >> g * LANES & ALL_LANES;
      Floats sums[4] = { 0 };
      if (!lanes)
        continue;
      for (int p = 0; p < count_planes (packing); p++)
        prefetch_group (reader->data[p], count_sharers (packing, p) * at[g][0],
            ahead, below);
      const guint right = cubic
          ? sum_cubic (w, reader, packing, g, at[g], sums)
          : sum_linear (w, reader, packing, g, at[g], sums);
      store_sums (w, packing, r, g, lanes, sums);
      wanted &= ~((guint64) (right ^ ALL_LANES) << g * LANES);
    }
  }
  return wanted;
}

/* Rows */

CTS_INLINE guint64
sample_row (
    Work *w, Packing packing, const CtsComponent *components, guint64 wanted)
{
  const CtsFrame *src = w->row->src;
  for (int r = 0; r < w->n_readers; r++) {
    Reader *reader = &w->readers[r];
    reader->color = &w->row->step->color;
    reader->stride_bytes = src->stride_bytes[components[r].plane];
    for (int p = 0; p < count_planes (packing); p++)
      reader->data[p] = src->data[components[r + p].plane] +
          count_sharers (packing, p) *
              (w->plane->lo[1] * reader->stride_bytes +
                  (gsize) w->plane->lo[0] * packing.word_bytes);
    reader_pick (reader, packing, components + r);
  }

  const guint64 natural = wanted & (~w->stretched | w->slight);
  if (w->warp->filter == CTS_FILTER_LINEAR && natural)
    wanted ^= sample_fixed (w, packing, false,
        natural &
            (cts_step_uses_texture_unit (w->row->step) ? place_interpolated (w)
                                                       : place_linear (w)));
  else if (w->warp->filter == CTS_FILTER_CUBIC && natural)
    wanted ^= sample_fixed (w, packing, true, natural & place_cubic (w));

  for (int g = 0; wanted && g < GROUPS; g++) {
    const guint lanes = wanted >> g * LANES & ALL_LANES;
    if (lanes)
      wanted ^= (guint64) sample_box (w, g, lanes) << g * LANES;
  }
  for (guint64 rest = wanted; rest; rest &= rest - 1) {
    const int i = __builtin_ctzll (rest);
    wanted ^= (guint64) sample_scattered (w, i) << i;
  }
  return wanted;
}

/* In a function of its own, a packing's loops keep their registers. */
#define SAMPLER(name, ...) \
  static Floats name##_upright ( \
      const Work *w, const Axis *columns, const Axis *rows, Floats out[4]) \
  { \
    return sum_upright (w, (Packing){ __VA_ARGS__ }, columns, rows, out); \
  } \
  static void name##_spans (const Work *w, Spans *spans) \
  { \
    add_spans (w, (Packing){ __VA_ARGS__ }, spans); \
  } \
  G_GNUC_NO_INLINE static guint64 name ( \
      Work *w, const CtsComponent *components, guint64 wanted) \
  { \
    static const Loops loops = { name##_upright, name##_spans }; \
    w->loops = &loops; \
    return sample_row (w, (Packing){ __VA_ARGS__ }, components, wanted); \
  }
SAMPLER (sample_4_bytes, 4, 4, .bytes = true)
SAMPLER (sample_3_of_4_bytes, 4, 3, .bytes = true)
SAMPLER (sample_3_bytes, 3, 3, .bytes = true)
SAMPLER (sample_2_bytes, 2, 2, .bytes = true)
SAMPLER (sample_4_fields, 4, 4, .bytes = false)
SAMPLER (sample_2_fields, 4, 2, .bytes = false)
SAMPLER (sample_byte_planes, 1, 4, .bytes = true, .planar = true)
SAMPLER (sample_word_planes, 2, 4, .bytes = false, .planar = true)
SAMPLER (sample_paired_words, 2, 4, .planar = true, .paired = true)
SAMPLER (sample_float_planes, 4, 4, .floats = true, .planar = true)
SAMPLER (sample_byte, 1, 1, .bytes = true)
SAMPLER (sample_field_of_16, 2, 1, .bytes = false)
SAMPLER (sample_float, 4, 1, .floats = true)
SAMPLER (sample_field_of_32, 4, 1, .bytes = false)

/* Whether four components lie as in a scratch frame of 16 bits. */
static bool
are_paired_words (const CtsFrame *src, const CtsComponent *components)
{
  const gsize stride = src->stride_bytes[components[0].plane];
  return components[0].word_bytes == 2 && components[1].word_bytes == 4 &&
      components[0].bits == 16 && components[3].bits == 16 &&
      components[1].shift == 0 && components[2].shift == 16 &&
      src->stride_bytes[components[1].plane] == 2 * stride &&
      src->stride_bytes[components[3].plane] == stride;
}

/* Bytes of one word are read together, as are components that alpha weighs.
 * Others are read one by one. */
static guint64
sample_components (
    Work *w, const CtsComponent *components, int count, guint64 wanted)
{
  const int size = components[0].word_bytes;
  if (cts_component_is_float (components[0]) && size != 4)
    return wanted;
  const CtsFrame *src = w->row->src;
  w->n_readers = 1;
  if (count == 4 && are_paired_words (src, components))
    return sample_paired_words (w, components, wanted);

  bool bytes = true, together = true, one_stride = true;
  for (int c = 0; c < count; c++) {
    if (components[c].word_bytes != size)
      return wanted;
    bytes &= components[c].bits == 8 && components[c].shift % 8 == 0;
    together &= components[c].plane == components[0].plane;
    one_stride &= src->stride_bytes[components[c].plane] ==
        src->stride_bytes[components[0].plane];
  }

  if (bytes && together && size == 4 && count == 4)
    return sample_4_bytes (w, components, wanted);
  if (bytes && together && size == 4 && count == 3)
    return sample_3_of_4_bytes (w, components, wanted);
  if (bytes && together && size == 3 && count == 3)
    return sample_3_bytes (w, components, wanted);
  if (bytes && together && size == 2 && count == 2)
    return sample_2_bytes (w, components, wanted);
  if (together && size == 4 && count == 4)
    return sample_4_fields (w, components, wanted);
  if (together && size == 4 && count == 2 &&
      !cts_component_is_float (components[0]))
    return sample_2_fields (w, components, wanted);
  const bool planes = count == 4 && !together && one_stride;
  if (planes && bytes && size == 1)
    return sample_byte_planes (w, components, wanted);
  if (planes && size == 2)
    return sample_word_planes (w, components, wanted);
  if (planes && cts_component_is_float (components[0]))
    return sample_float_planes (w, components, wanted);
  if (count == 4)
    return wanted;

  w->n_readers = count;
  if (bytes && size == 1)
    return sample_byte (w, components, wanted);
  if (size == 2)
    return sample_field_of_16 (w, components, wanted);
  if (cts_component_is_float (components[0]))
    return sample_float (w, components, wanted);
  if (size == 4)
    return sample_field_of_32 (w, components, wanted);
  return wanted;
}

guint64
cts_warp_sample_avx2 (CtsWarpRow *row, int s, guint64 wanted)
{
  const CtsSource *source = &row->pass->sources[s];
  const int first = cts_source_first (s);
  Work w;
  w.row = row;
  w.count = source->count;
  w.warp = &row->step->warp;
  w.plane = &source->plane;
  w.values = row->values + first * CTS_WARP_AREA;
  w.coverage = row->coverage[s];
  find_stretches (&w);
  const guint64 seams =
      cts_warp_has_seams (w.warp) ? find_seams (&w, wanted) : 0;
  return seams |
      sample_components (&w, row->step->in.format->components + first,
          source->count, wanted & ~seams);
}
