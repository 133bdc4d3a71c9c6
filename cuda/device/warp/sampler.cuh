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

template <int SOURCE_, int COUNT_>
struct SourceTag {
  static constexpr int SOURCE = SOURCE_, COUNT = COUNT_;
};

/* Calls @filter (tag, footprint, sample) for each source of the pass, and
 * finishes the pixel. Returns its coverage. With PLANES, three components are
 * read as one and two. */
template <CtsReads READS, CtsPassKind KIND, bool PLANES = false,
    typename Filter>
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
  if (READS == CTS_READS_PACKED_3 || (ANY && !PLANES && count == 3))
    run (SourceTag<CTS_SOURCE_MAIN, 3> (), &main);
  else if (READS == CTS_READS_PACKED_4 || (ANY && !PLANES && count == 4))
    run (SourceTag<CTS_SOURCE_MAIN, 4> (), &main);
  else if (KIND != CTS_PASS_CHROMA && (!ANY || count))
    run (SourceTag<CTS_SOURCE_MAIN, 1> (), &main);

  if (ANY ? pass.counts[CTS_SOURCE_CHROMA] || (PLANES && count == 3)
          : !PACKED && KIND != CTS_PASS_LUMA)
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
