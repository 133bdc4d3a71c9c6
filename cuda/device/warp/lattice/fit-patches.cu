/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Decides which tiles of a warp the lattice makes, and fits their patches. That
 * is done once for each plan. */
#include "device/warp/params.cuh"
#include "plan/filter/footprint.h"

namespace
{

constexpr int WARPS = 4;

/* A source's samples for each output sample. */
struct Reduction {
  float along[2]; /* the output's axes */
  float least, most; /* in any direction */

  __host__ __device__ __forceinline__ explicit Reduction (
      const CtsFootprint &footprint)
  {
    const float (*j)[2] = footprint.jacobian;
    for (int a = 0; a < 2; a++)
      along[a] = cts_sqrt (j[0][a] * j[0][a] + j[1][a] * j[1][a]);
    most = cts_jacobian_most (j);
    least = cts_jacobian_least (j);
  }

  /* With this many, and the least reductions below, a step from black to white
   * comes out within 4.5 of 255 of the filter's own. */
  __host__ __device__ __forceinline__ float points (int a) const
  {
    return ceilf (1.3f * along[a] + 1.1f);
  }

  /* A kernel that is hardly stretched shows the input's own grid, which the
   * lattice does not; one with corners does so for longer. Near a pole, a few
   * tiles with far more points than samples would hold up the frame. */
  __host__ __device__ __forceinline__ bool suits (CtsFilter filter) const
  {
    const bool has_corners =
        filter == CTS_FILTER_LINEAR || filter == CTS_FILTER_AREA;
    return least >= (has_corners ? 2.3f : 1.35f) && points (0) <= MOST_POINTS &&
        points (1) <= MOST_POINTS &&
        points (0) * points (1) <= fmaxf (400, 5 * least * most);
  }
};

__device__ __forceinline__ bool
all (bool condition)
{
  return __all_sync (~0u, condition);
}

__device__ __forceinline__ float
greatest (float value)
{
#pragma unroll
  for (int d = 1; d < WARP_SIZE; d *= 2)
    value = fmaxf (value, __shfl_xor_sync (~0u, value, d));
  return value;
}

/* A warp fits one patch. Its first 16 lanes give the nodes, and the rest check
 * between them. */
class Fitter
{
  static constexpr int CENTRE = 16 + 4; /* its lane */

  const WarpParams &params;
  const CtsWarp &warp = params.warp;
  const WarpPass &pass;
  Patch &patch;
  const int lane = threadIdx.x;
  float t[2];
  CtsPosition pos;

  __device__ __forceinline__ void locate (int column, int row)
  {
    const int size[2] = { 1 << params.tiling.shift, TILE_ROWS };
    const float here[2] = {};
    float at[2];
#pragma unroll
    for (int a = 0; a < 2; a++) {
      const int node = lane >> 2 * a & 3,
                check = min ((lane - 16) / (a ? 3 : 1), a ? 2 : 8) % 3;
      t[a] = lane < 16 ? .5f * (node - 2 + node / 2) : .8f * (check - 1);
      at[a] = pass.grid.origin[a] +
          pass.grid.step[a] *
              ((a ? row : column) * size[a] + .5f * (size[a] - 1) +
                  t[a] * Patch::half (size[a]));
    }
    pos = cts_warp_project (&warp, false, false, at[0], at[1], here);
    if (warp.sphere) {
      const float turn = 2 * warp.half_size[0];
      pos.at[0] -=
          turn * rintf ((pos.at[0] - __shfl_sync (~0u, pos.at[0], 0)) / turn);
    }
  }

  /* Returns how far the patch is from this lane's position, in pixels. */
  __device__ __forceinline__ float fit_rows ()
  {
#pragma unroll
    for (int a = 0; a < 2; a++) {
      auto node = [&] (int i) {
        return __shfl_sync (~0u, pos.at[a], lane % 4 * 4 + i);
      };
      const Cubic row = Cubic::through (node (0), node (1), node (2), node (3));
      if (lane < 4)
        patch.rows[lane][a] = row;
    }
    __syncwarp ();
    return fabsf (patch.column (0, t[0]).at (t[1]) - pos.at[0]) +
        fabsf (patch.column (1, t[0]).at (t[1]) - pos.at[1]);
  }

  /* The lattice's points only clamp, so a repeat is moved onto the picture. */
  __device__ __forceinline__ Patch::Kind address (int a)
  {
    const CtsAddress mode = warp.address[a];
    const float half = warp.half_size[a];
    const bool repeats = mode == CTS_ADDRESS_WRAP || mode == CTS_ADDRESS_MIRROR;
    const float repeat =
        repeats ? rintf (__shfl_sync (~0u, pos.at[a], CENTRE) / (2 * half)) : 0;
    const bool reflects = mode == CTS_ADDRESS_MIRROR && (int) repeat % 2;
    /* Between the lanes, the map may bulge by about a sample. */
    const float bulge =
        fabsf (pos.jacobian[a][0]) + fabsf (pos.jacobian[a][1]) + 3;

    if (lane < CTS_N_SOURCES) {
      const CtsSourceGrid &plane = params.planes[lane];
      const float sign = reflects ? -1 : 1;
      patch.sources[lane].scale[a] = sign * plane.scale[a];
      patch.sources[lane].offset[a] = sign *
          (plane.offset[a] - plane.scale[a] * 2 * half * (repeat + reflects));
    }
    if (mode == CTS_ADDRESS_CLAMP ||
        all (fabsf (pos.at[a] - 2 * half * repeat) + bulge < half))
      return Patch::WHOLE;
    if (!repeats &&
        (all (pos.at[a] - bulge > half) || all (pos.at[a] + bulge < -half)))
      return Patch::BORDER;
    return mode == CTS_ADDRESS_AUTO ? Patch::EDGE : Patch::UNFIT;
  }

  __device__ __forceinline__ Reduction reduction_of (int s) const
  {
    return Reduction (cts_footprint_of (&pos, &pass.grid, &params.planes[s]));
  }

public:
  __device__ __forceinline__ Fitter (
      const WarpParams &params, int p, Patch &patch)
      : params (params), pass (params.passes[p]), patch (patch)
  {
  }

  __device__ __forceinline__ Patch::Kind run (int column, int row)
  {
    locate (column, row);
    const float miss = fit_rows ();
    if (!all (pos.exists && pos.other_lens == 0 &&
            miss < .008f * reduction_of (CTS_SOURCE_MAIN).least))
      return Patch::UNFIT;

    const Patch::Kind across = address (0), down = address (1);
    if (across == Patch::BORDER || down == Patch::BORDER)
      return Patch::BORDER;
#pragma unroll
    for (int s = 0; s < CTS_N_SOURCES; s++) {
      const Reduction reduction = reduction_of (s);
      if (!all (!pass.counts[s] || reduction.suits (warp.filter)))
        return Patch::UNFIT;
#pragma unroll
      for (int a = 0; a < 2; a++) {
        const float points = greatest (reduction.points (a));
        if (lane == CENTRE) {
          patch.sources[s].points[a] = (int) points;
          patch.sources[s].reduction[a] = reduction.along[a];
        }
      }
    }
    const Patch::Kind worse = across < down ? across : down;
    return all (pos.coverage == 1) || worse == Patch::UNFIT ? worse
                                                            : Patch::EDGE;
  }
};

/* The kernel before reads other patches, so this waits for it only at the end.
 */
__global__ void
fit_kernel (const __grid_constant__ WarpParams params)
{
  __shared__ Patch patches[WARPS];
  Patch &patch = patches[threadIdx.y];
  const LaunchGrid &grid = params.tiling.grid;
  const int p = blockIdx.z, column = blockIdx.x * WARPS + threadIdx.y,
            row = blockIdx.y;

  admit_next_kernel ();
  if (column < grid.columns[p] && row < grid.rows[p]) {
    const Patch::Kind kind = Fitter (params, p, patch).run (column, row);
    if (threadIdx.x == 0)
      patch.kind = kind;
    __syncwarp ();
    if (threadIdx.x < sizeof patch / sizeof (uint4))
      ((uint4 *) &params.tiling.patch (p, column, row))[threadIdx.x] =
          ((uint4 *) &patch)[threadIdx.x];
  }
  if (blockIdx.x + blockIdx.y + blockIdx.z == 0)
    await_previous_kernel ();
}

} // namespace

cudaError_t
launch_patch_fitting (const CtsLaunch *launch)
{
  const WarpParams params = WarpParams::of (launch);
  const LaunchGrid &tiles = params.tiling.grid;
  return launch_kernel (fit_kernel,
      dim3 (cts_div_up (tiles.columns[0], WARPS), tiles.rows[0],
          launch->step->n_passes),
      dim3 (WARP_SIZE, WARPS), launch, params);
}

/* Whether the lattice would make a tile at any place where taps would otherwise
 * be weighed one by one. */
bool
cts_lattice_suits (
    const CtsKernel *, const CtsStep *step, const CtsCapabilities *)
{
  bool suits = false;
  if (step->kind == CTS_STEP_WARP)
    probe_footprints (
        step, [&] (const CtsFootprint &footprint, const CtsStretch &stretch) {
          suits |= Reduction (footprint).suits (step->filter) &&
              (step->filter == CTS_FILTER_AREA ||
                  !cts_stretch_is_upright (&stretch));
        });
  return suits;
}
