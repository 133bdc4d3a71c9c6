/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A warp's filter: the weighted sum of the samples under one footprint.
 *
 * A back end includes this after defining the types CtsFetcher and CtsQuad, and
 * these reads. Each is for components @first to @first + @count - 1, gives
 * codes, and takes positions in the whole plane, which are inside the picture:
 *
 *   cts_fetch (fetcher, first, count, int x, int y, float pixel[4])
 *   cts_ask_quad (fetcher, first, count, float u, v, CtsQuad *asked)
 *       starts to read the 2x2 samples around the corner u, v
 *   cts_ask_taps (fetcher, first, count, int x[4], y[4], CtsQuad *asked)
 *       or any four
 *   cts_take_quad (fetcher, first, count, asked, float quad[2][2][4])
 *       gives those, by row
 *   cts_fetch_linear (fetcher, first, count, float u, float v, float pixel[4])
 *       the texture unit's bilinear fetch
 *
 * The functions are inlined: pass constants for @first, @count and @filter
 * where speed matters. A @filter of `cubic` stands for whichever kernel the
 * warp has in that form. */
#pragma once

#include "plan/filter/warp-general.h"
#include "plan/filter/warp-upright.h"

/* Divides sums by the @total of their weights. */
CTS_SAMPLING void
cts_sample_divide (const CtsSampler *self, float total, CtsSample *sample)
{
  const bool whole = fabsf (sample->coverage - total) <= 1e-6f * total;
  cts_sample_scale (self, sample, cts_reciprocal (total));
  sample->coverage = whole ? 1.f : sample->coverage;
}

/* The same for any @total. With none, as for `point` or an area too small
 * or too thin to measure, it takes the nearest tap. */
CTS_SAMPLING void
cts_sample_normalize (const CtsSampler *self, const CtsFootprint *footprint,
    float total, CtsSample *sample)
{
  if (!(total > 1e-12f)) {
    const CtsSample none = { { 0.f }, 0.f };
    *sample = none;
    total = 1.f;
    cts_sample_tap (self, sample, (int) floorf (footprint->at[0]),
        (int) floorf (footprint->at[1]), 1.f);
  }
  cts_sample_divide (self, total, sample);
}

CTS_SAMPLING CtsSample
cts_sample_general (const CtsSampler *self, CtsFilter filter, bool antialias,
    const CtsFootprint *footprint, uint32_t seed)
{
  CtsSample sample = { { 0.f }, 0.f };
  const float total =
      cts_sample_sum (self, filter, antialias, footprint, seed, &sample);
  cts_sample_normalize (self, footprint, total, &sample);
  return sample;
}

/* Gives @other, from the other of two lenses, its @share in @sample. */
CTS_INLINE void
cts_sample_blend (CtsSample *sample, const CtsSample *other, float share)
{
  CTS_UNROLL
  for (int c = 0; c < 4; c++)
    sample->pixel[c] += share * (other->pixel[c] - sample->pixel[c]);
  sample->coverage += share * (other->coverage - sample->coverage);
}

/* The sums of a pass's sources, as one pixel; give one source twice if there is
 * no other. @edge is the position's coverage. */
CTS_INLINE void
cts_sample_merge (
    float edge, const CtsSample *main, const CtsSample *chroma, float pixel[4])
{
  CTS_UNROLL
  for (int c = 0; c < 4; c++)
    pixel[c] = edge * (c == 1 || c == 2 ? chroma : main)->pixel[c];
}

/* The same, completed; not for steps with colour operations. */
CTS_INLINE void
cts_sample_finish (const CtsColor *color, CtsPassKind kind, float edge,
    const CtsSample *main, const CtsSample *chroma, float pixel[4])
{
  const bool full = kind == CTS_PASS_FULL;
  cts_sample_merge (edge, main, chroma, pixel);
  if (edge == 1.f && main->coverage == 1.f && chroma->coverage == 1.f &&
      !(full && color->has_alpha)) {
    if (full)
      cts_pixel_supply (color, pixel);
    return;
  }
  cts_pixel_complete_as (color, full && color->premultiply,
      edge * main->coverage, edge * chroma->coverage, pixel);
}

CTS_INLINE uint32_t
cts_sample_seed (int x, int y)
{
  return ((uint32_t) y << 16 | (uint32_t) x) * 0x9e3779b1u;
}
