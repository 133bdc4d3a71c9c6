/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* plan/filter/warp-sample.h on a frame in host memory, one sample at a time. */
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

CTS_INLINE void
sample_components (CtsWarpRow *row, int s, int count, guint64 wanted)
{
  const CtsStep *step = row->step;
  const CtsWarp *warp = &step->warp;
  CtsFetcher fetcher;
  const CtsSampler sampler = { .fetcher = &fetcher,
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
    const CtsFootprint footprint =
        cts_footprint_of (&pos, &row->pass->grid, sampler.plane);
    CtsSample sample;
    if (!cts_sample_quickly (&sampler, warp->filter,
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

static CtsSample
get_sample (const CtsWarpRow *row, int s, int i)
{
  const int first = cts_source_first (s);
  CtsSample sample = { .coverage = row->coverage[s][i] };
  for (int c = 0; c < row->pass->sources[s].count; c++)
    sample.pixel[c] = row->values[(first + c) * CTS_WARP_AREA + i];
  return sample;
}

void
cts_warp_blend (CtsWarpRow *row, const CtsWarpRow *other, guint64 wanted)
{
  row->has_border |= other->has_border;
  for (int s = 0; s < CTS_N_SOURCES; s++) {
    const int first = cts_source_first (s), count = row->pass->sources[s].count;
    for (guint64 rest = count ? wanted : 0; rest; rest &= rest - 1) {
      const int i = __builtin_ctzll (rest);
      const CtsSample seen = get_sample (other, s, i);
      CtsSample sample = get_sample (row, s, i);
      cts_sample_blend (&sample, &seen, row->other_lens[i]);
      for (int c = 0; c < count; c++)
        row->values[(first + c) * CTS_WARP_AREA + i] = sample.pixel[c];
      row->coverage[s][i] = sample.coverage;
    }
  }
}
