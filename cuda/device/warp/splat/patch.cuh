/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The splatting kernel's tiles, and a warp's inverse map around each. */
#pragma once

#include "device/common/launch.cuh"

constexpr int TILE_SIZE = 8; /* output samples along each axis */

/* The kernel's whole reach from an output, in output samples. */
static __host__ __device__ __forceinline__ float
splat_reach (const CtsWarp &warp)
{
  return fmaxf (warp.radius, 1);
}

/* One source's samples around one tile, in quads of 2x2. */
struct alignas (16) Patch {
  enum Kind : uint8_t {
    UNFIT, /* left to the queue */
    BORDER,
    EDGE, /* some samples may be partly border */
    WHOLE,
  };

  /* By the output's axis: the factors of 1, x, y, x^2, xy and y^2. They give 0
   * at a reach before the tile's first output, and 1 at a reach after its last.
   */
  float terms[2][6];
  float origin[2]; /* of x and y, among the picture's samples */
  /* Each row has @width quads. That of row r starts at @left + r @shear,
   * rounded down. */
  float left, shear, top, width;
  uint16_t rounds; /* in which a warp's lanes take a quad each */
  Kind kind; /* of the tile; only the first source's counts */
  enum : uint8_t {
    INSIDE,
    FOLDED,
    BORDERED
  } taps; /* the worst of them */
  uint16_t column, row;

  __device__ __forceinline__ float at (int a, float x, float y) const
  {
    const float *t = terms[a];
    return (t[3] * x + (t[4] * y + t[1])) * x + ((t[5] * y + t[2]) * y + t[0]);
  }

  /* The middle of quad @q. */
  __device__ __forceinline__ float2 middle (float q) const
  {
    const float r = floorf ((q + .5f) * cts_reciprocal (width));
    return { floorf (left + r * shear) + 2 * (q - r * width), top + 2 * r };
  }
};

struct Tiling {
  Patch *patches; /* NULL where nothing is splatted */
  int n_sources;
  float
      ramp; /* for `area`: the width of its kernel's sides, in output samples */
  LaunchGrid grid;

  static Tiling of (const CtsStep *step, const CtsTables &tables)
  {
    const CtsSource *sources = step->passes[0].sources;
    Tiling tiling = { tables.patch_bytes ? (Patch *) tables.patches : nullptr,
      1 + (sources[CTS_SOURCE_CHROMA].count > 0), tables.ramp };
    for (int p = 0; p < step->n_passes; p++)
      tiling.grid.add (p, cts_div_up (step->passes[p].width, TILE_SIZE),
          cts_div_up (step->passes[p].height, TILE_SIZE));
    return tiling;
  }

  __device__ __forceinline__ Patch *tile (int p, int column, int row) const
  {
    return patches +
        (p * grid.columns[0] * grid.rows[0] + row * grid.columns[p] + column) *
        n_sources;
  }
};

/* Fills in the patches. */
cudaError_t launch_patch_fitting (const CtsLaunch *launch);

/* For Tiling::ramp. */
float find_usual_ramp (const CtsStep *step);

/* Whether the tiles at the top are clearly the longest, as on a floor. */
bool shrinks_top_most (const CtsStep *step);
