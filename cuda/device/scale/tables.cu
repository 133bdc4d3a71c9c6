/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Places a step's weight tables, and builds them in a launch of their own. That
 * happens on the GPU, so that a map that changes at every frame costs the host
 * no arithmetic.
 *
 * The kernel before reads other tables, so this one waits for it only at
 * its end: whoever waits for this has then waited for both. */
#include "device/scale/build-weights.cuh"

namespace
{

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
  take (tables->counters, CTS_MAX_COUNTERS);
  /* After its counts; and as long again for the cells that are probed. */
  take (tables->queue, 3 + tables->queue_length * (1 + (tables->n_levels > 0)));
  take (tables->patches, tables->patch_bytes);
  for_each_axis (step, tables, [&] (const CtsAxis &axis, CtsTable &table) {
    const CtsBanding &banding = table.banding;
    if (!banding.outputs)
      return;
    const gsize groups = cts_div_up (axis.n_out, banding.outputs);
    take (table.rows, axis.n_out);
    take (table.bands, groups);
    take (table.fragments, groups * banding.band_fragments * WARP_SIZE);
  });
  return bytes;
}

cudaError_t
cts_tables_launch (const CtsLaunch *launch)
{
  BandBuilder<CTS_MAX_AXES> builder = {};
  builder.init (launch);
  return launch_kernel (
      build_bands, builder.n_bands, dim3 (WARP_SIZE, WARPS), launch, builder);
}
