/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Writing a kernel's output straight into a tensor, which spares pack.cu's
 * launch and gives the same numbers. */
#pragma once

#include "device/common/store.cuh"

/* Four @values from element @place on. */
static __device__ __forceinline__ void
write_floats (
    guint8 *data, int element_bytes, uint32_t place, const float *values)
{
  if (element_bytes == 4) {
    *(float4 *) ((float *) data + place) = { values[0], values[1], values[2],
      values[3] };
    return;
  }
  uint32_t halves[4];
#pragma unroll
  for (int i = 0; i < 4; i++)
    halves[i] = cts_float_to_half (values[i]);
  write_aligned<2, 4> (data + 2 * (size_t) place, halves);
}

/* As write_codes() does. The item's width is a multiple of 4. */
template <CtsPassKind KIND, int ROWS>
static __device__ __forceinline__ void
write_item (const CtsIo &io, int x, int y, int row_step,
    const uint32_t (&codes)[ROWS][4][4])
{
  constexpr int FIRST = Written<KIND>::first,
                END = MIN (FIRST + Written<KIND>::count, 3);
  const CtsItemWriter &item = io.item;
  const CtsWriter &writer = io.writers[0];

#pragma unroll
  for (int r = 0; r < ROWS && y + r * row_step < writer.height; r++) {
    const uint32_t pixel = (y + r * row_step) * writer.width + x;
    float values[3][4];
#pragma unroll
    for (int c = FIRST; c < END; c++)
#pragma unroll
      for (int i = 0; i < 4; i++)
        values[c][i] = cts_tensor_normalize (item.channels[c],
            cts_tensor_item_value (codes[r][i][c] - CTS_CODE_BIAS));

    if (KIND == CTS_PASS_FULL && item.is_interleaved) {
      const bool is_bgr = item.channels[2].data < item.channels[0].data;
      float run[12];
#pragma unroll
      for (int k = 0; k < 12; k++)
        run[k] = is_bgr ? values[2 - k % 3][k / 3] : values[k % 3][k / 3];
#pragma unroll
      for (int k = 0; k < 12; k += 4)
        write_floats (is_bgr ? item.channels[2].data : item.channels[0].data,
            item.element_bytes, 3 * pixel + k, run + k);
    } else {
#pragma unroll
      for (int c = FIRST; c < END && item.channels[c].data; c++)
        write_floats (
            item.channels[c].data, item.element_bytes, pixel, values[c]);
    }
  }
}

template <CtsPassKind KIND, int ROWS>
static __device__ __forceinline__ void
write_item (const CtsIo &io, int x, int y, int row_step,
    const uint32_t (&codes)[ROWS][8][4])
{
#pragma unroll
  for (int i = 0; i < 8 && x + i < io.writers[0].width; i += 4) {
    uint32_t quads[ROWS][4][4];
#pragma unroll
    for (int k = 0; k < 16 * ROWS; k++)
      quads[k / 16][k / 4 % 4][k % 4] = codes[k / 16][i + k / 4 % 4][k % 4];
    write_item<KIND> (io, x + i, y, row_step, quads);
  }
}

/* As write_pixels() does, for a row of fewer than four. Only a pass of whole
 * pixels may make an item. */
template <CtsPassKind KIND, int N>
static __device__ __forceinline__ void
write_pixels_or_item (
    const CtsIo &io, int p, int x, int y, float (&pixels)[1][N][4])
{
  const CtsItemWriter &item = io.item;
  const CtsWriter &writer = io.writers[p];
  uint32_t codes[1][N][4];

  if (x >= writer.width || y >= writer.height)
    return;
  round_pixels<KIND, Depth::ANY> (io.color, x, y, 0, pixels, codes);
  if (KIND != CTS_PASS_FULL || !item.element_bytes)
    write_codes<KIND> (writer, x, y, 0, codes);
  else
#pragma unroll
    for (int k = 0; k < 3 * N; k++)
      if (item.channels[k / N].data)
        cts_tensor_store (item.channels[k / N], item.element_bytes,
            (uint32_t) (y * writer.width + x + k % N) *
                (item.is_interleaved ? 3 : 1),
            cts_tensor_item_value (codes[0][k % N][k / N] - CTS_CODE_BIAS));
}
