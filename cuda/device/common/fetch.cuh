/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reading any format through its textures: the reads that
 * plan/filter/warp-sample.h describes. @first and @count must be constants. */
#pragma once

#include "device/kernel.h"

/* What a kernel is promised of its input. */
enum class Words {
  ANY, /* integer or normalized texels */
  LINEAR, /* the texture unit interpolates them */
  /* The rest can be gathered. */
  FIELDS, /* integers, or floats that fill their words */
  /* Integers in a word's low 24 bits, which quads give unshifted; but component
   * 2 may instead end the word of component 1. */
  LOW_FIELDS,
  BYTE_FIELDS, /* every field is a byte */
  BYTES, /* and what is read alone is a whole word */
  TRIPLES,
};

/* Whether the components that are read together share words. */
enum class Planes {
  UNKNOWN, /* but three or more do, unless the words are ANY */
  ANY,
  SHARED,
  SEPARATE,
};

struct CtsFetcher {
  const CtsReader &reader;
  Words words;
  Planes planes;

  __device__ __forceinline__ bool has_floats () const
  {
    return words == Words::FIELDS && reader.masks[0] == ~0u;
  }

  __device__ __forceinline__ bool has_subnormal_quads (int count) const
  {
    return words >= Words::FIELDS && count < 4 && !has_floats ();
  }

  __device__ __forceinline__ bool needs_fetch (
      int first, int count, int c) const
  {
    if (c == first || planes >= Planes::SHARED)
      return c == first || planes == Planes::SEPARATE;
    return (words == Words::ANY || count < 3 || planes == Planes::ANY) &&
        reader.textures[c] != reader.textures[c - 1];
  }

  /* Takes a sum of quads to codes. */
  __device__ __forceinline__ float unit (int c) const
  {
    const int shift = reader.components[c].shift;
    return words == Words::LOW_FIELDS &&
            (c != 2 || reader.textures[1] != reader.textures[2])
        ? __int_as_float ((127 - shift) << 23)
        : 1;
  }

  /* Halves are floats by the time that they get here. */
  __device__ __forceinline__ float code (int c, uint32_t word) const
  {
    const CtsComponent component = reader.components[c];
    return (words == Words::ANY && cts_component_is_float (component)) ||
            has_floats ()
        ? __uint_as_float (word)
        : (float) (int) cts_component_get (component, word);
  }
};

/* A normalized channel's code, in the low half of the result. */
CTS_SAMPLING uint32_t
code_of_channel (float channel, float highest)
{
  return __float_as_uint (channel * highest + 0x1p23f);
}

/* The word that a normalized channel holds, or two of 16 bits. */
CTS_SAMPLING uint32_t
word_of_channels (float low, float high, int word_bytes = 4)
{
  return __byte_perm (code_of_channel (low, word_bytes > 1 ? 65535 : 255),
      code_of_channel (high, 65535), 0x5410);
}

/* The words at N @places, from integer or normalized texels. All are in flight
 * together. */
template <int N>
CTS_SAMPLING void
fetch_words (
    const CtsReader &reader, int c, const int2 (&places)[N], uint32_t *words)
{
  const cudaTextureObject_t texture = reader.textures[c];
  const CtsComponent component = reader.components[c];
  auto each = [&] (auto fetch) {
#pragma unroll
    for (int i = 0; i < N; i++)
      words[i] = fetch (places[i].x, places[i].y);
  };
  if (reader.stride_bytes)
    each ([&] (int x, int y) {
      const int at = y * reader.stride_bytes + 3 * x;
      return __funnelshift_r (tex1Dfetch<uint32_t> (texture, at >> 2),
          tex1Dfetch<uint32_t> (texture, (at >> 2) + 1), 8 * at);
    });
  else if (reader.texel_mode == CTS_TEXELS_NORMALIZED)
    each ([&] (int x, int y) {
      const float2 texel = tex2D<float2> (texture, x + .5f, y + .5f);
      return word_of_channels (texel.x, texel.y, component.word_bytes);
    });
  else
    each ([&] (int x, int y) {
      return tex2D<uint32_t> (texture, x + .5f, y + .5f);
    });
  if (cts_component_is_float (component) && component.bits == 16)
#pragma unroll
    for (int i = 0; i < N; i++)
      words[i] = __float_as_uint (cts_half_to_float (words[i]));
}

CTS_SAMPLING uint4
fetch_taps (const CtsReader &reader, int c, const int2 (&taps)[4])
{
  uint32_t words[4];
  fetch_words (reader, c, taps, words);
  return { words[0], words[1], words[2], words[3] };
}

/* From linear texels. */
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
    if (self->needs_fetch (first, count, c))
      texel = tex2D<float4> (reader.textures[c], x, y);
    const int channel = reader.channels[c];
    float low = channel & 1 ? texel.y : texel.x;
    float high = channel & 1 ? texel.w : texel.z;
    pixel[c] =
        (channel & 2 && first + count > 1 ? high : low) * reader.channel_scale;
  }
}

CTS_SAMPLING void
cts_fetch (
    const CtsFetcher *self, int first, int count, int x, int y, float pixel[4])
{
  if (self->words == Words::LINEAR)
    cts_fetch_linear (self, first, count, x + .5f, y + .5f, pixel);

  uint32_t word;
#pragma unroll
  for (int c = 0; c < 4; c++) {
    if (c < first || c >= first + count)
      continue;
    if (self->words == Words::LINEAR) {
      /* Drops the spare low bits, and the division's rounding. */
      pixel[c] = floorf (pixel[c] + 1.f / 128);
      continue;
    }
    if (!self->needs_fetch (first, count, c))
      ;
    else if (self->words == Words::FIELDS)
      word = tex2D<uint32_t> (self->reader.textures[c], x + .5f, y + .5f);
    else
      fetch_words (self->reader, c, { int2{ x, y } }, &word);
    pixel[c] = self->code (c, word);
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

/* The same a word at a time, for what cannot be gathered. */
static __device__ __noinline__ uint4
fetch_four_words (const CtsReader &reader, int c, float u, float v)
{
  const int x = (int) u - 1, y = (int) v - 1;
  return fetch_taps (
      reader, c, { { x, y }, { x + 1, y }, { x, y + 1 }, { x + 1, y + 1 } });
}

CTS_SAMPLING uint4
gather_any_words (const CtsReader &reader, int c, float u, float v)
{
  const cudaTextureObject_t texture = reader.textures[c];
  const int word_bytes = reader.components[c].word_bytes;
  if (reader.stride_bytes)
    return gather_triples (texture, reader.stride_bytes, u, v);
  if (!reader.gathers)
    return fetch_four_words (reader, c, u, v);
  if (reader.texel_mode == CTS_TEXELS_WORDS)
    return gather_words (texture, u, v);

  const float4 low = tex2Dgather<float4> (texture, u, v, 0);
  const float4 high =
      word_bytes > 2 ? tex2Dgather<float4> (texture, u, v, 1) : float4{};
  auto word = [&] (float first, float second) {
    return word_of_channels (first, second, word_bytes);
  };
  return { word (low.w, high.w), word (low.z, high.z), word (low.x, high.x),
    word (low.y, high.y) };
}

/* Four words for each component that needs a fetch. Not from linear texels. */
struct CtsQuad {
  uint4 words[4];
};

CTS_SAMPLING void
cts_ask_quad (const CtsFetcher *self, int first, int count, float u, float v,
    CtsQuad *asked)
{
  const CtsReader &reader = self->reader;
#pragma unroll
  for (int c = 0; c < 4; c++)
    if (c < first || c >= first + count || !self->needs_fetch (first, count, c))
      asked->words[c] = {};
    else if (self->words == Words::ANY)
      asked->words[c] = gather_any_words (reader, c, u, v);
    else if (self->words == Words::TRIPLES)
      asked->words[c] =
          gather_triples (reader.textures[c], reader.stride_bytes, u, v);
    else
      asked->words[c] = gather_words (reader.textures[c], u, v);
}

CTS_SAMPLING void
cts_ask_taps (const CtsFetcher *self, int first, int count, const int x[4],
    const int y[4], CtsQuad *asked)
{
  const int2 taps[4] = { { x[0], y[0] }, { x[1], y[1] }, { x[2], y[2] },
    { x[3], y[3] } };
#pragma unroll
  for (int c = 0; c < 4; c++) {
    auto word = [&] (int k) {
      return tex2D<uint32_t> (self->reader.textures[c], x[k] + .5f, y[k] + .5f);
    };
    if (c < first || c >= first + count || !self->needs_fetch (first, count, c))
      asked->words[c] = {};
    else if (self->words == Words::ANY || self->words == Words::TRIPLES)
      asked->words[c] = fetch_taps (self->reader, c, taps);
    else
      asked->words[c] = { word (0), word (1), word (2), word (3) };
  }
}

CTS_SAMPLING void
cts_take_quad (const CtsFetcher *self, int first, int count,
    const CtsQuad *asked, float quad[2][2][4])
{
  const CtsReader &reader = self->reader;
  uint4 words;
#pragma unroll
  for (int c = 0; c < 4; c++) {
    if (c < first || c >= first + count)
      continue;
    if (self->needs_fetch (first, count, c))
      words = asked->words[c];
    const CtsComponent component = reader.components[c];
    auto code = [&] (uint32_t word) {
      if (self->words == Words::ANY)
        return self->code (c, word);
      if (self->words == Words::FIELDS)
        word = word >> component.shift & reader.masks[c];
      else if (self->words == Words::LOW_FIELDS)
        word = self->needs_fetch (first, count, c)
            ? word & reader.masks[c] << component.shift
            : word >> component.shift;
      else if ((count > 1 && self->planes != Planes::SEPARATE) ||
          self->words == Words::BYTE_FIELDS)
        word = __byte_perm (word, 0, reader.byte_selectors[c]);
      return count < 4 || self->has_floats () ? __uint_as_float (word)
                                              : (float) word;
    };
    quad[0][0][c] = code (words.x);
    quad[0][1][c] = code (words.y);
    quad[1][0][c] = code (words.z);
    quad[1][1][c] = code (words.w);
  }
}

CTS_SAMPLING void
cts_fetch_quad (const CtsFetcher *self, int first, int count, float u, float v,
    float quad[2][2][4])
{
  CtsQuad asked;
  cts_ask_quad (self, first, count, u, v, &asked);
  cts_take_quad (self, first, count, &asked, quad);
}

/* The two texels of 8 bytes that hold four words of 3, from word 4 @quad of row
 * @y. Three of 4 bytes would take half as long again. */
CTS_SAMPLING uint4
fetch_triples (cudaTextureObject_t texture, int stride_bytes, int quad, int y)
{
  const int at = y * (stride_bytes / 8) + (3 * quad >> 1);
  const uint2 first = tex1Dfetch<uint2> (texture, at),
              second = tex1Dfetch<uint2> (texture, at + 1);
  return { first.x, first.y, second.x, second.y };
}

/* The 12 bytes of those @texels that are the @quad's. */
CTS_SAMPLING uint4
trim_triples (uint4 texels, int quad)
{
  const auto [a, b, c, d] = texels;
  return quad & 1 ? uint4{ b, c, d } : uint4{ a, b, c };
}

/* The same as four words. */
CTS_SAMPLING uint4
spread_triples (uint4 texels, int quad)
{
  const auto [a, b, c, none] = trim_triples (texels, quad);
  return { a, __byte_perm (a, b, 0x6543), __byte_perm (b, c, 0x5432), c >> 8 };
}

/* The 16 bytes in two normalized texels. */
CTS_SAMPLING uint4
words_of_channels (float4 a, float4 b)
{
  return { word_of_channels (a.x, a.y), word_of_channels (a.z, a.w),
    word_of_channels (b.x, b.y), word_of_channels (b.z, b.w) };
}

/* Those around @u, @v. */
CTS_SAMPLING uint4
fetch_normalized_words (cudaTextureObject_t texture, float u, float v)
{
  return words_of_channels (tex2D<float4> (texture, 2 * u - .5f, v),
      tex2D<float4> (texture, 2 * u + .5f, v));
}
