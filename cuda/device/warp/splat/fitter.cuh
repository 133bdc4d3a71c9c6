/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Fitting one source's patch to a tile. */
#pragma once

#include "device/warp/deferred/guards.cuh"
#include "device/warp/pyramid/probing.cuh"

namespace
{

/* In output samples. Either moves a step from black to white by under 3 of 255.
 */
constexpr float MOST_MISS = .012f, MOST_RAMP_MISS = .065f;
constexpr int NO_FACE = -1;

struct Matrix {
  float m[2][2];

  static __device__ __forceinline__ Matrix inverse_of (const float (&j)[2][2])
  {
    const float unit = cts_reciprocal (j[0][0] * j[1][1] - j[0][1] * j[1][0]);
    return { { { j[1][1] * unit, -j[0][1] * unit },
        { -j[1][0] * unit, j[0][0] * unit } } };
  }
};

/* Where the output's position @at would read if all of it were on @face. Where
 * it is the other fisheye's, that has all the share. */
__device__ __noinline__ CtsPosition
project_on_face (const CtsWarp &warp, int face, float2 at)
{
  const CtsCamera &camera = warp.camera;
  const float here[2] = {};

  if (cts_warp_has_seams (&warp)) {
    CtsPosition pos = cts_warp_view (&warp, false, at.x, at.y, here);
    const CtsRay ray = cts_camera_ray (&camera, camera.view, &pos);
    cts_sense_face (&camera.cube, face, CTS_FAR, &ray, &pos);
    cts_position_chain (&pos, &camera.to_picture);
    return pos;
  }
  CtsPosition pos = project_generally (warp, false, at);
  if (pos.face != face) {
    pos = project_generally (warp, true, at);
    pos.other_lens = 1;
  }
  return pos;
}

/* A thread fits one patch. Places in the tile are counted from its centre. */
class Fitter
{
  static constexpr float HALF = TILE_SIZE / 2;

  const GuardedParams &params;
  const CtsWarp &warp = params.warp;
  const CtsGrid &grid;
  const CtsSourceGrid &plane;
  const int margin; /* of the source's guard bands */
  Patch &patch;
  const float reach = splat_reach (warp);
  /* The centre's position, and the periods that bring it near the picture. */
  float first[2], shifts[2] = {};
  int face;
  bool reflects[2] = {};
  bool is_fit = true, is_whole = true;
  CtsFootprint centre;
  float bulges[2] = {}; /* the most by which the map leaves its tangent */

  __device__ __forceinline__ float2 place (float x, float y) const
  {
    auto along = [&] (int a, int tile, float i) {
      return cts_grid_position (&grid, a, tile * TILE_SIZE) +
          grid.step[a] * (i + HALF - .5f);
    };
    return { along (0, patch.column, x), along (1, patch.row, y) };
  }

  __device__ __forceinline__ CtsPosition locate (float x, float y) const
  {
    return project_generally (warp, false, place (x, y));
  }

  __device__ __forceinline__ CtsFootprint footprint_at (float x, float y)
  {
    CtsPosition pos = project_on_face (warp, face, place (x, y));
    const float turn = 2 * warp.half_size[0];
    if (warp.sphere)
      pos.at[0] -= turn * rintf ((pos.at[0] - first[0]) / turn);
    is_fit &= pos.exists;
    other_face = pos.other_lens > 0 ? !face : other_face;
    is_whole &= pos.coverage == 1;
#pragma unroll
    for (int a = 0; a < 2; a++) {
      const float half = warp.half_size[a], at = pos.at[a] += shifts[a];
      /* Where a period is not whole samples, the next repeat has another phase.
       */
      is_fit &= !cts_address_repeats (warp.address[a]) ||
          fabsf (2 * half * plane.scale[a] - cts_source_period (&plane, a)) <
              .01f ||
          (at < half &&
              at > (warp.address[a] == CTS_ADDRESS_WRAP ? -half : -3 * half));
      is_whole &= warp.address[a] != CTS_ADDRESS_AUTO || fabsf (at) < half;
    }
    CtsFootprint footprint = cts_footprint_of (&pos, &grid, &plane);
#pragma unroll
    for (int a = 0; a < 2; a++)
      if (reflects[a])
        cts_footprint_flip (&footprint, &plane, a);
    is_fit &= reduces (warp.filter, footprint);
    return footprint;
  }

  __device__ __forceinline__ void find_centre ()
  {
    const float here[2] = {};
    CtsPosition pos = locate (0, 0);
    patch.face = face = face == NO_FACE ? pos.face : face;
#pragma unroll
    for (int a = 0; a < 2; a++) {
      first[a] = pos.at[a];
      if (cts_address_repeats (warp.address[a]))
        cts_position_address (&pos, &warp, a, warp.half_size[a], false, here);
      shifts[a] = pos.at[a] - first[a];
      reflects[a] =
          cts_warp_reflects (&warp, a) && pos.at[a] < -warp.half_size[a];
    }
    centre = footprint_at (0, 0);
  }

  /* The inverse's slopes change along the two diagonals by its second
   * derivatives. */
  __device__ __forceinline__ void fit_terms ()
  {
    float diagonals[2][2], changes[2][2][2];
#pragma unroll
    for (int d = 0; d < 2; d++) {
      const float y = d ? -HALF : HALF;
      const CtsFootprint from = footprint_at (-HALF, -y),
                         to = footprint_at (HALF, y);
      const Matrix before = Matrix::inverse_of (from.jacobian),
                   after = Matrix::inverse_of (to.jacobian);
#pragma unroll
      for (int b = 0; b < 2; b++) {
        diagonals[d][b] = to.at[b] - from.at[b];
#pragma unroll
        for (int a = 0; a < 2; a++)
          changes[a][b][d] = after.m[a][b] - before.m[a][b];
      }
    }

    const Matrix slopes = Matrix::inverse_of (centre.jacobian),
                 solver = Matrix::inverse_of (diagonals);
    const float unit = 1 / (TILE_SIZE - 1 + 2 * reach);
#pragma unroll
    for (int a = 0; a < 2; a++)
      patch.origin[a] = rintf (centre.at[a]);
    const float x = patch.origin[0] - centre.at[0],
                y = patch.origin[1] - centre.at[1];
#pragma unroll
    for (int a = 0; a < 2; a++) {
      auto bend = [&] (int b, int c) {
        return .5f * unit *
            (solver.m[c][0] * changes[a][b][0] +
                solver.m[c][1] * changes[a][b][1]);
      };
      float *t = patch.terms[a];
      t[0] = .5f;
      t[1] = unit * slopes.m[a][0];
      t[2] = unit * slopes.m[a][1];
      t[3] = bend (0, 0);
      t[4] = bend (0, 1) + bend (1, 0);
      t[5] = bend (1, 1);
      t[0] = patch.at (a, x, y);
      t[1] += 2 * t[3] * x + t[4] * y;
      t[2] += 2 * t[5] * y + t[4] * x;
      is_fit &= warp.filter != CTS_FILTER_AREA ||
          fabsf (ramp_of (centre, a) - params.tiling.ramp) < MOST_RAMP_MISS;
    }
  }

  /* Looks at @n by @n places, and returns whether the terms hold at them all.
   * Gives the @trends of their misses: by axis, along each axis. */
  __device__ __forceinline__ bool check_terms (int n, float (&trends)[2][2])
  {
    bool holds = true;
#pragma unroll 1
    for (int i = 0; i < n * n && is_fit; i++) {
      const float place[2] = { HALF * (2.f * (i % n) / (n - 1) - 1),
        HALF * (2.f * (i / n) / (n - 1) - 1) };
      const CtsFootprint own = footprint_at (place[0], place[1]);
#pragma unroll
      for (int a = 0; a < 2; a++) {
        const float *j = centre.jacobian[a];
        const float fitted = patch.at (
            a, own.at[0] - patch.origin[0], own.at[1] - patch.origin[1]);
        const float miss =
            (fitted - .5f) * (TILE_SIZE - 1 + 2 * reach) - place[a];
        holds &= fabsf (miss) < MOST_MISS;
        trends[a][0] += miss * place[0];
        trends[a][1] += miss * place[1];
        bulges[a] = fmaxf (bulges[a],
            fabsf (
                own.at[a] - centre.at[a] - j[0] * place[0] - j[1] * place[1]));
      }
    }
    return holds;
  }

  /* What terms at the centre miss is mostly cubic. A slope of three quarters of
   * that at the tile's sides leaves the least of it. @trends are from 3 by 3
   * places. */
  __device__ __forceinline__ void balance_terms (const float (&trends)[2][2])
  {
    constexpr float SLOPE = .75f / (6 * HALF * HALF);
#pragma unroll
    for (int k = 0; k < 6; k++) {
      const float x = patch.terms[0][k] - (k ? 0 : .5f),
                  y = patch.terms[1][k] - (k ? 0 : .5f);
#pragma unroll
      for (int a = 0; a < 2; a++)
        patch.terms[a][k] -= SLOPE * (trends[a][0] * x + trends[a][1] * y);
    }
  }

  /* A map file may differ at any sample. */
  __device__ __forceinline__ void refine_terms ()
  {
    const bool is_table = warp.camera.sensor == CTS_SENSOR_TABLE;
    float trends[2][2] = {};
#pragma unroll 1
    for (int turn = 0;
         !check_terms (is_table ? TILE_SIZE + 1 : 3 + 2 * turn, trends) &&
         is_fit;
         turn++) {
      is_fit = turn == 0 && !is_table;
      balance_terms (trends);
    }
  }

  /* Finds the face beyond the seam that crosses the tile, if any does. Returns
   * false if there are two, or a kernel reaches too far beyond the guard bands.
   */
  __device__ __forceinline__ bool cross_seams (const float extents[2])
  {
    /* Of the way to a kernel's corners. The rest weighs next to nothing. */
    constexpr float GUARDED_SHARE = .8f;
    const CtsCube &cube = warp.camera.cube;
    const CtsFace own =
        cts_face_in_cell (&cube, &plane, cts_cube_item (cube.cells, face));
    float beyond[2];
    int n_seams = 0;
    bool is_guarded = true;

#pragma unroll
    for (int a = 0; a < 2; a++) {
      const float at = centre.at[a],
                  size = fabsf (centre.jacobian[a][0]) +
          fabsf (centre.jacobian[a][1]);
      /* An edge lies within half a sample of the first or the last. */
      const float far = (HALF - .5f) * size + bulges[a] + 1;
      const bool is_before = at - far < own.first[a];
      const bool is_after = at + far > own.last[a] + 1;
      n_seams += is_before + is_after;
      beyond[a] = is_before
          ? own.first[a] - 1
          : (is_after ? own.last[a] + 2
                      : .5f * (own.first[a] + own.last[a] + 1));
      if (!cts_face_holds (&own, a, at - extents[a] - 1, at + extents[a] + 1)) {
        patch.taps = Patch::GUARDED;
        is_guarded &= GUARDED_SHARE * reach * size <= margin;
      }
    }
    if (n_seams > 0)
      other_face = cts_cube_item (cube.faces,
          cts_face_land (&warp, &plane, own.cell, &beyond[0], &beyond[1]));
    return n_seams < 2 && is_guarded;
  }

  /* Covers the samples that weigh anything with rows that slide along the
   * steeper of their region's sides, if that takes fewer. Returns the tile's
   * kind. */
  __device__ __forceinline__ Patch::Kind cover ()
  {
    const float (*j)[2] = centre.jacobian;
    const float far = HALF - .5f +
        (warp.filter == CTS_FILTER_AREA ? .5f + .5f * params.tiling.ramp
                                        : .94f * reach);
    auto extent = [&] (float x, float y) {
      return far *
          (fabsf (x * j[0][0] + y * j[1][0]) +
              fabsf (x * j[0][1] + y * j[1][1])) +
          far * far / (HALF * HALF) *
          (fabsf (x) * bulges[0] + fabsf (y) * bulges[1]);
    };
    const float extents[2] = { extent (1, 0), extent (0, 1) };
    const float steep = fabsf (j[1][0]) > fabsf (j[1][1]) ? j[0][0] / j[1][0]
                                                          : j[0][1] / j[1][1];
    const float sheared = extent (1, -steep) + .5f * fabsf (steep);
    const float slope = sheared < extents[0] ? steep : 0,
                half = fminf (sheared, extents[0]);
    const float x = centre.at[0] - patch.origin[0],
                y = centre.at[1] - patch.origin[1];

    patch.top = floorf (y - extents[1] + 1.5f);
    patch.shear = 2 * slope;
    patch.left = x + slope * (patch.top - y) - half + 1.5f;
    patch.width = ceilf (half);
    const int sharers = params.tiling.long_rounds < INFINITY ? SHARERS : 1;
    const float rounds = ceilf (patch.width *
        ceilf (.5f * (y + extents[1] - patch.top + .5f)) / WARP_SIZE);
    if (!(rounds <= MOST_ROUNDS * sharers) ||
        (cts_warp_has_seams (&warp) && !cross_seams (extents)))
      return Patch::UNFIT;

    patch.rounds = (uint16_t) rounds;
    /* No tap that is read may be a cropped pixel, however little it weighs. */
    const float last_row = ceilf (rounds * WARP_SIZE / patch.width) - 1,
                slide = patch.shear * last_row;
    const float lo[2] = { patch.left + fminf (slide, 0) - 2, patch.top - 1 },
                hi[2] = { patch.left + fmaxf (slide, 0) + 2 * patch.width,
                  patch.top + 2 * last_row + 1 };
    bool is_outside = false;
#pragma unroll
    for (int a = 0; a < 2; a++) {
      const bool is_border = warp.address[a] == CTS_ADDRESS_BORDER;
      const float inward = fminf (centre.at[a], plane.size[a] - centre.at[a]);
      if ((patch.origin[a] + lo[a] < 0 ||
              patch.origin[a] + hi[a] > plane.size[a]) &&
          !params.textures_clamp[a] && patch.taps != Patch::BORDERED)
        patch.taps = is_border
            ? Patch::BORDERED
            : (cts_warp_has_seams (&warp) ? Patch::GUARDED : Patch::FOLDED);
      is_outside |= (is_border || warp.address[a] == CTS_ADDRESS_AUTO) &&
          -inward > extents[a] + 1;
    }
    return is_outside ? Patch::BORDER : (is_whole ? Patch::WHOLE : Patch::EDGE);
  }

public:
  int other_face = NO_FACE; /* which has a share in the tile */

  /* Of the samples in the tile's corners and its middle. */
  __device__ __forceinline__ float count_most_taps () const
  {
    float most = 0;
#pragma unroll 1
    for (int k = 0; k < 5; k++) {
      const float far = k < 4 ? HALF - .5f : 0;
      const CtsPosition pos = locate (k % 2 ? far : -far, k / 2 ? far : -far);
      const CtsFootprint footprint = cts_footprint_of (&pos, &grid, &plane);
      CtsStretch stretch;
      if (pos.exists && cts_footprint_stretch (&footprint, &stretch))
        most = fmaxf (most, cts_stretch_count_taps (&stretch, warp.radius));
    }
    return most;
  }

  /* For a tile of pass @p: what holds at all its corners that the map has. */
  __device__ __forceinline__ Verdict judge_probes (int p) const
  {
    Verdict all = { true, true };
    bool exists = false;
#pragma unroll 1
    for (int k = 0; k < 4 && params.n_levels && all.serves; k++) {
      const CtsPosition pos =
          locate (k % 2 ? HALF : -HALF, k / 2 ? HALF : -HALF);
      const Verdict own = pos.exists ? Verdict::at (params, p, pos) : all;
      all = { own.serves, all.beats_splatting && own.beats_splatting };
      exists |= pos.exists;
    }
    return exists ? all : Verdict{};
  }

  /* On @face, or with NO_FACE on that of the tile's centre. */
  __device__ __forceinline__ Fitter (
      const GuardedParams &params, int p, int s, int face, Patch &patch)
      : params (params), grid (params.passes[p].grid), plane (params.planes[s]),
        margin (params.guards[s].margin), patch (patch), face (face)
  {
  }

  /* Whether all the tile's corners are beyond one side of a mask, or of a
   * homography's picture in every source. */
  __device__ __forceinline__ bool is_hidden (
      const int counts[CTS_N_SOURCES]) const
  {
    uint32_t sides = warp.masked || cts_warp_is_plain (&warp) ? 0xf : 0;
#pragma unroll 1
    for (int k = 0; k < 4 && sides; k++) {
      const float2 at = place (k % 2 ? HALF : -HALF, k / 2 ? HALF : -HALF);
      if (warp.masked)
        sides &= find_mask_sides_passed (warp, at);
#pragma unroll 1
      for (int s = 0; s < CTS_N_SOURCES && !warp.masked; s++)
        if (counts[s])
          sides &= find_hiding_sides (warp, project_generally (warp, false, at),
              grid, params.planes[s]);
    }
    return sides;
  }

  __device__ __forceinline__ Patch::Kind run ()
  {
    find_centre ();
    if (is_fit) {
      fit_terms ();
      refine_terms ();
    }
    return is_fit ? cover () : Patch::UNFIT;
  }
};

} // namespace
