/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Copies a frame in one launch, which overlaps its neighbours as the driver's
 * copies of each plane would not. */
#include "device/common/launch.cuh"

namespace
{

constexpr int COLUMNS = 128, ROWS = 4;

struct Params {
  CtsFrame src, dst;
  int row_bytes[CTS_MAX_PLANES], rows[CTS_MAX_PLANES];
};

__global__ void
__launch_bounds__ (COLUMNS) copy_kernel (const __grid_constant__ Params params)
{
  const int p = blockIdx.z, top = blockIdx.y * ROWS;
  const int at = (blockIdx.x * COLUMNS + threadIdx.x) * sizeof (uint4);
  const int left = params.row_bytes[p] - at, rows = params.rows[p];
  uint4 words[ROWS];

  await_previous_kernel ();
  if (left <= 0 || top >= rows)
    return;
  if (left < (int) sizeof (uint4)) {
    for (int y = top; y < min (top + ROWS, rows); y++)
      for (int x = at; x < at + left; x++)
        cts_frame_row (&params.dst, p, y)[x] =
            cts_frame_row (&params.src, p, y)[x];
    return;
  }
#pragma unroll
  for (int r = 0; r < ROWS; r++)
    words[r] = *(const uint4 *) (cts_frame_row (
                                     &params.src, p, min (top + r, rows - 1)) +
        at);
#pragma unroll
  for (int r = 0; r < ROWS; r++)
    if (top + r < rows)
      *(uint4 *) (cts_frame_row (&params.dst, p, top + r) + at) = words[r];
}

} // namespace

cudaError_t
cts_copy_launch (const CtsLaunch *launch, const CtsLayout *layout)
{
  Params params = { *launch->src, *launch->dst };
  dim3 grid (0, cts_div_up (cts_layout_rows (layout, 0), ROWS),
      cts_layout_n_planes (layout));

  for (int p = 0; p < (int) grid.z; p++) {
    params.row_bytes[p] = cts_layout_row_bytes (layout, p);
    params.rows[p] = cts_layout_rows (layout, p);
    grid.x = MAX ((int) grid.x,
        cts_div_up (params.row_bytes[p], COLUMNS * sizeof (uint4)));
  }
  return launch_kernel (copy_kernel, grid, COLUMNS, launch, params);
}
