/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reduced copies of a warp's sources, which bound the cost of its largest
 * footprints. Level l has a sample for every 2^l of the source's along each
 * axis, weighed by alpha. It is sharpened so that the texture unit's bilinear
 * fetch is flat over what it passes. */
#pragma once

#include "device/warp/deferred/guards.cuh"

/* One source's levels in their atlas: the first on the left, and the others
 * above each other on its right. A level has a part for each face of a cube, or
 * else one for the picture. */
struct Pyramid {
  /* Samples around a part, which hold what lies beyond it. Beyond a clamping
   * edge, the last of them have the edge's own value. */
  static constexpr int MARGIN = 5;
  /* A sample is made from so many on each side of it, as well as its own place.
   */
  static constexpr int REACH = 2;

  cudaTextureObject_t texture;
  int size[2]; /* of the largest part, in the source's samples */
  int left, tops[CTS_MAX_LEVELS]; /* of the levels after the first */

  __host__ __device__ __forceinline__ int extent (int level, int a) const
  {
    return ((size[a] - 1) >> level) + 1 + 2 * MARGIN;
  }

  __device__ __forceinline__ int2 corner (int level, int cell) const
  {
    return { (level > 1 ? left : 0) + cell % 3 * extent (level, 0),
      tops[level] + cell / 3 * extent (level, 1) };
  }
};

struct PyramidParams : GuardedParams {
  Pyramid pyramids[CTS_N_SOURCES];

  static PyramidParams of (const CtsLaunch *launch);
};

/* The samples of the part that is numbered @cell. */
static __host__ __device__ __forceinline__ CtsFace
find_part (const CtsWarp &warp, const CtsSourceGrid &plane, int cell)
{
  return cts_warp_has_seams (&warp)
      ? cts_face_in_cell (&warp.camera.cube, &plane, cell)
      : CtsFace{ 0, { 0, 0 }, { plane.size[0] - 1, plane.size[1] - 1 } };
}

/* Reads a level at any position in the plane of one part. A border reads as if
 * it clamped. */
template <bool SEAMS>
class Level
{
  const PyramidParams &params;
  const int source, level, cell;
  const CtsSourceGrid &plane = params.planes[source];
  const float unit = cts_reciprocal ((float) (1 << level));
  float lo[2], hi[2], offset[2];

  __device__ __forceinline__ float2 find_texel (float2 at) const
  {
    return { at.x * unit + offset[0], at.y * unit + offset[1] };
  }

  static __device__ __noinline__ float2 cross (
      const PyramidParams &params, int source, int level, int cell, float2 at)
  {
    cell = cts_face_land (
        &params.warp, &params.planes[source], cell, &at.x, &at.y);
    return Level (params, source, level, cell).find_texel (at);
  }

  /* Takes positions to where the address modes put them. */
  template <int N>
  __device__ __forceinline__ void fold (float2 (&places)[N]) const
  {
    if (params.warp.sphere)
#pragma unroll
      for (float2 &at : places) {
        const float y = cts_source_repeat (&plane, 1, at.y),
                    pole = plane.middle[1];
        at = y > pole ? float2{ at.x + .5f * plane.period[0], 2 * pole - y }
                      : float2{ at.x, y };
      }
#pragma unroll
    for (int a = 0; a < 2; a++) {
      auto each = [&] (auto move) {
#pragma unroll
        for (float2 &at : places)
          (a ? at.y : at.x) = move (a ? at.y : at.x);
      };
      if (plane.period[a] > 0)
        each ([&] (float at) { return cts_source_repeat (&plane, a, at); });
      else
        each ([&] (float at) { return cts_clampf (at, lo[a], hi[a]); });
      if (cts_warp_reflects (&params.warp, a))
        each ([&] (float at) { return cts_source_mirror (&plane, a, at); });
    }
  }

public:
  __device__ __forceinline__ Level (
      const PyramidParams &params, int source, int level, int cell)
      : params (params), source (source), level (level), cell (cell)
  {
    const CtsFace part = find_part (params.warp, plane, cell);
    const int2 corner = params.pyramids[source].corner (level, cell);
    /* No fetch touches another level, which may be yet to be written. */
    const int reach = (Pyramid::MARGIN - 1) << level;
#pragma unroll
    for (int a = 0; a < 2; a++) {
      lo[a] = part.first[a] - reach;
      hi[a] = part.last[a] + 1 + reach;
      offset[a] =
          (a ? corner.y : corner.x) + Pyramid::MARGIN - part.first[a] * unit;
    }
  }

  /* Whether all that lies within @reach of @at can be read where it is. */
  __device__ __forceinline__ bool holds (float2 at, float2 reach = {}) const
  {
    return (at.x - reach.x >= lo[0]) & (at.x + reach.x <= hi[0]) &
        (at.y - reach.y >= lo[1]) & (at.y + reach.y <= hi[1]);
  }

  /* The COUNT components at each of @places, which are used up. */
  template <int COUNT, int N>
  __device__ __forceinline__ void fetch (
      float2 (&places)[N], bool are_held, float4 (&texels)[N]) const
  {
    if (!SEAMS && !are_held)
      fold (places);
#pragma unroll
    for (float2 &at : places)
      at = SEAMS && !are_held && !holds (at)
          ? cross (params, source, level, cell, at)
          : find_texel (at);
#pragma unroll
    for (int i = 0; i < N; i++) {
      const float4 all = tex2D<float4> (
          params.pyramids[source].texture, places[i].x, places[i].y);
      texels[i] = { all.x, COUNT > 1 ? all.y : 0, COUNT > 2 ? all.z : 0,
        COUNT > 3 ? all.w : 0 };
    }
  }
};

/* Makes the levels from this frame. */
cudaError_t launch_halving (
    const CtsLaunch *launch, const PyramidParams &common);

/* Makes them, and then the queue's cells that are probed; if the step has any
 * levels. */
cudaError_t launch_probes (const CtsLaunch *launch);
