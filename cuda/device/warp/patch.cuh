/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A warp's map over one tile, as a bicubic patch, and whether the lattice can
 * filter it. */
#pragma once

#include "device/warp/params.cuh"
#include "plan/filter/footprint.h"

/* How far a kernel may reach, in output samples. */
constexpr int NEAR_REACH = 2, FAR_REACH = 4;
/* Lattice points for each output sample along an axis, at most; and for each
 * input sample, at least. With 1 for each, a turned zone plate would alias. */
constexpr int MOST_POINTS = 64;
constexpr float DENSITY = 1.3f;

/* A source's samples for each output sample. */
struct Reduction {
  float along[2]; /* the output's axes */
  float least, most; /* in any direction */
  float lean; /* the cosine between the axes */

  __host__ __device__ __forceinline__ explicit Reduction (
      const CtsFootprint &footprint)
  {
    const float (*j)[2] = footprint.jacobian;
    const float xx = j[0][0] * j[0][0] + j[1][0] * j[1][0];
    const float yy = j[0][1] * j[0][1] + j[1][1] * j[1][1];
    const float xy = j[0][0] * j[0][1] + j[1][0] * j[1][1];
    const float gap = .5f * (xx - yy);
    along[0] = cts_sqrt (xx);
    along[1] = cts_sqrt (yy);
    most = cts_sqrt (.5f * (xx + yy) + cts_sqrt (gap * gap + xy * xy));
    least =
        fabsf (j[0][0] * j[1][1] - j[0][1] * j[1][0]) * cts_reciprocal (most);
    lean = fabsf (xy) * cts_reciprocal (along[0] * along[1]);
  }

  /* Only a widened kernel may be approximated. */
  __host__ __device__ __forceinline__ bool is_widened () const
  {
    return most > 1.02f;
  }

  /* Kernels with corners show the input's own grid until they are well
   * stretched, and the lattice does not. One that is not stretched along an
   * axis must fit the reach, and be nearly upright. */
  __host__ __device__ __forceinline__ bool suits (CtsFilter filter) const
  {
    const bool is_smooth =
        filter != CTS_FILTER_LINEAR && filter != CTS_FILTER_AREA;
    return most * DENSITY <= MOST_POINTS &&
        (least >= (is_smooth ? 1.f : 1.9f) ||
            (is_smooth && lean < .3f &&
                least * FAR_REACH >= cts_filter_radius (filter)));
  }
};

/* A cubic from -1 to 1. */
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
};

/* In shared memory. It spans the tile and FAR_REACH around it. */
struct Patch {
  enum Kind {
    UNFIT,
    BORDER,
    EDGE, /* some samples may be partly border */
    WHOLE,
  };

  Kind kind;
  Cubic rows[4][2]; /* along x, by the picture's axis */
  struct {
    int points[2]; /* for each output sample */
    float reduction[2];
    bool is_inside; /* no point is near the picture's edge */
  } sources[CTS_N_SOURCES];

  /* Half the patch's size, in output samples. */
  static __device__ __forceinline__ float half (int tile_size)
  {
    return .5f * (tile_size - 1) + FAR_REACH;
  }

  /* Position @a along the column at @x. */
  __device__ __forceinline__ Cubic column (int a, float x) const
  {
    return Cubic::through (rows[0][a].at (x), rows[1][a].at (x),
        rows[2][a].at (x), rows[3][a].at (x));
  }

  /* For one warp. Its first 16 lanes give the nodes, and the rest check between
   * them. */
  __device__ __forceinline__ void fit (
      const WarpParams &params, int p, int left, int top)
  {
    const CtsWarp &warp = params.warp;
    const WarpPass &pass = params.passes[p];
    const int lane = threadIdx.x, corner[2] = { left, top };
    const int size[2] = { BLOCK_COLUMNS, params.tile_height };
    float t[2], at[2];
#pragma unroll
    for (int a = 0; a < 2; a++) {
      const int node = lane >> 2 * a & 3,
                check = min ((lane - 16) / (a ? 3 : 1), a ? 2 : 8) % 3;
      t[a] = lane < 16 ? .5f * (node - 2 + node / 2) : .8f * (check - 1);
      at[a] = pass.grid.origin[a] +
          pass.grid.step[a] *
              (corner[a] + .5f * (size[a] - 1) + t[a] * half (size[a]));
    }
    const float here[2] = {};
    CtsPosition pos =
        cts_warp_project (&warp, false, false, at[0], at[1], here);
    if (warp.sphere) {
      const float turn = 2 * warp.half_size[0];
      pos.at[0] -=
          turn * rintf ((pos.at[0] - __shfl_sync (~0u, pos.at[0], 0)) / turn);
    }

#pragma unroll
    for (int a = 0; a < 2; a++) {
      auto node = [&] (int i) {
        return __shfl_sync (~0u, pos.at[a], lane % 4 * 4 + i);
      };
      const Cubic row = Cubic::through (node (0), node (1), node (2), node (3));
      if (lane < 4)
        rows[lane][a] = row;
    }
    __syncwarp ();
    const Kind found = judge (params, pass, pos,
        fabsf (column (0, t[0]).at (t[1]) - pos.at[0]) +
            fabsf (column (1, t[0]).at (t[1]) - pos.at[1]));
    if (lane == 0)
      kind = found;
  }

private:
  static constexpr int CENTRE = 16 + 4; /* its lane */

  static __device__ __forceinline__ bool all (bool condition)
  {
    return __all_sync (~0u, condition);
  }

  static __device__ __forceinline__ float greatest (float value)
  {
#pragma unroll
    for (int d = 1; d < WARP_SIZE; d *= 2)
      value = fmaxf (value, __shfl_xor_sync (~0u, value, d));
    return value;
  }

  /* @miss is how far the patch is from @pos, in the input's pixels. */
  __device__ __forceinline__ Kind judge (const WarpParams &params,
      const WarpPass &pass, const CtsPosition &pos, float miss)
  {
    const CtsWarp &warp = params.warp;
    const float step = Reduction (
        cts_footprint_of (&pos, &pass.grid, &params.planes[CTS_SOURCE_MAIN]))
                           .least;
    if (!all (pos.exists && pos.other_lens == 0 && miss < .015f * step))
      return UNFIT;

    /* Between the lanes, the map may bulge by about a sample. */
    bool is_inside = true, has_edge = !all (pos.coverage == 1);
#pragma unroll
    for (int a = 0; a < 2; a++) {
      const float bulge =
          fabsf (pos.jacobian[a][0]) + fabsf (pos.jacobian[a][1]) + 3;
      const bool within = all (fabsf (pos.at[a]) + bulge < warp.half_size[a]);
      if (warp.address[a] == CTS_ADDRESS_AUTO &&
          (all (pos.at[a] - bulge > warp.half_size[a]) ||
              all (pos.at[a] + bulge < -warp.half_size[a])))
        return BORDER;
      if (!within && warp.address[a] == CTS_ADDRESS_BORDER)
        return UNFIT;
      is_inside &= within;
      has_edge |= !within && warp.address[a] == CTS_ADDRESS_AUTO;
    }

    bool is_widened = false;
#pragma unroll
    for (int s = 0; s < CTS_N_SOURCES; s++) {
      if (!pass.counts[s])
        continue;
      const Reduction reduction (
          cts_footprint_of (&pos, &pass.grid, &params.planes[s]));
      if (!all (reduction.suits (warp.filter)))
        return UNFIT;
      is_widened |= all (reduction.is_widened ());
      const float most[2] = { greatest (reduction.along[0]),
        greatest (reduction.along[1]) };
      if (threadIdx.x == CENTRE) {
        sources[s].is_inside = is_inside;
#pragma unroll
        for (int a = 0; a < 2; a++) {
          sources[s].points[a] = max (
              (int) ceilf (most[a] * DENSITY - .01f), most[a] > 1.25f ? 3 : 2);
          sources[s].reduction[a] = reduction.along[a];
        }
      }
    }
    return !is_widened ? UNFIT : (has_edge ? EDGE : WHOLE);
  }
};
