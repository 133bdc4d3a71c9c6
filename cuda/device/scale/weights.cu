/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Places a step's weight tables, and builds them in a launch of their own. That
 * happens on the GPU, so that a map that changes at every frame costs the host
 * no arithmetic.
 *
 * The kernel before reads other tables, so these kernels wait for it only at
 * their end: whoever waits for them has then waited for both. */
#include "device/banded/build-weights.cuh"
#include "device/scale/groups.cuh"

namespace
{

struct Params {
  struct {
    CtsAxis axis;
    CtsTable table;
  } jobs[CTS_MAX_AXES];
};

/* For a whole warp. A lane writes output @o's weights. */
__device__ __forceinline__ void
write_group (const CtsAxis &axis, const CtsTable &table, int o)
{
  const CtsBanding &banding = table.banding;
  const int n_groups = cts_div_up (axis.n_out, GROUP),
            unit = max (banding.texel_samples, 1);
  const uint32_t lanes = ((1 << GROUP) - 1) << threadIdx.x / GROUP * GROUP;
  CtsTaps taps = cts_axis_taps (&axis, o);
  const int2 band = find_band (axis, banding, taps.row, [&] (int lo, int hi) {
    for (int d = 1; d < GROUP; d *= 2) {
      lo = min (lo, __shfl_xor_sync (lanes, lo, d));
      hi = max (hi, __shfl_xor_sync (lanes, hi, d));
    }
    return int2{ lo, hi };
  });
  if (o / GROUP >= n_groups)
    return;

  auto slot = [&] (int sample) -> float & {
    return table.weights[GROUP *
            (size_t) group_index (banding, n_groups, o / GROUP, sample) +
        o % GROUP];
  };
  auto tap = [&] (int i) -> float & {
    return slot (place_in_band (axis, banding, taps.row, band.x * unit, i));
  };
  for (int i = 0; i < banding.band_samples; i++)
    slot (i) = 0;
  const int count = taps.row.count, margin = cts_taps_margin (&axis, &taps);
  double inside = 0, border = 0;
  for (int i = -margin; i < count + margin; i++) {
    const float weight = cts_taps_weight (&axis, &taps, i);
    if (i >= 0 && i < count)
      inside += tap (i) = weight;
    else
      border += weight;
  }
  const float scale =
      cts_row_normalize (&taps.row, (float) inside, (float) border);
  for (int i = 0; i < count; i++)
    tap (i) = tap (i) * scale * banding.gain;
  if (o < axis.n_out)
    table.rows[o] = taps.row;
  if (o % GROUP == 0)
    table.bands[o / GROUP] = { band.x, cts_div_up (band.y, unit) };
}

__global__ void
build_groups (const __grid_constant__ Params params)
{
  const auto &job = params.jobs[blockIdx.y];
  admit_next_kernel ();
  write_group (job.axis, job.table, blockIdx.x * WARP_SIZE + threadIdx.x);
  await_previous_kernel ();
}

__global__ void
build_bands (const __grid_constant__ BandBuilder<CTS_MAX_AXES> builder)
{
  admit_next_kernel ();
  builder.run<false> (blockIdx.x);
  await_previous_kernel ();
}

} // namespace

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
  take (tables->arrivals, CTS_MAX_SPLIT_TILES);
  take (tables->shares,
      (gsize) tables->splits * tables->split_tiles * CTS_SHARE_FLOATS);
  take (tables->queue, tables->queue_length);
  take (tables->patches, tables->patch_bytes);
  for_each_axis (step, tables, [&] (const CtsAxis &axis, CtsTable &table) {
    const CtsBanding &banding = table.banding;
    if (!banding.outputs)
      return;
    const gsize groups = cts_div_up (axis.n_out, banding.outputs);
    take (table.rows, axis.n_out);
    take (table.bands, groups);
    take (table.fragments, groups * banding.band_fragments * WARP_SIZE);
    take (table.weights,
        banding.parts ? 0 : groups * banding.band_samples * GROUP);
  });
  return bytes;
}

cudaError_t
cts_tables_launch (const CtsLaunch *launch)
{
  const CtsTable (*first)[2] = launch->prepared->tables.axes[0];
  if (first[CTS_SOURCE_MAIN]->banding.parts) {
    BandBuilder<CTS_MAX_AXES> builder = {};
    builder.init (launch);
    return launch_kernel (
        build_bands, builder.n_bands, dim3 (WARP_SIZE, WARPS), launch, builder);
  }

  Params params = {};
  dim3 grid (0, 0);
  for_each_axis (launch->step, &launch->prepared->tables,
      [&] (const CtsAxis &axis, const CtsTable &table) {
        params.jobs[grid.y++] = { axis, table };
        grid.x = MAX (grid.x, (unsigned) cts_div_up (axis.n_out, WARP_SIZE));
      });
  return launch_kernel (build_groups, grid, WARP_SIZE, launch, params);
}
