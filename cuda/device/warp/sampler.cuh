/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* plan/filter/warp-sample.h on the GPU. */
#pragma once

#include "device/common/fetch.cuh"
#include "device/warp/params.cuh"
#include "plan/filter/warp-sample.h"

/* INSIDE is the sampler's own. */
template <int SOURCE, int COUNT, bool INSIDE>
__device__ __forceinline__ CtsSampler
sampler_of (const WarpParams &params, const CtsFetcher &fetcher)
{
  return { &fetcher, &params.io.color, &params.warp, &params.planes[SOURCE],
    cts_source_first (SOURCE), COUNT, INSIDE,
    fetcher.has_subnormal_quads (COUNT) };
}

/* Calls @read with a sampler that knows which of its components share words. */
template <typename Read>
__device__ __forceinline__ void
with_planes (const CtsSampler *sampler, Read read)
{
  const CtsFetcher &fetcher = *sampler->fetcher;
  auto with = [&] (Planes planes) {
    const CtsFetcher known = { fetcher.reader, fetcher.words, planes };
    CtsSampler own = *sampler;
    own.fetcher = &known;
    read (&own);
  };
  if (sampler->count != 2 || fetcher.words == Words::ANY ||
      fetcher.planes == Planes::ANY)
    read (sampler);
  else if (fetcher.reader.textures[1] == fetcher.reader.textures[2])
    with (Planes::SHARED);
  else
    with (Planes::SEPARATE);
}

/* `linear` at its natural size, or `point`, inside the picture. */
__device__ __forceinline__ void
sample_linear (
    const CtsSampler *sampler, const CtsFootprint &footprint, CtsSample *sample)
{
  float corner[2], weights[2][2], rows[2][4] = {};
#pragma unroll
  for (int a = 0; a < 2; a++) {
    const float whole = floorf (footprint.at[a] - .5f),
                gain = cts_sample_gain (sampler, a);
    corner[a] = cts_sample_corner (sampler, a, whole);
    const float share = footprint.at[a] - .5f - whole;
    weights[a][1] = gain *
        (sampler->warp->filter == CTS_FILTER_POINT ? share >= .5f : share);
    weights[a][0] = gain - weights[a][1];
  }
  cts_sample_quad (
      sampler, rows, corner[0], corner[1], weights[0][0], weights[0][1]);
#pragma unroll
  for (int r = 0; r < 2; r++)
    cts_sample_add (sampler, sample->pixel, weights[1][r], rows[r]);
}

template <int SOURCE_, int COUNT_>
struct SourceTag {
  static constexpr int SOURCE = SOURCE_, COUNT = COUNT_;
};

/* Calls @filter (tag, footprint, sample) for each source of the pass, and
 * finishes the pixel. Returns its coverage. */
template <CtsReads READS, CtsPassKind KIND, typename Filter>
__device__ __forceinline__ float
warp_pixel (const WarpParams &params, const WarpPass &pass,
    const CtsPosition &pos, float pixel[4], Filter filter)
{
  constexpr bool ANY = READS == CTS_READS_ANY;
  constexpr bool PACKED =
      READS == CTS_READS_PACKED_3 || READS == CTS_READS_PACKED_4;
  CtsSample main = {}, chroma = {};
  auto run = [&] (auto tag, CtsSample *sample) {
    const CtsSourceGrid *plane = &params.planes[decltype (tag)::SOURCE];
    filter (tag, cts_footprint_of (&pos, &pass.grid, plane), sample);
  };

  const int count = pass.counts[CTS_SOURCE_MAIN];
  if (READS == CTS_READS_PACKED_3 || (ANY && count == 3))
    run (SourceTag<CTS_SOURCE_MAIN, 3> (), &main);
  else if (READS == CTS_READS_PACKED_4 || (ANY && count == 4))
    run (SourceTag<CTS_SOURCE_MAIN, 4> (), &main);
  else if (KIND != CTS_PASS_CHROMA && (!ANY || count))
    run (SourceTag<CTS_SOURCE_MAIN, 1> (), &main);

  if (ANY ? pass.counts[CTS_SOURCE_CHROMA] : !PACKED && KIND != CTS_PASS_LUMA)
    run (SourceTag<CTS_SOURCE_CHROMA, 2> (), &chroma);
  else
    chroma = main;
  if (KIND == CTS_PASS_CHROMA)
    main = chroma;

  CtsColor color = params.io.color;
  if (!ANY) {
    color.has_chroma = true;
    color.has_alpha = READS == CTS_READS_PACKED_4;
  }
  cts_sample_finish (&color, KIND, pos.coverage, &main, &chroma, pixel);
  return pos.coverage * main.coverage;
}
