/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reading any format through its textures: the reads that
 * plan/filter/warp-sample.h describes. @first and @count must be constants. */
#pragma once

#include "device/kernel.h"

struct CtsFetcher {
  const CtsReader &reader;
  /* The reader's own, restated so that a kernel can give constants. */
  CtsTexelMode texel_mode;
  bool gathers;
  /* Promises; false is always safe. */
  bool bytes; /* every field is one; in a 2D texture, unless @triples */
  bool packed; /* the components share a word */
  bool bare; /* a word holds only its component */
  bool triples; /* words are of 3 bytes */

  __device__ __forceinline__ bool has_subnormal_quads (int count) const
  {
    return gathers && count < 4;
  }

  __device__ __forceinline__ bool reads_triples (int count) const
  {
    return count == 3 && (triples || (!bytes && reader.stride_bytes));
  }

  __device__ __forceinline__ uint32_t fetch_word (
      int count, int c, int x, int y) const
  {
    const cudaTextureObject_t texture = reader.textures[c];
    if (!reads_triples (count))
      return tex2D<uint32_t> (texture, x + .5f, y + .5f);
    const int at = y * reader.stride_bytes + 3 * x;
    return __funnelshift_r (tex1Dfetch<uint32_t> (texture, at >> 2),
        tex1Dfetch<uint32_t> (texture, (at >> 2) + 1), 8 * at);
  }

  __device__ __forceinline__ bool needs_fetch (int first, int c) const
  {
    return c == first ||
        (!packed && reader.textures[c] != reader.textures[c - 1]);
  }
};

/* From normalized texels, interpolated if their mode is. */
CTS_SAMPLING void
cts_fetch_linear (const CtsFetcher *self, int first, int count, float x,
    float y, float pixel[4])
{
  const CtsReader &reader = self->reader;
  float4 texel;
#pragma unroll
  for (int c = 0; c < 4; c++) {
    if (c < first || c >= first + count)
      continue;
    if (self->needs_fetch (first, c))
      texel = tex2D<float4> (reader.textures[c], x, y);
    const int channel = reader.channels[c];
    float low = channel & 1 ? texel.y : texel.x;
    float high = channel & 1 ? texel.w : texel.z;
    pixel[c] =
        (channel & 2 && first + count > 1 ? high : low) * reader.channel_scale;
  }
}

/* From any texel mode but the wide one. */
CTS_SAMPLING void
cts_fetch (
    const CtsFetcher *self, int first, int count, int x, int y, float pixel[4])
{
  const CtsReader &reader = self->reader;
  if (self->texel_mode != CTS_TEXELS_WORDS)
    cts_fetch_linear (self, first, count, x + .5f, y + .5f, pixel);

  uint32_t word;
#pragma unroll
  for (int c = 0; c < 4; c++) {
    if (c < first || c >= first + count)
      continue;
    if (self->texel_mode != CTS_TEXELS_WORDS) {
      /* Drops the spare low bits, and the division's rounding. */
      pixel[c] = floorf (pixel[c] + 1.f / 128);
      continue;
    }
    if (self->needs_fetch (first, c))
      word = self->fetch_word (count, c, x, y);
    pixel[c] = self->bytes
        ? (float) cts_component_get (reader.components[c], word)
        : cts_component_value (reader.components[c], word);
  }
}

/* The 2x2 words around the corner @u, @v, by row. */
CTS_SAMPLING uint4
gather_words (cudaTextureObject_t texture, float u, float v)
{
  const uint4 words = tex2Dgather<uint4> (texture, u, v, 0);
  return { words.w, words.z, words.x, words.y };
}

/* The same for words of 3 bytes. */
CTS_SAMPLING uint4
gather_triples (cudaTextureObject_t texture, int stride_bytes, float u, float v)
{
  const int at = ((int) v - 1) * stride_bytes + 3 * ((int) u - 1);
  uint32_t words[2][2];
#pragma unroll
  for (int r = 0; r < 2; r++) {
    uint32_t texels[3];
#pragma unroll
    for (int i = 0; i < 3; i++)
      texels[i] = tex1Dfetch<uint32_t> (
          texture, (at >> 2) + r * (stride_bytes >> 2) + i);
    words[r][0] = __funnelshift_r (texels[0], texels[1], 8 * at);
    words[r][1] = __funnelshift_r (
        words[r][0], __funnelshift_r (texels[1], texels[2], 8 * at), 24);
  }
  return { words[0][0], words[0][1], words[1][0], words[1][1] };
}

CTS_SAMPLING void
cts_fetch_quad (const CtsFetcher *self, int first, int count, float u, float v,
    float quad[2][2][4])
{
  if (!self->gathers) {
#pragma unroll
    for (int k = 0; k < 4; k++)
      cts_fetch (self, first, count, (int) u - 1 + k % 2, (int) v - 1 + k / 2,
          quad[k / 2][k % 2]);
    return;
  }

  uint4 words;
#pragma unroll
  for (int c = 0; c < 4; c++) {
    if (c < first || c >= first + count)
      continue;
    if (self->needs_fetch (first, c))
      words = c == first && self->reads_triples (count)
          ? gather_triples (
                self->reader.textures[c], self->reader.stride_bytes, u, v)
          : gather_words (self->reader.textures[c], u, v);
    const CtsComponent component = self->reader.components[c];
    auto code = [&] (uint32_t word) {
      if (!self->bare)
        word = self->bytes ? __byte_perm (word, 0, 0x4440 + component.shift / 8)
                           : cts_component_get (component, word);
      return self->has_subnormal_quads (count) ? __uint_as_float (word)
                                               : (float) word;
    };
    quad[0][0][c] = code (words.x);
    quad[0][1][c] = code (words.y);
    quad[1][0][c] = code (words.z);
    quad[1][1][c] = code (words.w);
  }
}

/* Four words of 3 bytes, from word 4 @quad of row @y. */
CTS_SAMPLING uint4
fetch_triples (cudaTextureObject_t texture, int stride_bytes, int quad, int y)
{
  const int at = y * (stride_bytes / 4) + 3 * quad;
  const uint32_t a = tex1Dfetch<uint32_t> (texture, at);
  const uint32_t b = tex1Dfetch<uint32_t> (texture, at + 1);
  const uint32_t c = tex1Dfetch<uint32_t> (texture, at + 2);
  return { a, __byte_perm (a, b, 0x6543), __byte_perm (b, c, 0x5432), c >> 8 };
}

/* The words of some components, for N samples, from texels that are of MODE or
 * normalized. Fetching and decoding are apart, so that several fetches can be
 * in flight. */
template <int N, CtsTexelMode MODE = CTS_TEXELS_QUADS>
struct Run {
  uint4 words[4][N / 4];

  /* A row, if MODE is quads. @x is a multiple of 4. */
  template <int FIRST, int COUNT>
  __device__ __forceinline__ void fetch (const CtsReader &reader, int x, int y)
  {
    if (reader.texel_mode != MODE)
      return fetch_normalized<FIRST, COUNT> (reader, x, y, false);
    auto each = [&] (auto fetch_quad) {
#pragma unroll
      for (int q = 0; q < N / 4; q++)
        fetch_quad (q, (float) (x >> 2) + (q + .5f));
    };
    if (COUNT == 3 && reader.stride_bytes)
      each ([&] (int q, float) {
        words[0][q] = words[1][q] = words[2][q] = fetch_triples (
            reader.textures[0], reader.stride_bytes, (x >> 2) + q, y);
      });
    else if (COUNT == 3 && reader.textures[0] == reader.textures[1])
      each ([&] (int q, float u) {
        words[0][q] = words[1][q] = words[2][q] =
            tex2D<uint4> (reader.textures[0], u, y + .5f);
      });
    else
      each ([&] (int q, float u) {
#pragma unroll
        for (int c = FIRST; c < FIRST + COUNT; c++)
          words[c][q] = tex2D<uint4> (reader.textures[c], u, y + .5f);
      });
  }

  /* A column, if MODE is words. */
  template <int FIRST, int COUNT>
  __device__ __forceinline__ void fetch_down (
      const CtsReader &reader, int x, int y)
  {
    if (reader.texel_mode != MODE)
      return fetch_normalized<FIRST, COUNT> (reader, x, y, true);
    const CtsFetcher fetcher = { reader };
    const bool packed = COUNT > 1 && !fetcher.needs_fetch (FIRST, FIRST + 1);
#pragma unroll
    for (int i = 0; i < N; i++)
      (&words[FIRST][i / 4].x)[i % 4] =
          fetcher.fetch_word (COUNT, FIRST, x, y + i);
#pragma unroll
    for (int k = (FIRST + 1) * N; k < (FIRST + COUNT) * N; k++)
      (&words[k / N][k % N / 4].x)[k % 4] = packed
          ? (&words[FIRST][k % N / 4].x)[k % 4]
          : fetcher.fetch_word (1, k / N, x, y + k % N);
  }

  template <int FIRST, int COUNT>
  __device__ __forceinline__ void decode (
      const CtsReader &reader, float (&pixels)[N][4]) const
  {
    auto with = [&] (auto value) {
#pragma unroll
      for (int c = FIRST; c < FIRST + COUNT; c++)
#pragma unroll
        for (int i = 0; i < N; i++)
          pixels[i][c] =
              value (reader.components[c], (&words[c][i / 4].x)[i % 4]);
    };
    if (reader.texel_mode != MODE || reader.components[0].bits == 32)
      with (
          [] (CtsComponent, uint32_t word) { return __uint_as_float (word); });
    else if (cts_component_is_float (reader.components[0]))
      with ([] (CtsComponent, uint32_t word) {
        return cts_half_to_float (word);
      });
    else
      with ([] (CtsComponent component, uint32_t word) {
        return __uint_as_float (
                   cts_component_get (component, word) | 0x4b000000) -
            0x1p23f;
      });
  }

private:
  /* Leaves the codes, as floats. */
  template <int FIRST, int COUNT>
  __device__ __forceinline__ void fetch_normalized (
      const CtsReader &reader, int x, int y, bool down)
  {
    const CtsFetcher fetcher = { reader, CTS_TEXELS_NORMALIZED };
#pragma unroll
    for (int i = 0; i < N; i++) {
      float pixel[4];
      cts_fetch (&fetcher, FIRST, COUNT, x + (down ? 0 : i), y + (down ? i : 0),
          pixel);
#pragma unroll
      for (int c = FIRST; c < FIRST + COUNT; c++)
        (&words[c][i / 4].x)[i % 4] = __float_as_uint (pixel[c]);
    }
  }
};
