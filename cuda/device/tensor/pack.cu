/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Normalises a frame, and writes it as an item of floats. */
#include "device/common/launch.cuh"

namespace
{

constexpr int COLUMNS = 128, ROWS = 4; /* of a block, with a thread a column */

struct Params {
  CtsTensorWriter writer;
  const guint8 *planes[3];
  int stride_bytes[3], item;
};

template <int ELEMENT_BYTES, int CHANNELS>
__global__ void
__launch_bounds__ (COLUMNS) pack_kernel (const __grid_constant__ Params params)
{
  const CtsTensorWriter &writer = params.writer;
  const int x = blockIdx.x * COLUMNS + threadIdx.x, top = blockIdx.y * ROWS;
  float values[ROWS][CHANNELS];

  await_previous_kernel ();
  if (x >= writer.tensor.width)
    return;
#pragma unroll
  for (int r = 0; r < ROWS; r++)
#pragma unroll
    for (int c = 0; c < CHANNELS; c++)
      values[r][c] = cts_tensor_read_item (params.planes[c] +
              (size_t) min (top + r, writer.tensor.height - 1) *
                  params.stride_bytes[c],
          x);
#pragma unroll
  for (int r = 0; r < ROWS; r++)
#pragma unroll
    for (int c = 0; c < CHANNELS; c++)
      if (top + r < writer.tensor.height)
        cts_tensor_store (cts_tensor_channel (&writer, c), ELEMENT_BYTES,
            cts_tensor_place (&writer, params.item, x, top + r), values[r][c]);
}

} // namespace

cudaError_t
cts_pack_launch (const CtsLaunch *launch, const CtsFormat *format, int item)
{
  static void (*const kernels[2][2]) (Params) = {
    { pack_kernel<2, 1>, pack_kernel<2, 3> },
    { pack_kernel<4, 1>, pack_kernel<4, 3> },
  };
  const CtsTensor &tensor = launch->writer->tensor;
  Params params = { *launch->writer };

  params.item = item;
  for (int c = 0; c < tensor.channels; c++) {
    const int plane = format->components[c].plane;
    params.planes[c] = launch->src->data[plane];
    params.stride_bytes[c] = (int) launch->src->stride_bytes[plane];
  }
  return launch_kernel (kernels[tensor.element_bytes / 4][tensor.channels / 3],
      dim3 (
          cts_div_up (tensor.width, COLUMNS), cts_div_up (tensor.height, ROWS)),
      COLUMNS, launch, params);
}
