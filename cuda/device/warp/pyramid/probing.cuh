/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Whether a footprint is probed in a pyramid, on which level and how often. */
#pragma once

#include "device/warp/params.cuh"

struct Probing {
  int level;
  float probes, taps;
  float least; /* by which any direction shrinks */

  __host__ __device__ __forceinline__ Probing (
      const CtsWarp &warp, int n_levels, const CtsFootprint &footprint)
  {
    /* Longer footprints than this are taken to be wider. */
    constexpr float MOST_ASPECT = 2048;
    /* An estimate that is short of probes takes a level this much coarser. */
    constexpr float COARSER = 1.5f;
    const float most = cts_jacobian_most (footprint.jacobian);
    auto choose_level = [&] (float times) {
      const float spacing =
          times * least * cts_reciprocal (cts_filter_fineness (warp.filter));
      level = cts_clampi (
          (int) (cts_float_bits (spacing) >> 23) - 127, 1, n_levels);
      return count_needed (warp, most, least);
    };

    least = fmaxf (cts_jacobian_least (footprint.jacobian), most / MOST_ASPECT);
    taps = 4 * warp.radius * warp.radius * fmaxf (most, 1) * fmaxf (least, 1);
    probes = choose_level (1);
    if (is_estimate () && probes > count_most (warp))
      probes = fminf (choose_level (COARSER), count_most (warp));
  }

  __host__ __device__ __forceinline__ bool is_estimate () const
  {
    return taps > CTS_MAX_EXACT_TAPS;
  }

  /* For a kernel whose axes span so many of the source's samples. With fewer,
   * the level's finest patterns would alias. */
  __host__ __device__ __forceinline__ float count_needed (
      const CtsWarp &warp, float along, float across) const
  {
    const float unit = cts_reciprocal ((float) (1 << level)),
                radius = fmaxf (warp.radius, 2);
    return 1.75f * radius * radius * (along * unit + 2) *
        (across * unit + 1.5f);
  }

  /* With so many, an estimate is as quiet as cts_sample_scattered(). */
  __host__ __device__ __forceinline__ float count_most (
      const CtsWarp &warp) const
  {
    return fmaxf (160 * fmaxf (warp.radius, 2), is_estimate () ? 0 : taps / 2);
  }

  /* For a sample whose first source this is, and which has this @coarsest. */
  __host__ __device__ __forceinline__ bool serves (
      const CtsWarp &warp, const CtsColor &color, const Probing &coarsest) const
  {
    /* The first level would blur a narrower footprint more than noise does. */
    constexpr float LEAST_FOR_ESTIMATES = 1.5f;
    if (is_estimate ())
      return coarsest.least >= LEAST_FOR_ESTIMATES;
    /* Probes find a border's share roughly. A division by little alpha would
     * magnify their error, and so might colour operations. */
    return coarsest.least >= 2 * cts_filter_fineness (warp.filter) &&
        2 * probes <= taps && warp.address[0] != CTS_ADDRESS_BORDER &&
        warp.address[1] != CTS_ADDRESS_BORDER && !color.premultiply &&
        !color.isolates;
  }

  /* What probes save against splatting, in a GPU lane's instructions. */
  __host__ __device__ __forceinline__ float gain_on_splatting () const
  {
    constexpr float SPLATTED_TAP = 7, PROBE = 35;
    return SPLATTED_TAP * taps - PROBE * probes;
  }
};

/* Whether probes serve a sample. */
struct Verdict {
  bool serves, beats_splatting;

  /* For pass @p, at @pos. */
  static __device__ __noinline__ Verdict at (
      const WarpParams &params, int p, CtsPosition pos)
  {
    const WarpPass &pass = params.passes[p];
    auto in_source = [&] (int s) {
      return Probing (params.warp, params.n_levels,
          cts_footprint_of (&pos, &pass.grid, &params.planes[s]));
    };
    const Probing first = in_source (!pass.counts[CTS_SOURCE_MAIN]);
    const bool serves = first.serves (params.warp, params.io.color,
        in_source (pass.counts[CTS_SOURCE_CHROMA] > 0));
    return { serves, serves && first.gain_on_splatting () > 0 };
  }
};
