/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Scaling by one hardware fetch for each sample, with the texture unit's 8-bit
 * weights. */
#include "device/common/launch.cuh"
#include "device/common/fetch.cuh"
#include "device/common/store.cuh"

namespace
{

constexpr int LANES = 32, WARPS = 4;
constexpr int QUAD = 4; /* samples in a row, for each thread */

/* Conversions are mostly small, and finish sooner with more threads. */
constexpr __host__ __device__ int
rows_for (bool full)
{
  return full ? 1 : 2;
}

struct Axis {
  float origin, step, lo, hi;
  int cover_lo, cover_hi;

  static Axis from (const CtsAxis &axis)
  {
    return { (float) (axis.lo + axis.origin), (float) axis.step, axis.lo + .5f,
      axis.lo + axis.n_in - .5f, axis.cover_lo, axis.cover_hi };
  }

  __device__ __forceinline__ float position (int o) const
  {
    return cts_clampf (origin + step * o, lo, hi);
  }

  __device__ __forceinline__ bool coverages (int o) const
  {
    return o >= cover_lo && o < cover_hi;
  }
};

struct Source {
  int count;
  Axis axes[2];
};

struct Params {
  CtsIo io;
  LaunchGrid launch_grid;
  Source sources[CTS_MAX_PASSES][CTS_N_SOURCES];
};

template <int FIRST, int COUNT, int ROWS>
__device__ __forceinline__ void
fetch (const CtsReader &reader, const Source &source, int x, int y,
    float (&out)[ROWS][QUAD][4])
{
  const CtsFetcher fetcher = { reader, Words::LINEAR, Planes::ANY };
#pragma unroll
  for (int r = 0; r < ROWS; r++)
#pragma unroll
    for (int i = 0; i < QUAD; i++)
      cts_fetch_linear (&fetcher, FIRST, COUNT, source.axes[0].position (x + i),
          source.axes[1].position (y + r), out[r][i]);
}

template <CtsPassKind KIND>
__device__ __forceinline__ void
run_pass (const Params &params, int pass, int x, int y)
{
  const CtsIo &io = params.io;
  const Source &main = params.sources[pass][CTS_SOURCE_MAIN];
  const Source &chroma = params.sources[pass][CTS_SOURCE_CHROMA];
  constexpr int ROWS = rows_for (KIND == CTS_PASS_FULL);
  float pixels[ROWS][QUAD][4] = {};

  if (KIND == CTS_PASS_FULL && main.count == 3)
    fetch<0, 3> (io.reader, main, x, y, pixels);
  else if (KIND != CTS_PASS_CHROMA)
    fetch<0, 1> (io.reader, main, x, y, pixels);
  if (KIND == CTS_PASS_CHROMA || (KIND == CTS_PASS_FULL && chroma.count))
    fetch<1, 2> (io.reader, chroma, x, y, pixels);

  const Axis *axes = KIND == CTS_PASS_CHROMA ? chroma.axes : main.axes;
  if (KIND == CTS_PASS_FULL)
#pragma unroll
    for (int k = 0; k < ROWS * QUAD; k++)
      cts_pixel_supply (&io.color, pixels[k / QUAD][k % QUAD]);
  if (io.writers[pass].has_border)
#pragma unroll
    for (int k = 0; k < ROWS * QUAD; k++)
      if (!axes[0].coverages (x + k % QUAD) ||
          !axes[1].coverages (y + k / QUAD))
        cts_pixel_set_border (&io.color, pixels[k / QUAD][k % QUAD]);
  write_pixels<KIND, Depth::INTEGER> (
      io.color, io.writers[pass], x, y, 1, pixels);
}

/* A thread makes 4 samples in 1 or 2 rows. Unless JOINT, pass 0 is luma and
 * pass 1 chroma. */
template <bool JOINT>
__global__ void
__launch_bounds__ (LANES *WARPS)
    bilinear (const __grid_constant__ Params params)
{
  int pass, column, row;
  if (!params.launch_grid.locate (blockIdx, &pass, &column, &row))
    return;
  await_previous_kernel ();

  const int x = (column * LANES + threadIdx.x) * QUAD;
  const int y = (row * WARPS + threadIdx.y) * rows_for (JOINT);
  if (JOINT)
    run_pass<CTS_PASS_FULL> (params, pass, x, y);
  else if (pass == 0)
    run_pass<CTS_PASS_LUMA> (params, 0, x, y);
  else
    run_pass<CTS_PASS_CHROMA> (params, 1, x, y);
}

} // namespace

static cudaError_t
launch_bilinear (const CtsLaunch *launch)
{
  Params params = { *launch->io };
  const bool full = cts_step_is_full (launch->step);
  for (int p = 0; p < launch->step->n_passes; p++) {
    const CtsPass &pass = launch->step->passes[p];
    int columns = cts_div_up (pass.width, LANES * QUAD);
    int rows = cts_div_up (pass.height, WARPS * rows_for (full));
    params.launch_grid.add (p, columns, rows);
    for (int s = 0; s < CTS_N_SOURCES; s++) {
      const CtsSource &from = pass.sources[s];
      Source &to = params.sources[p][s];
      if (!from.count)
        continue;
      to = { from.count,
        { Axis::from (from.axes[0]), Axis::from (from.axes[1]) } };
    }
  }
  return launch_kernel (full ? bilinear<true> : bilinear<false>,
      params.launch_grid.grid (), dim3 (LANES, WARPS), launch, params);
}

bool
cts_bilinear_prepare (const CtsKernel *, const CtsStep *step,
    const CtsCapabilities *, CtsPrepared *prepared)
{
  prepared->launch = launch_bilinear;
  prepared->texel_mode = CTS_TEXELS_LINEAR;
  return step->kind == CTS_STEP_FILTER && step->interpolate &&
      !step->color.float_bits;
}
