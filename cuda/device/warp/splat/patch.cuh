/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The splatting kernel's tiles, and a warp's inverse map around each. */
#pragma once

#include "device/warp/deferred/queue.cuh"
#include "plan/filter/footprint.h"

constexpr int TILE_SIZE = 8; /* output samples along each axis */
constexpr int SHARERS = 4; /* the warps that make a long tile */
constexpr int MOST_ROUNDS = 160; /* for each; more would hold up the frame */

/* The kernel's whole reach from an output, in output samples. */
static __host__ __device__ __forceinline__ float
splat_reach (const CtsWarp &warp)
{
  return fmaxf (warp.radius, 1);
}

constexpr float LEAST_REDUCTION = 1.05f, LEAST_FOR_AREA = 2;

/* Whether the warp reduces at @footprint, in every direction, by at least
 * @margin times the ratio that splatting needs. */
static __host__ __device__ __forceinline__ bool
reduces (CtsFilter filter, const CtsFootprint &footprint, float margin = 1)
{
  return cts_jacobian_least (footprint.jacobian) >=
      margin * (filter == CTS_FILTER_AREA ? LEAST_FOR_AREA : LEAST_REDUCTION);
}

/* For `area`: the width of its kernel's sides along axis @a, in output samples.
 */
static __host__ __device__ __forceinline__ float
ramp_of (const CtsFootprint &footprint, int a)
{
  const float (*j)[2] = footprint.jacobian;
  return cts_sqrt (j[0][!a] * j[0][!a] + j[1][!a] * j[1][!a]) *
      cts_reciprocal (fabsf (j[0][0] * j[1][1] - j[0][1] * j[1][0]));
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
  uint16_t rounds : 11; /* in which a warp's lanes take a quad each */
  uint16_t pass : 1, face : 3;
  uint16_t has_other_face : 1; /* which has a share in the tile */
  Kind kind; /* of the tile; only the first source's counts */
  enum : uint8_t {
    INSIDE,
    GUARDED, /* beyond a cube's seam */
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
  Patch *patches;
  int n_sources;
  int tile_patches; /* one for each source; and again, for any other face */
  float long_rounds; /* a tile with more, in all its patches, is long */
  float ramp; /* the usual ramp_of() */
  LaunchGrid grid;
  /* How many tiles each rank has, followed by each rank's list of tile indices.
   * Rank 0 holds the long tiles. A tile in the queue has no rank. */
  guint32 *counts;

  static Tiling of (const CtsStep *step, const CtsTables &tables)
  {
    const CtsSource *sources = step->passes[0].sources;
    const int n_sources = 1 + (sources[CTS_SOURCE_CHROMA].count > 0);
    Tiling tiling = { (Patch *) tables.patches, n_sources,
      n_sources << cts_camera_has_faces (&step->warp.camera),
      tables.long_rounds, tables.ramp };
    for (int p = 0; p < step->n_passes; p++)
      tiling.grid.add (p, cts_div_up (step->passes[p].width, TILE_SIZE),
          cts_div_up (step->passes[p].height, TILE_SIZE));
    tiling.counts = (guint32 *) (tables.patches + tiling.count_patch_bytes ());
    return tiling;
  }

  gsize count_patch_bytes () const
  {
    return (gsize) grid.count () * tile_patches * sizeof (Patch);
  }

  gsize count_bytes () const
  {
    return count_patch_bytes () +
        N_RANKS * (1 + grid.count ()) * sizeof *counts;
  }

  __device__ __forceinline__ guint32 *list (int rank) const
  {
    return counts + N_RANKS + rank * grid.count ();
  }

  __device__ __forceinline__ Patch *tile (int index) const
  {
    return patches + index * tile_patches;
  }
};

/* Fills in the patches. */
cudaError_t launch_patch_fitting (const CtsLaunch *launch);
