/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* plan/filter/warp-sample.h on a frame in host memory, one sample at a time. */
#include "host/warp/beyond.h"
#include "host/warp/fetcher.h"
#include "host/warp/row.h"

static CtsTexture
bind_texture (
    const CtsFrame *frame, CtsComponent component, const CtsSourceGrid *plane)
{
  return (CtsTexture){
    .data = frame->data[component.plane],
    .stride_bytes = frame->stride_bytes[component.plane],
    .component = component,
    .size = { plane->lo[0] + plane->size[0], plane->lo[1] + plane->size[1] },
  };
}

/* Columns whose weights are held at once. */
#define STRIP 16

/* Any kernel, stretched along the axes. False if it reaches an edge. */
CTS_INLINE bool
sample_upright (const CtsSampler *self, CtsFilter filter,
    const CtsFootprint *footprint, const CtsStretch *stretch, CtsSample *sample)
{
  float first_e[2], unit[2], across = 0, down = 0;
  int start[2], taps[2];
  for (int a = 0; a < 2; a++) {
    const float size = a ? stretch->yy : stretch->xx,
                centre = footprint->at[a] - .5f;
    const float reach = self->warp->radius * MAX (CTS_TRIM * size, 1.f);
    start[a] = (int) floorf (centre - reach) + 1;
    taps[a] = 2 * (int) ceilf (reach);
    unit[a] = 1 / size;
    first_e[a] = ((float) start[a] - centre) * unit[a];
  }
  if (!cts_sample_is_inside (self, start[0], start[1], taps[0], taps[1]))
    return false;

  for (int left = 0; left < taps[0]; left += STRIP) {
    const int width = MIN (STRIP, taps[0] - left);
    float weights[STRIP + 1] = { 0 };
    for (int x = 0; x < width; x++)
      across += weights[x] = cts_sample_kernel (
          self, filter, first_e[0] + unit[0] * (float) (left + x));
    down = 0;
    for (int y = 0; y < taps[1]; y += 2) {
      float rows[2][4] = { { 0 } };
      for (int x = 0; x < width; x += 2)
        cts_sample_quad (self, rows,
            cts_sample_corner (self, 0, (float) (start[0] + left + x)),
            cts_sample_corner (self, 1, (float) (start[1] + y)), weights[x],
            weights[x + 1]);
      for (int r = 0; r < 2; r++) {
        const float weight = cts_sample_kernel (
            self, filter, first_e[1] + unit[1] * (float) (y + r));
        cts_sample_add (self, sample->pixel, weight, rows[r]);
        down += weight;
      }
    }
  }
  cts_sample_scale (self, sample, 1 / (across * down));
  sample->coverage = 1;
  return true;
}

/* Tries the fast ways; where this is false, use cts_sample_general().
 * @interpolate and @antialias are the step's. */
CTS_INLINE bool
sample_quickly (const CtsSampler *self, CtsFilter filter, bool interpolate,
    bool antialias, const CtsFootprint *footprint, CtsSample *sample)
{
  const CtsSample none = { { 0.f }, 0.f };
  CtsStretch stretch = { 1.f, 1.f, 0.f };
  *sample = none;
  if (interpolate)
    return !cts_face_is_crossed (
               self->warp, self->plane, footprint->at, 1.f, 1.f) &&
        cts_sample_interpolated (self, footprint, sample);
  if (filter == CTS_FILTER_POINT)
    cts_sample_normalize (self, footprint, 0.f, sample);
  if (filter == CTS_FILTER_POINT || filter == CTS_FILTER_AREA)
    return sample->coverage == 1.f;
  const bool stretched =
      antialias && cts_footprint_stretch (footprint, &stretch);
  if (filter != CTS_FILTER_LANCZOS && !stretched)
    return cts_sample_cubic (self, footprint, sample);
  return cts_stretch_is_upright (&stretch) &&
      cts_stretch_count_taps (&stretch, self->warp->radius) <=
      CTS_MAX_EXACT_TAPS &&
      sample_upright (self, filter, footprint, &stretch, sample);
}

/* Gives a footprint beyond a clamping edge the stretch of its projection, and
 * returns whether it did. */
CTS_INLINE bool
project_footprint (const CtsSampler *self, CtsFootprint *footprint)
{
  const CtsWarp *warp = self->warp;
  CtsStretch s;

  if (!warp->antialias || warp->radius < 1.f || self->has_face ||
      (warp->address[0] != CTS_ADDRESS_CLAMP &&
          warp->address[1] != CTS_ADDRESS_CLAMP) ||
      !cts_footprint_stretch (footprint, &s) || cts_stretch_is_upright (&s))
    return false;
  for (int a = 0; a < 2; a++)
    if (warp->address[a] == CTS_ADDRESS_CLAMP)
      s = cts_stretch_beyond (s, footprint->at[a], (float) self->plane->size[a],
          a, warp->radius, cts_projection_of (warp->filter));
  if (s.xy == 0.f)
    *footprint = (CtsFootprint){ { footprint->at[0], footprint->at[1] },
      { { s.xx, 0.f }, { 0.f, s.yy } } };
  return s.xy == 0.f;
}

CTS_INLINE void
sample_components (CtsWarpRow *row, int s, int count, guint64 wanted)
{
  const CtsStep *step = row->step;
  const CtsWarp *warp = &step->warp;
  CtsFetcher fetcher;
  CtsSampler sampler = { .fetcher = &fetcher,
    .color = &step->color,
    .warp = warp,
    .plane = &row->pass->sources[s].plane,
    .first = cts_source_first (s),
    .count = count };
  CTS_EACH_COMPONENT (&sampler, c)
    fetcher.textures[c] =
        bind_texture (row->src, step->in.format->components[c], sampler.plane);

  for (; wanted; wanted &= wanted - 1) {
    const int i = __builtin_ctzll (wanted);
    const CtsPosition pos = cts_warp_row_get (row, i);
    CtsFootprint footprint =
        cts_footprint_of (&pos, &row->pass->grid, sampler.plane);
    CtsSample sample;
    cts_sample_find_face (&sampler, &footprint);
    if (!row->is_strict && project_footprint (&sampler, &footprint))
      row->rough |= (guint64) 1 << i;
    if (!sample_quickly (&sampler, warp->filter,
            cts_step_uses_texture_unit (step), warp->antialias, &footprint,
            &sample))
      sample = cts_sample_general (&sampler, warp->filter, warp->antialias,
          &footprint, cts_sample_seed (row->x + i, row->y));

    CTS_EACH_COMPONENT (&sampler, c)
      row->values[c * CTS_WARP_AREA + i] = sample.pixel[c];
    row->coverage[s][i] = sample.coverage;
    row->has_border |= sample.coverage != 1.f;
  }
}

void
cts_warp_sample (CtsWarpRow *row, int s, guint64 wanted)
{
  switch (row->pass->sources[s].count) {
    case 1:
      sample_components (row, CTS_SOURCE_MAIN, 1, wanted);
      break;
    case 2:
      sample_components (row, CTS_SOURCE_CHROMA, 2, wanted);
      break;
    case 3:
      sample_components (row, CTS_SOURCE_MAIN, 3, wanted);
      break;
    default:
      sample_components (row, CTS_SOURCE_MAIN, 4, wanted);
      break;
  }
}

/* Blends one component, or the coverage. */
CTS_INLINE void
blend_values (
    float *values, const float *others, const float *shares, guint64 wanted)
{
  for (; wanted; wanted &= wanted - 1) {
    const int i = __builtin_ctzll (wanted);
    const CtsSample seen = { .coverage = others[i] };
    CtsSample sample = { .coverage = values[i] };
    cts_sample_blend (&sample, &seen, shares[i]);
    values[i] = sample.coverage;
  }
}

void
cts_warp_blend (CtsWarpRow *row, const CtsWarpRow *other, guint64 wanted)
{
  row->has_border |= other->has_border;
  for (int s = 0; s < CTS_N_SOURCES; s++) {
    const int first = cts_source_first (s), count = row->pass->sources[s].count;
    for (int c = first; c < first + count; c++)
      blend_values (row->values + c * CTS_WARP_AREA,
          other->values + c * CTS_WARP_AREA, row->other_lens, wanted);
    if (count)
      blend_values (
          row->coverage[s], other->coverage[s], row->other_lens, wanted);
  }
}
