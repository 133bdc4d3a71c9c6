/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A thread makes 4 bytes of a few pairs of rows, which share their taps. */
#include "device/common/launch.cuh"

namespace
{

constexpr int COLUMNS = 128, PAIRS = 4;

struct Params {
  CtsDeinterlace step;
  CtsFields fields;
  CtsFrame dst;
  int block_rows[CTS_MAX_PLANES]; /* up to the end of each plane */
};

__device__ __forceinline__ void
store (guint8 *row, int at, int row_bytes, uint32_t word)
{
  if (at + 4 <= row_bytes)
    *(uint32_t *) (row + at) = word;
  else
    for (; at < row_bytes; at++, word >>= 8)
      row[at] = (guint8) word;
}

template <int LANE_BYTES, bool ALONE>
__global__ void
__launch_bounds__ (COLUMNS)
    deinterlace_kernel (const __grid_constant__ Params params)
{
  int p = 0;
  while ((int) blockIdx.y >= params.block_rows[p])
    p++;
  const CtsFieldPlane &plane = params.step.planes[p];
  const CtsLanes lanes = { LANE_BYTES,
    LANE_BYTES == 2 ? params.step.lanes.shift : 0,
    LANE_BYTES == 2 ? params.step.lanes.bits : 8 };
  const int parity = params.fields.parity;
  const int at = 4 * (blockIdx.x * COLUMNS + threadIdx.x);
  const int first = PAIRS * (blockIdx.y - (p ? params.block_rows[p - 1] : 0));
  uint32_t rows[CTS_N_FIELDS][PAIRS + CTS_FIELD_TAPS - 1] = {};

  await_previous_kernel ();
  if (at >= plane.row_bytes)
    return;
#pragma unroll
  for (int f = 0; f < CTS_N_FIELDS; f++) {
    const guint8 *column = params.fields.fields[f].data[p] + at;
    const uint32_t stride = (uint32_t) params.fields.fields[f].stride_bytes[p];
#pragma unroll
    for (int t = 0; t < PAIRS + cts_field_count_taps (f) - 1; t++)
      if (!ALONE || f == CTS_SHOWN_FIELD)
        rows[f][t] = *(const uint32_t *) (column +
            (size_t) stride *
                (uint32_t) cts_field_tap_row (&plane, parity, f, first, t));
  }

#pragma unroll
  for (int k = 0; k < PAIRS; k++) {
    const int top = 2 * (first + k);
    CtsFieldWords words;
#pragma unroll
    for (int f = 0; f < CTS_N_FIELDS; f++)
#pragma unroll
      for (int t = 0; t < CTS_FIELD_TAPS; t++)
        words.at[f][t] = rows[f][k + t];
    const uint32_t made = cts_deinterlace_word (&words, 4, lanes, ALONE);
    const uint32_t shown =
        parity ? words.at[CTS_SHOWN_FIELD][2] : words.at[CTS_SHOWN_FIELD][1];
#pragma unroll
    for (int r = 0; r < 2; r++)
      if (top + r < plane.rows)
        store (cts_frame_row (&params.dst, p, top + r), at, plane.row_bytes,
            (r == parity ? shown : made) & params.step.used);
  }
}

cudaError_t
launch_deinterlace (const CtsLaunch *launch)
{
  static void (*const kernels[3][2]) (Params) = {
    { deinterlace_kernel<1, false>, deinterlace_kernel<1, true> },
    { deinterlace_kernel<2, false>, deinterlace_kernel<2, true> },
    { deinterlace_kernel<4, false>, deinterlace_kernel<4, true> },
  };
  const CtsDeinterlace &step = launch->step->deinterlace;
  Params params = { step, *launch->src->fields, *launch->dst };
  dim3 grid (0, 0);

  for (int p = 0; p < step.n_planes; p++) {
    grid.x =
        MAX ((int) grid.x, cts_div_up (step.planes[p].row_bytes, 4 * COLUMNS));
    params.block_rows[p] = grid.y +=
        cts_div_up (step.planes[p].rows, 2 * PAIRS);
  }
  return launch_kernel (kernels[step.lanes.bytes / 2][params.fields.alone != 0],
      grid, COLUMNS, launch, params);
}

} // namespace

bool
cts_deinterlace_prepare (const CtsKernel *kernel, const CtsStep *step,
    const CtsCapabilities *gpu, CtsPrepared *prepared)
{
  prepared->launch = launch_deinterlace;
  return step->kind == CTS_STEP_DEINTERLACE;
}
