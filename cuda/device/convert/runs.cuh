/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the convert kernel does to a lane's run of samples, apart from their
 * neighbours. */
#pragma once

#include "device/convert/params.cuh"

namespace
{

template <int N>
__device__ __forceinline__ void
draw_bars (const Tiles &params, int p, int x, int y, float (&values)[N][4])
{
  const CtsConvertAxis *axes = params.convert.axes;
  const int lo =
      cts_range_holds (axes[1].shown[p], y) ? axes[0].shown[p].lo - x : N;
  const int hi = axes[0].shown[p].hi - x;
  if (lo > 0 || hi < N)
#pragma unroll
    for (int k = 0; k < 4 * N; k++)
      if (k / 4 < lo || k / 4 >= hi)
        values[k / 4][k % 4] = params.border[k % 4];
}

template <int N>
__device__ __forceinline__ void
mix_border (const CtsIo &io, int x, int y, float (&pixels)[N][4])
{
  if (x < 0 || x >= io.writers[0].width)
    return;
  const uint2 *row = (const uint2 *) (io.coverage +
      (size_t) y * io.coverage_stride_bytes + 2 * x);
  constexpr uint32_t WHOLE_PAIR =
      (CTS_WIDENED_ZERO + CTS_WIDENED_ONE) * 0x10001u;
#pragma unroll
  for (int q = 0; q < N / 4; q++) {
    const uint2 codes = row[q];
    if ((codes.x ^ WHOLE_PAIR) | (codes.y ^ WHOLE_PAIR))
#pragma unroll
      for (int i = 0; i < 4; i++)
        cts_pixel_rejoin (&io.color,
            cts_coverage_decode ((&codes.x)[i / 2] >> i % 2 * 16 & 0xffff),
            pixels[4 * q + i]);
  }
}

/* Takes components FIRST to before END from the input's codes to the output's,
 * from 0 to 1. */
template <int FIRST, int END, int N>
__device__ __forceinline__ void
convert_pixels (const CtsColor &color, bool mixes, float (&pixels)[N][4])
{
  auto with = [&] (bool mixes) {
#pragma unroll
    for (int i = 0; i < N; i++) {
      float *pixel = pixels[i];
      float codes[4] = { pixel[0], pixel[1], pixel[2], pixel[3] };
#pragma unroll
      for (int c = FIRST; c < END; c++)
        pixel[c] = cts_pixel_convert (&color, mixes, c, codes);
    }
  };
  if (mixes)
    with (true);
  else
    with (false);
}

/* Luma is whole codes already. */
template <int N>
__device__ __forceinline__ void
preround (const CtsColor &color, float (&pixels)[N][4])
{
  if (color.preround != 0)
#pragma unroll
    for (int i = 0; i < N; i++) {
      float *pixel = pixels[i];
      const float luma = pixel[0];
      cts_pixel_preround (&color, pixel);
      pixel[0] = luma;
    }
}

/* Whole words of YUY2 and its kin, whose passes would write single bytes. */
template <int N>
__device__ __forceinline__ bool
write_packed_422 (const CtsIo &io, int x, int y, const uint32_t (&luma)[N][4],
    const uint32_t (&chroma)[N / 2][4])
{
  const CtsTarget &target = io.writers[0].targets[0];
  guint8 *to = target.data - target.store.offset_bytes +
      (size_t) y * target.stride_bytes + 2 * x;
  if (x + N > io.writers[0].width || (guintptr) to % (2 * N))
    return false;
  const CtsTarget *others = io.writers[1].targets;
  uint32_t words[4];
#pragma unroll
  for (int i = 0; i < N / 2; i++)
    words[i] =
        (__byte_perm (luma[2 * i][0], luma[2 * i + 1][0], 0x1410) & 0xff00ff)
            << 8 * target.store.offset_bytes |
        (chroma[i][1] & 0xff) << 8 * others[0].store.offset_bytes |
        (chroma[i][2] & 0xff) << 8 * others[1].store.offset_bytes;
  write_aligned<4, N / 2> (to, words);
  return true;
}

} // namespace
