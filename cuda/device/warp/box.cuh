/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Kernels whose taps fill a box, or one that is sheared along x. Each row then
 * has one weight, and if there is no shear each column does. All the taps that
 * count must be inside the picture; others may be read, and weigh nothing. */
#pragma once

#include "device/warp/sampler.cuh"

/* A stretch whose cross term is up to this share of its height may be taken as
 * a shear. That turns the kernel by 14 degrees at most, and keeps its spread.
 */
constexpr float MOST_LEAN = .25f;

static __host__ __device__ __forceinline__ bool
is_shearable (const CtsStretch &stretch)
{
  return fabsf (stretch.xy) <= MOST_LEAN * stretch.yy;
}

/* How far along axis @a any kernel's taps lie, in radii. */
static __device__ __forceinline__ float
reach_of (const CtsStretch &stretch, int a)
{
  const float lean = fabsf (stretch.xy);
  return lean +
      (a ? stretch.yy : stretch.xx + fminf (MOST_LEAN, lean) * stretch.xx);
}

class Box
{
  /* Weights have this gain, so that sums of subnormal samples keep 12 bits
   * below a code. */
  static constexpr float GAIN = 1 << 12;

  const CtsSampler *const sampler;
  float centre[2], reach[2], unit[2];

  /* At @e and a @step further, and so on. */
  template <CtsFilter FILTER, int N>
  __device__ __forceinline__ float weigh (
      float e, float step, float (&weights)[N]) const
  {
    const CtsPair start = cts_pair_of (e, e + step),
                  both = cts_pair_of (step, step);
    float sum = 0;
#pragma unroll
    for (int i = 0; i < N; i += 2) {
      const CtsPair at = i ? __hfma2 (cts_pair_of (i, i), both, start) : start;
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

  __device__ __forceinline__ void finish (float total, CtsSample *sample) const
  {
    cts_sample_scale (sampler, sample, cts_sample_gain (sampler, 0));
    cts_sample_scale (
        sampler, sample, cts_sample_gain (sampler, 1) * cts_reciprocal (total));
    sample->coverage = 1;
  }

  template <CtsFilter FILTER, int WIDTH>
  __device__ __forceinline__ void sum_strips (CtsSample *sample) const
  {
    const float top = floorf (centre[1] - reach[1]) + 1;
    const float end[2] = { cts_sample_corner (sampler, 0, centre[0] + reach[0]),
      cts_sample_corner (sampler, 1, centre[1] + reach[1]) };
    const float left = floorf (centre[0] - reach[0]) + 1;
    float u = cts_sample_corner (sampler, 0, left),
          ex = (left - centre[0]) * unit[0], across = 0, down;
#pragma unroll 1
    do {
      float weights[WIDTH], v = cts_sample_corner (sampler, 1, top),
                            ey = (top - centre[1]) * unit[1];
      across += weigh<FILTER> (ex, unit[0], weights);
      down = 0;
#pragma unroll 1
      do {
        float rows[2][4] = {}, pair[2];
        with_planes (sampler, [&] (const CtsSampler *own) {
#pragma unroll
          for (int x = 0; x < WIDTH; x += 2)
            cts_sample_quad (own, rows, u + x, v, weights[x], weights[x + 1]);
        });
        down += weigh<FILTER> (ey, unit[1], pair);
        cts_sample_add (sampler, sample->pixel, pair[0], rows[0]);
        cts_sample_add (sampler, sample->pixel, pair[1], rows[1]);
        ey += 2 * unit[1];
      } while ((v += 2) < end[1]);
      ex += WIDTH * unit[0];
    } while ((u += WIDTH) < end[0]);
    finish (across * down, sample);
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

  __device__ __forceinline__ void sum_upright (
      const CtsStretch &stretch, int width, CtsSample *sample)
  {
    set_size (0, stretch.xx);
    set_size (1, stretch.yy);
    if (sampler->warp->filter == CTS_FILTER_LANCZOS)
      sum_strips<CTS_FILTER_LANCZOS, 6> (sample);
    else if (width == 8)
      sum_strips<CTS_FILTER_CUBIC, 8> (sample);
    else if (width == 6)
      sum_strips<CTS_FILTER_CUBIC, 6> (sample);
    else if (width == 10)
      sum_strips<CTS_FILTER_CUBIC, 10> (sample);
    else
      sum_strips<CTS_FILTER_CUBIC, 4> (sample);
  }

  /* The kernel is stretched by the Cholesky factor of S^2. */
  __device__ __forceinline__ void sum_sheared (
      const CtsStretch &s, CtsSample *sample)
  {
    const float height = cts_sqrt (s.xy * s.xy + s.yy * s.yy);
    set_size (1, height);
    set_size (0, (s.xx * s.yy - s.xy * s.xy) * unit[1]);
    const float shear = s.xy * (s.xx + s.yy) * (unit[1] * unit[1]);
    const float span = reach[0] + .5f * fabsf (shear);
    float y = floorf (centre[1] - reach[1]) + 1, total = 0;
#pragma unroll 1
    do {
      const float dy = y - centre[1], middle = centre[0] + shear * (dy + .5f);
      const float left = floorf (middle - span) + 1,
                  v = cts_sample_corner (sampler, 1, y),
                  end = cts_sample_corner (sampler, 0, middle + span);
      float u = cts_sample_corner (sampler, 0, left),
            e = (left - middle + .5f * shear) * unit[0];
      float rows[2][4] = {}, sums[2] = {}, pair[2];
#pragma unroll 1
      do {
        float quads[2][2][2][4], weights[2][4];
#pragma unroll
        for (int q = 0; q < 2; q++)
          cts_sample_fetch_quad (sampler, u + 2 * q, v, quads[q]);
#pragma unroll
        for (int r = 0; r < 2; r++) {
          sums[r] += weigh<CTS_FILTER_CUBIC> (
              r ? e - shear * unit[0] : e, unit[0], weights[r]);
#pragma unroll
          for (int x = 0; x < 4; x++)
            cts_sample_add (
                sampler, rows[r], weights[r][x], quads[x / 2][r][x % 2]);
        }
        e += 4 * unit[0];
      } while ((u += 4) < end);
      weigh<CTS_FILTER_CUBIC> (dy * unit[1], unit[1], pair);
#pragma unroll
      for (int r = 0; r < 2; r++) {
        cts_sample_add (sampler, sample->pixel, pair[r], rows[r]);
        total += pair[r] * sums[r];
      }
    } while ((y += 2) < centre[1] + reach[1]);
    finish (total, sample);
  }
};
