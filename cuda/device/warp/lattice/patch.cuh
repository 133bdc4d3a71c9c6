/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The lattice's tiles, and a warp's map over each as a bicubic patch. */
#pragma once

#include "device/common/launch.cuh"

constexpr int TILE_ROWS = 16;
constexpr int MOST_REACH = 3; /* of a kernel, in output samples */
constexpr int MOST_POINTS = 64; /* for each output sample along an axis */

struct Cubic {
  float terms[4];

  /* Through these values at -1, -0.5, 0.5 and 1. */
  static __device__ __forceinline__ Cubic through (
      float a, float b, float c, float d)
  {
    const float even = .5f * (d + a), odd = .5f * (d - a);
    const float square = (even - .5f * (c + b)) * (4.f / 3),
                cube = (odd - (c - b)) * (4.f / 3);
    return { { even - square, odd - cube, square, cube } };
  }

  __device__ __forceinline__ float at (float t) const
  {
    return cts_polynomial (terms, 4, t);
  }

  /* The same curve, counted from @start in steps of @unit. */
  __device__ __forceinline__ Cubic from (float start, float unit) const
  {
    const float square = terms[2] + 3 * terms[3] * start;
    return { { at (start), (terms[1] + (terms[2] + square) * start) * unit,
        square * (unit * unit), terms[3] * (unit * unit * unit) } };
  }
};

/* From -1 to 1, it spans the tile and MOST_REACH around it. */
struct alignas (16) Patch {
  enum Kind {
    UNFIT, /* left to a kernel that filters each sample by itself */
    BORDER,
    EDGE, /* some samples may be partly border */
    WHOLE,
  };

  Cubic rows[4][2]; /* along x, by the picture's axis */
  /* By axis. Position p is at @offset + @scale p among the source's samples. */
  struct Source {
    float offset[2], scale[2];
    int points[2]; /* for each output sample */
    float reduction[2];
  } sources[CTS_N_SOURCES];
  Kind kind;

  /* Half the patch's size, in output samples. */
  static __device__ __forceinline__ float half (int tile_size)
  {
    return .5f * (tile_size - 1) + MOST_REACH;
  }

  /* Position @a along the column at @x. */
  __device__ __forceinline__ Cubic column (int a, float x) const
  {
    return Cubic::through (rows[0][a].at (x), rows[1][a].at (x),
        rows[2][a].at (x), rows[3][a].at (x));
  }
};

struct Tiling {
  Patch *patches; /* NULL where there is no lattice */
  int shift; /* tiles are 1 << @shift wide */
  LaunchGrid grid;

  static Tiling of (const CtsStep *step, const CtsTables &tables)
  {
    Tiling tiling = { tables.tile_width ? (Patch *) tables.patches : nullptr };
    while (1 << tiling.shift < tables.tile_width)
      tiling.shift++;
    for (int p = 0; p < step->n_passes; p++)
      tiling.grid.add (p, cts_div_up (step->passes[p].width, 1 << tiling.shift),
          cts_div_up (step->passes[p].height, TILE_ROWS));
    return tiling;
  }

  __device__ __forceinline__ Patch &patch (int p, int column, int row) const
  {
    return patches[p * grid.columns[0] * grid.rows[0] + row * grid.columns[p] +
        column];
  }
};

/* Fills in the patches. */
cudaError_t launch_patch_fitting (const CtsLaunch *launch);
