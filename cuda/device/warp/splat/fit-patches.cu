/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Decides which tiles of a warp are splatted, and fits their patches. That is
 * done once for each plan. */
#include "device/warp/filter/tile.cuh"
#include "device/warp/pyramid/probing.cuh"

namespace
{

constexpr int THREADS = 64;
constexpr float LEAST_REDUCTION = 1.05f, LEAST_FOR_AREA = 2;
/* In output samples. Either moves a step from black to white by under 3 of 255.
 */
constexpr float MOST_MISS = .012f, MOST_RAMP_MISS = .065f;
constexpr int MOST_ROUNDS = 160; /* more would hold up the frame */

__host__ __device__ __forceinline__ bool
reduces (CtsFilter filter, const CtsFootprint &footprint, float margin = 1)
{
  return cts_jacobian_least (footprint.jacobian) >=
      margin * (filter == CTS_FILTER_AREA ? LEAST_FOR_AREA : LEAST_REDUCTION);
}

struct Matrix {
  float m[2][2];

  static __host__ __device__ __forceinline__ Matrix inverse_of (
      const float (&j)[2][2])
  {
    const float unit = cts_reciprocal (j[0][0] * j[1][1] - j[0][1] * j[1][0]);
    return { { { j[1][1] * unit, -j[0][1] * unit },
        { -j[1][0] * unit, j[0][0] * unit } } };
  }

  __host__ __device__ __forceinline__ float length (int row) const
  {
    return cts_sqrt (m[row][0] * m[row][0] + m[row][1] * m[row][1]);
  }
};

/* A thread fits one patch. Places in the tile are counted from its centre. */
class Fitter
{
  static constexpr float HALF = TILE_SIZE / 2;

  const WarpParams &params;
  const CtsWarp &warp = params.warp;
  const CtsGrid &grid;
  const CtsSourceGrid &plane;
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
    CtsPosition pos = locate (x, y);
    const float turn = 2 * warp.half_size[0];
    if (warp.sphere)
      pos.at[0] -= turn * rintf ((pos.at[0] - first[0]) / turn);
    is_fit &= pos.exists && pos.other_lens == 0 && pos.face == face;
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
    face = pos.face;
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
          fabsf (slopes.length (a) - params.tiling.ramp) < MOST_RAMP_MISS;
    }
  }

  /* A map file may differ at any sample. */
  __device__ __forceinline__ void check_terms ()
  {
    const int n = warp.camera.sensor == CTS_SENSOR_TABLE ? TILE_SIZE + 1 : 3;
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
        is_fit &= fabsf ((fitted - .5f) * (TILE_SIZE - 1 + 2 * reach) -
                      place[a]) < MOST_MISS;
        bulges[a] = fmaxf (bulges[a],
            fabsf (
                own.at[a] - centre.at[a] - j[0] * place[0] - j[1] * place[1]));
      }
    }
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
    const float rounds = ceilf (patch.width *
        ceilf (.5f * (y + extents[1] - patch.top + .5f)) / WARP_SIZE);
    if (!(rounds <= MOST_ROUNDS) ||
        cts_face_is_crossed (
            &warp, &plane, centre.at, extents[0] + 1, extents[1] + 1))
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
        patch.taps = is_border ? Patch::BORDERED : Patch::FOLDED;
      is_outside |= (is_border || warp.address[a] == CTS_ADDRESS_AUTO) &&
          -inward > extents[a] + 1;
    }
    return is_outside ? Patch::BORDER : (is_whole ? Patch::WHOLE : Patch::EDGE);
  }

public:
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

  __device__ __forceinline__ Fitter (
      const WarpParams &params, int p, int s, Patch &patch)
      : params (params), grid (params.passes[p].grid), plane (params.planes[s]),
        patch (patch)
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
      check_terms ();
    }
    return is_fit ? cover () : Patch::UNFIT;
  }
};

__device__ __forceinline__ void
fit_tile (const WarpParams &params, int p, uint16_t column, uint16_t row)
{
  static_assert (
      Deferred::WIDTH == TILE_SIZE && 2 * Deferred::HEIGHT == TILE_SIZE);
  Patch *patches = params.tiling.tile (p, column, row);
  const int *counts = params.passes[p].counts;
  Verdict probes = {};

#pragma unroll 1
  for (int i = 0; i < params.tiling.n_sources; i++) {
    Patch patch = {};
    patch.column = column;
    patch.row = row;
    Fitter fitter (params, p, i || !counts[CTS_SOURCE_MAIN], patch);
    probes = i ? probes : fitter.judge_probes (p);
    if (fitter.is_hidden (counts))
      patch.kind = Patch::BORDER;
    else if (!probes.beats_splatting)
      patch.kind = fitter.run ();
    patches[i] = patch;
    if (patch.kind == Patch::UNFIT) {
      /* The first source has the most. */
      const float taps = fitter.count_most_taps () * (i ? 4 : 1);
      const int end = min (params.io.writers[p].height, (row + 1) * TILE_SIZE);
      patches[0].kind = Patch::UNFIT;
      for (int y = row * TILE_SIZE; y < end; y += Deferred::HEIGHT)
        params.queue.add (
            params.warp, p, column * TILE_SIZE, y, taps, probes.serves);
      return;
    }
    if (patch.kind != patches[0].kind)
      patches[0].kind = Patch::EDGE;
  }
}

__global__ void
fit_kernel (const __grid_constant__ WarpParams params)
{
  const LaunchGrid &tiles = params.tiling.grid;
  const int p = blockIdx.y, index = blockIdx.x * THREADS + threadIdx.x;

  admit_next_kernel ();
  if (index < tiles.columns[p] * tiles.rows[p])
    fit_tile (params, p, index % tiles.columns[p], index / tiles.columns[p]);
  params.queue.close ();
}

} // namespace

cudaError_t
launch_patch_fitting (const CtsLaunch *launch)
{
  const WarpParams params = WarpParams::of (launch);
  const LaunchGrid &tiles = params.tiling.grid;
  return launch_kernel (fit_kernel,
      dim3 (cts_div_up (tiles.columns[0] * tiles.rows[0], THREADS),
          launch->step->n_passes),
      THREADS, launch, params);
}

float
find_usual_ramp (const CtsStep *step)
{
  float least = 1 / LEAST_FOR_AREA, most = 0;
  probe_footprints (
      step, [&] (const CtsFootprint &footprint, const CtsFootprint &) {
        for (int a = 0; a < 2 && reduces (step->filter, footprint); a++) {
          const float ramp = Matrix::inverse_of (footprint.jacobian).length (a);
          least = fminf (least, ramp);
          most = fmaxf (most, ramp);
        }
      });
  return fmaxf (.5f * (least + most), least);
}

bool
shrinks_top_most (const CtsStep *step)
{
  float first = 0, last = 0;
  probe_footprints (
      step, [&] (const CtsFootprint &footprint, const CtsFootprint &) {
        last = cts_jacobian_most (footprint.jacobian);
        first = first > 0 ? first : last;
      });
  return first > 1.5f * last;
}

/* Whether it would leave the queue less than the filtering kernel does; or make
 * most of the tiles and weigh most of the taps, since the queue is slower at
 * the rest. The filtering kernel is faster at bytes that are halved or less. */
bool
cts_warp_splat_suits (
    const CtsKernel *, const CtsStep *step, const CtsCapabilities *)
{
  /* For the places between those that are looked at. */
  constexpr float MARGIN = 1.15f;
  /* In input samples for each output: what the queue costs beyond those, and
   * how many repay splatting. */
  constexpr float QUEUED = 4, LEAST = 4.5f;
  constexpr float MOST_AREA = .8f * MOST_ROUNDS; /* likewise */
  float areas[2] = {}; /* by whether they reduce */
  int places[2] = {};
  /* What only the filtering kernel would queue, less what only this would. */
  float spared = 0;

  if (step->kind != CTS_STEP_WARP)
    return false;
  probe_footprints (
      step, [&] (const CtsFootprint &finest, const CtsFootprint &coarsest) {
        const bool fits = reduces (step->filter, coarsest, MARGIN);
        CtsStretch stretch;
        cts_footprint_stretch (&finest, &stretch);
        const float area =
            cts_stretch_count_taps (&stretch, .5f) + !fits * QUEUED;
        const bool is_filtered = warp_filter::cost_of (step->warp, stretch) <=
            warp_filter::MOST_COST;
        areas[fits] += area;
        spared += ((fits && area <= MOST_AREA) - is_filtered) * area;
        places[fits]++;
      });
  if (step->filter == CTS_FILTER_AREA)
    return places[1] > 0;
  if (spared > 0)
    return true;
  return places[1] > places[0] && areas[1] > 2 * areas[0] &&
      (areas[1] > LEAST * places[1] || step->warp.radius > 2 ||
          step->in.format->components[0].bits > 8);
}
