/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Places a step's weight tables, and builds them in a launch of their own. That
 * happens on the GPU, so that a map that changes at every frame costs the host
 * no arithmetic.
 *
 * The kernel before reads other tables, so these kernels wait for it only at
 * their end: whoever waits for them has then waited for both. */
#include "device/banded/build-weights.cuh"

namespace
{

struct Params {
  struct {
    CtsAxis axis;
    CtsRow *rows;
    float *weights;
  } jobs[CTS_MAX_AXES];
};

/* A thread makes one output's row. */
__global__ void
build_rows (const __grid_constant__ Params params)
{
  const auto job = params.jobs[blockIdx.y];
  const int o = blockIdx.x * WARP_SIZE + threadIdx.x;
  admit_next_kernel ();
  if (o < job.axis.n_out)
    job.rows[o] = cts_axis_row (&job.axis, o, job.weights + o, job.axis.n_out);
  await_previous_kernel ();
}

__global__ void
build_bands (const __grid_constant__ BandBuilder builder)
{
  admit_next_kernel ();
  builder.run<false> (blockIdx.x);
  await_previous_kernel ();
}

} // namespace

cudaError_t
cts_kernels_load (int *built_for)
{
  cudaFuncAttributes attributes = {};
  cudaError_t status = cudaFuncGetAttributes (&attributes, build_rows);
  *built_for = attributes.ptxVersion;
  return status;
}

gsize
cts_tables_place (CtsTables *tables, const CtsStep *step, guint8 *base)
{
  gsize bytes = 0;
  auto take = [&] (auto *&pointer, gsize n) {
    pointer = (decltype (+pointer)) ((guintptr) base + bytes);
    bytes += (n * sizeof *pointer + 127) / 128 * 128;
  };
  /* First, so that every step finds the counters where the last one left them.
   */
  take (tables->tickets, 1);
  take (tables->arrivals, CTS_MAX_SPLIT_TILES);
  take (tables->shares,
      (gsize) tables->splits * tables->split_tiles * CTS_SHARE_FLOATS);
  take (tables->queue, tables->queue_length);
  take (tables->patches, tables->patch_bytes);
  for_each_axis (step, tables, [&] (const CtsAxis &axis, CtsTable &table) {
    take (table.rows, axis.n_out);
    if (!table.banding.outputs) {
      take (table.weights, (gsize) axis.n_out * axis.max_taps);
    } else {
      gsize groups = cts_div_up (axis.n_out, table.banding.outputs);
      take (table.bands, groups);
      take (table.fragments, groups * table.banding.band_fragments * WARP_SIZE);
    }
  });
  return bytes;
}

cudaError_t
cts_tables_launch (const CtsLaunch *launch)
{
  const CtsTable (*first)[2] = launch->prepared->tables.axes[0];
  if (first[CTS_SOURCE_MAIN]->bands) {
    BandBuilder builder = {};
    builder.init (launch);
    return launch_kernel (
        build_bands, builder.n_bands, dim3 (WARP_SIZE, WARPS), launch, builder);
  }

  Params params = {};
  dim3 grid (0, 0);
  for_each_axis (launch->step, &launch->prepared->tables,
      [&] (const CtsAxis &axis, const CtsTable &table) {
        params.jobs[grid.y++] = { axis, table.rows, table.weights };
        grid.x = MAX (grid.x, (unsigned) cts_div_up (axis.n_out, WARP_SIZE));
      });
  return launch_kernel (build_rows, grid, WARP_SIZE, launch, params);
}
