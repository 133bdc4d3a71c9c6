/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The warp Method that filters by plan/filter/warp-sample.h, in single
 * precision. Its instances differ only in which choices are made at compile
 * time. */
#pragma once

#include "device/warp/kernel.cuh"

/* Whether a CtsCubic holds the kernel. */
constexpr __host__ __device__ bool
is_cubic (CtsFilter filter)
{
  return filter == CTS_FILTER_LINEAR || filter == CTS_FILTER_CUBIC ||
      filter == CTS_FILTER_MITCHELL;
}

/* FILTER is `auto` for any filter, from any view but the wide one; `linear` for
 * steps that interpolate; or `cubic`, for any kernel of that form, from words
 * that can be gathered. With BYTES, what is read alone is a whole word. */
template <CtsFilter FILTER, bool BYTES = false, bool TRIPLES = false>
struct Filtered {
  static constexpr bool ANY = FILTER == CTS_FILTER_AUTO;
  static constexpr bool LINEAR = FILTER == CTS_FILTER_LINEAR;
  static constexpr int ROWS = 8,
                       AT_ONCE = LINEAR ? 4 : (ANY || TRIPLES ? 1 : 2);
  static constexpr float REACH = ANY ? 3 : (LINEAR ? .51f : 2);
  static constexpr int BLOCKS = ANY ? 6 : 8;
  static constexpr bool DEFERS = !LINEAR;
  static constexpr Depth DEPTH =
      ANY ? Depth::ANY : (BYTES ? Depth::NOT_REDUCED : Depth::INTEGER);

  template <int SOURCE, int COUNT, bool INSIDE, typename Use>
  static __device__ __forceinline__ auto with_sampler (
      const WarpParams &params, Use use)
  {
    const CtsReader &reader = params.io.reader;
    const CtsTexelMode texel_mode =
        LINEAR ? CTS_TEXELS_LINEAR : CTS_TEXELS_WORDS;
    const CtsFetcher fetcher = { reader, ANY ? reader.texel_mode : texel_mode,
      ANY ? reader.gathers : !LINEAR, BYTES, !ANY && COUNT > 2,
      BYTES && COUNT == 1, TRIPLES };
    const CtsSampler sampler = { &fetcher, &params.io.color, &params.warp,
      &params.planes[SOURCE], cts_source_first (SOURCE), COUNT, INSIDE,
      fetcher.has_subnormal_quads (COUNT) };
    return use (&sampler,
        ANY && !is_cubic (params.warp.filter)
            ? params.warp.filter
            : (ANY ? CTS_FILTER_CUBIC : FILTER),
        !LINEAR && !INSIDE && params.warp.antialias);
  }

  template <int SOURCE, int COUNT, bool INSIDE>
  static __device__ __forceinline__ bool quickly (const WarpParams &params,
      const CtsFootprint &footprint, CtsSample *sample)
  {
    return with_sampler<SOURCE, COUNT, INSIDE> (params,
        [&] (const CtsSampler *sampler, CtsFilter filter, bool antialias) {
          return cts_sample_quickly (
              sampler, filter, LINEAR, antialias, &footprint, sample);
        });
  }

  template <int SOURCE, int COUNT>
  static __device__ __forceinline__ CtsSample generally (
      const WarpParams &params, const CtsPosition &,
      const CtsFootprint &footprint, uint32_t seed)
  {
    return with_sampler<SOURCE, COUNT, false> (params,
        [&] (const CtsSampler *sampler, CtsFilter filter, bool antialias) {
          return cts_sample_general (
              sampler, filter, antialias, &footprint, seed);
        });
  }
};
