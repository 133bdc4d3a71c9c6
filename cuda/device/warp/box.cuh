/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Kernels whose taps fill a box. Each row and each column has one weight, or
 * three if the kernel is tilted. All the taps that count must be inside the
 * picture; others may be read, and weigh nothing. */
#pragma once

#include "device/warp/sampler.cuh"
#include "device/warp/weighing.cuh"

class Box
{
  static constexpr float GAIN = CTS_WEIGHT_GAIN;

  const CtsSampler *const sampler;
  float centre[2], reach[2], unit[2];

  /* @i steps from @e, and one more. */
  static __device__ __forceinline__ CtsPair pair_at (float e, float step, int i)
  {
    const CtsPair start = cts_pair_of (e, e + step);
    return i ? __hfma2 (cts_pair_of (i, i), cts_pair_of (step, step), start)
             : start;
  }

  /* At @e and a @step further, and so on. */
  template <CtsFilter FILTER, int N>
  __device__ __forceinline__ float weigh (
      float e, float step, float (&weights)[N]) const
  {
    float sum = 0;
#pragma unroll
    for (int i = 0; i < N; i += 2) {
      const CtsPair at = pair_at (e, step, i);
      const CtsPair pair =
          cts_pair_multiply (cts_cubic_at_pair (&sampler->warp->cubic, at),
              cts_pair_of (GAIN, GAIN));
#pragma unroll
      for (int k = 0; k < 2; k++)
        weights[i + k] = FILTER == CTS_FILTER_LANCZOS
            ? GAIN * cts_lanczos (e + (i + k) * step)
            : cts_pair_get (pair, k);
      sum = i ? sum + (weights[i] + weights[i + 1]) : weights[0] + weights[1];
    }
    return sum;
  }

  __device__ __forceinline__ float finish (float total, CtsSample *sample) const
  {
    cts_sample_scale (sampler, sample, cts_sample_gain (sampler, 0));
    cts_sample_scale (sampler, sample, cts_sample_gain (sampler, 1));
    return sample->coverage = total;
  }

  /* Calls @sum_strip (u, e.x, each_pair) for each WIDTH columns. each_pair
   * calls its argument with v and e.y for each two rows. */
  template <int WIDTH, typename SumStrip>
  __device__ __forceinline__ void each_strip (SumStrip sum_strip) const
  {
    const CtsPart part = cts_sample_part (sampler, reach[1]);
    const float steps[2] = { (float) (WIDTH * part.step[0]),
      2.f * part.step[1] };
    const float top = floorf (centre[1] - reach[1]) + (1 + 2 * part.first[1]);
    const float end[2] = { cts_sample_corner (sampler, 0, centre[0] + reach[0]),
      cts_sample_corner (sampler, 1, centre[1] + reach[1]) };
    const float left =
        floorf (centre[0] - reach[0]) + (1 + WIDTH * part.first[0]);
    float u = cts_sample_corner (sampler, 0, left),
          ex = (left - centre[0]) * unit[0];
#pragma unroll 1
    do {
      sum_strip (u, ex, [&] (auto sum_pair) {
        float v = cts_sample_corner (sampler, 1, top),
              ey = (top - centre[1]) * unit[1];
#pragma unroll 1
        do {
          sum_pair (v, ey);
          ey += steps[1] * unit[1];
        } while ((v += steps[1]) < end[1]);
      });
      ex += steps[0] * unit[0];
    } while ((u += steps[0]) < end[0]);
  }

  template <CtsFilter FILTER, int WIDTH>
  __device__ __forceinline__ float sum_strips (CtsSample *sample) const
  {
    float across = 0, down;
    each_strip<WIDTH> ([&] (float u, float ex, auto each_pair) {
      float weights[WIDTH];
      across += weigh<FILTER> (ex, unit[0], weights);
      down = 0;
      each_pair ([&] (float v, float ey) {
        float rows[2][4] = {}, pair[2];
        with_planes (sampler, [&] (const CtsSampler *own) {
#pragma unroll
          for (int x = 0; x < WIDTH; x += 2)
            cts_sample_quad (own, rows, u + x, v, weights[x], weights[x + 1]);
        });
        down += weigh<FILTER> (ey, unit[1], pair);
        cts_sample_add (sampler, sample->pixel, pair[0], rows[0]);
        cts_sample_add (sampler, sample->pixel, pair[1], rows[1]);
      });
    });
    return finish (across * down, sample);
  }

  /* The cross term moves each component of e by its share in @tilts of the
   * other. A weight changes by that times the kernel's slope. */
  template <int WIDTH>
  __device__ __forceinline__ float sum_tilted_strips (
      const float tilts[2], CtsSample *sample) const
  {
    const CtsCubic *cubic = &sampler->warp->cubic;
    const CtsPair gains = cts_pair_of (GAIN * tilts[0], GAIN * tilts[1]);
    float total = 0;
    each_strip<WIDTH> ([&] (float u, float ex, auto each_pair) {
      CtsPair columns[WIDTH / 2][3];
#pragma unroll
      for (int i = 0; i < WIDTH / 2; i++) {
        const CtsPair at = pair_at (ex, unit[0], 2 * i);
        columns[i][0] = cts_cubic_at_pair (cubic, at);
        columns[i][1] = cts_cubic_slope_at_pair (cubic, at);
        columns[i][2] = columns[i][0] * at;
      }
      each_pair ([&] (float v, float ey) {
        with_planes (sampler, [&] (const CtsSampler *own) {
          const CtsPair at = pair_at (ey, unit[1], 0),
                        weight = cts_cubic_at_pair (cubic, at);
          const CtsPair rows[3] = { weight * cts_pair_of (GAIN, GAIN),
            weight * (at * cts_pair_spread (gains, 0)),
            cts_cubic_slope_at_pair (cubic, at) * cts_pair_spread (gains, 1) };
#pragma unroll
          for (int i = 0; i < WIDTH / 2; i++) {
            CtsQuad asked;
            float quad[2][2][4], weights[4];
            cts_ask_quad (
                own->fetcher, own->first, own->count, u + 2 * i, v, &asked);
            cts_sample_take_quad (own, &asked, quad);
#pragma unroll
            for (int k = 0; k < 4; k++) {
              auto row = [&] (int n) {
                return cts_pair_spread (rows[n], k / 2);
              };
              weights[k] = cts_pair_get (__hfma2 (row (0), columns[i][0],
                                             __hfma2 (row (1), columns[i][1],
                                                 row (2) * columns[i][2])),
                  k % 2);
              cts_sample_add (
                  own, sample->pixel, weights[k], quad[k / 2][k % 2]);
            }
            total += cts_sum_of_four (weights);
          }
        });
      });
    });
    return finish (total, sample);
  }

  __device__ __forceinline__ void set_size (int a, float size)
  {
    reach[a] = sampler->warp->radius * fmaxf (CTS_TRIM * size, 1);
    unit[a] = cts_reciprocal (size);
  }

public:
  __device__ __forceinline__ Box (
      const CtsSampler *sampler, const CtsFootprint &footprint)
      : sampler (sampler), centre{ footprint.at[0] - .5f,
          footprint.at[1] - .5f }
  {
  }

  /* For a whole warp: the columns whose weights are held at once, where a
   * lane's kernels are stretched by up to @size along x. */
  static __device__ __forceinline__ int choose_width (float radius, float size)
  {
    constexpr int MOST_PAIRS = 5;
    const int pairs =
        -least_in_warp (-(int) ceilf (fminf (CTS_TRIM * radius * size, 15)));
    return 2 *
        (pairs <= MOST_PAIRS ? pairs
                             : (pairs <= 2 * MOST_PAIRS ? (pairs + 1) / 2
                                                        : (pairs + 2) / 3));
  }

  __device__ __forceinline__ float sum_upright (
      const CtsStretch &stretch, int width, CtsSample *sample)
  {
    set_size (0, stretch.xx);
    set_size (1, stretch.yy);
    if (sampler->warp->filter == CTS_FILTER_LANCZOS)
      return sum_strips<CTS_FILTER_LANCZOS, 6> (sample);
    if (width == 8)
      return sum_strips<CTS_FILTER_CUBIC, 8> (sample);
    if (width == 6)
      return sum_strips<CTS_FILTER_CUBIC, 6> (sample);
    if (width == 10)
      return sum_strips<CTS_FILTER_CUBIC, 10> (sample);
    return sum_strips<CTS_FILTER_CUBIC, 4> (sample);
  }

  __device__ __forceinline__ float sum_tilted (
      const CtsStretch &s, int width, CtsSample *sample)
  {
    const float cross = -s.xy * cts_reciprocal (s.xx * s.yy - s.xy * s.xy);
    const float tilts[2] = { cross * s.yy, cross * s.xx };
    set_size (0, s.xx);
    set_size (1, s.yy);
    if (width == 8)
      return sum_tilted_strips<8> (tilts, sample);
    return sum_tilted_strips<6> (tilts, sample);
  }
};

/* For a whole warp, since lanes that went different ways would take turns. It
 * drops a @stretch that would not show. */
__device__ __forceinline__ int
choose_weighing (const CtsWarp &warp, bool is_wanted, CtsStretch *stretch)
{
  const int way = is_wanted ? weighing_of (warp, *stretch) : NATURAL;
  *stretch = way == NATURAL ? CtsStretch{ 1, 1, 0 } : *stretch;
  return -least_in_warp (-way);
}

/* Adds the sampler's part of a kernel's taps to @sample, and returns the sum of
 * their weights. */
__device__ __forceinline__ float
sum_inside (const CtsSampler *sampler, const CtsFootprint &footprint,
    const CtsStretch &stretch, int way, int width, CtsSample *sample)
{
  const CtsWarp &warp = *sampler->warp;
  if (warp.radius <= 2 && stretch.xx + stretch.yy == 2)
    return sampler->part == 0 && cts_sample_cubic (sampler, &footprint, sample);
  if (way <= UPRIGHT)
    return Box (sampler, footprint).sum_upright (stretch, width, sample);
  if (way == TILTED && sampler->fetcher->words != Words::ANY)
    return Box (sampler, footprint).sum_tilted (stretch, width, sample);
  return cts_sample_leaning (
      sampler, warp.filter, &footprint, &stretch, sample);
}
