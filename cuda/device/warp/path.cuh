/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A warp's map down a short column of output samples. Where it is smooth, the
 * positions and slopes at the two ends give all between them. */
#pragma once

#include "device/warp/params.cuh"

struct Path {
  float terms[2][4]; /* of each axis, in the rows from the first */
  /* At the first row, and for each further one. */
  float jacobian[2][2], change[2][2];
  float other_lens[2]; /* likewise */
  float bend[2], coverage; /* at the first row */
  bool is_whole; /* both ends have no border */
  /* The terms hold for all rows, and only the picture's edges bring a border.
   */
  bool is_smooth;

  /* Of @rows from @y in pass @p. */
  __device__ __forceinline__ Path (
      const WarpParams &params, int p, bool lens, int x, int y, int rows)
  {
    const CtsGrid &grid = params.passes[p].grid;
    CtsPosition first, last;
#pragma unroll 1
    for (int end = 0; end <= (rows > 1); end++) {
      const int row = y + end * (rows - 1);
      last = cts_warp_is_plain (&params.warp)
          ? cts_warp_locate (&params.warp, &grid, true, x, row)
          : cts_warp_locate_on (&params.warp, &grid, false, lens, x, row);
      /* A mask's edge may put a kink in the map. */
      if (params.warp.masked && !is_in_mask (params.warp, grid, x, row))
        last.to_rim = 0;
      if (!end)
        first = last;
    }

    const float length = rows - 1, unit = cts_reciprocal (fmaxf (length, 1));
    float size = 0, difference = 0, mismatch = 0;
#pragma unroll
    for (int a = 0; a < 2; a++) {
      const float start = first.jacobian[a][1] * grid.step[1],
                  end = last.jacobian[a][1] * grid.step[1];
      const float excess = start + end - 2 * (last.at[a] - first.at[a]) * unit;
      terms[a][0] = first.at[a];
      terms[a][1] = start;
      terms[a][2] = (.5f * (end - start) - 1.5f * excess) * unit;
      terms[a][3] = excess * unit * unit;
      mismatch += fabsf (excess) * length;
#pragma unroll
      for (int b = 0; b < 2; b++) {
        jacobian[a][b] = first.jacobian[a][b];
        change[a][b] = (last.jacobian[a][b] - jacobian[a][b]) * unit;
        size += fabsf (jacobian[a][b]);
        difference += fabsf (change[a][b]) * length;
      }
    }
    other_lens[0] = first.other_lens;
    other_lens[1] = (last.other_lens - first.other_lens) * unit;
    bend[0] = first.bend[0];
    bend[1] = first.bend[1];
    coverage = first.coverage;
    is_whole = (first.coverage == 1) & (last.coverage == 1);
    /* A jump or a sharp bend shows as slopes that do not fit the positions.
     * With this little, the curve is off by about a 300th of the mismatch. */
    is_smooth = first.exists & last.exists & (first.face == last.face) &
        (fminf (first.to_rim, last.to_rim) > 2) &
        ((first.other_lens > 0) == (last.other_lens > 0)) &
        (difference <= .05f * size) &
        (mismatch <=
            0x1p-16f * (params.warp.half_size[0] + params.warp.half_size[1]));
  }

  /* The position at @row, counted from the first. */
  __device__ __forceinline__ CtsPosition at (float row) const
  {
    CtsPosition pos = {};
#pragma unroll
    for (int a = 0; a < 2; a++) {
      pos.at[a] = cts_polynomial (terms[a], 4, row);
#pragma unroll
      for (int b = 0; b < 2; b++)
        pos.jacobian[a][b] = jacobian[a][b] + change[a][b] * row;
    }
    return pos;
  }

  /* The picture's share at @row of a smooth path, which is sample @x, @y. */
  __device__ __forceinline__ float coverage_at (
      const CtsWarp &warp, const CtsGrid &grid, int row, int x, int y) const
  {
    const float back[2] = { cts_grid_overhang (&grid, 0, x),
      cts_grid_overhang (&grid, 1, y) };
    CtsPosition pos = at (row);
    float share = 1;
#pragma unroll
    for (int a = 0; a < 2; a++)
      pos.bend[a] = bend[a] * cts_reciprocal (1 + bend[1] * grid.step[1] * row);
#pragma unroll
    for (int a = 0; a < 2; a++)
      if (warp.address[a] == CTS_ADDRESS_AUTO &&
          !cts_position_is_within (&pos, a, warp.half_size[a]))
        share *= cts_edge_coverage (
            &pos, a, warp.half_size[a], back, warp.filter == CTS_FILTER_POINT);
    return share;
  }

  /* Whether `auto` or `border` leaves all @rows of a smooth path far outside
   * the picture. */
  __device__ __forceinline__ bool is_outside (
      const CtsWarp &warp, int rows) const
  {
    /* No tap is further, even where both sides' chroma is subsampled. */
    const float taps = 2 * (warp.radius + 1) *
        (1 + fabsf (jacobian[0][0]) + fabsf (jacobian[0][1]) +
            fabsf (jacobian[1][0]) + fabsf (jacobian[1][1]));
    bool outside = false;
#pragma unroll
    for (int a = 0; a < 2; a++) {
      const bool is_border = warp.address[a] == CTS_ADDRESS_BORDER;
      const float slope = fabsf (terms[a][1]) + 2 * rows * fabsf (change[a][1]);
      const float reach = rows * slope +
          (is_border ? taps : fabsf (jacobian[a][0]) + fabsf (jacobian[a][1]));
      outside |= (is_border | (warp.address[a] == CTS_ADDRESS_AUTO)) &
          (fabsf (terms[a][0]) - warp.half_size[a] > 1.5f * reach);
    }
    return outside;
  }

private:
  static __device__ __forceinline__ bool is_in_mask (
      const CtsWarp &warp, const CtsGrid &grid, int x, int y)
  {
    const CtsPosition pos = cts_position_project (&warp.first,
        cts_grid_position (&grid, 0, x), cts_grid_position (&grid, 1, y));
    return cts_position_is_within (&pos, 0, 1) &
        cts_position_is_within (&pos, 1, 1);
  }
};
