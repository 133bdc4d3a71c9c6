/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reading any format four words at a time. Where the components lie is data, so
 * taking them out of their words needs no branches. */
#pragma once

#include <type_traits>

#include "device/common/fetch.cuh"

/* The halves of a reading, between which other work can hide its wait. */
enum Phase {
  ASK = 1,
  TAKE = 2,
  ASK_AND_TAKE = ASK | TAKE,
};

struct Quads {
  enum Way {
    PLAIN,
    TRIPLES,
    NORMALIZED,
    HALVES,
  } way;
  bool share[2]; /* from component 0, or 1: those that follow have its words */
  bool bytes; /* components fill whole ones */
  /* A field becomes the low bits of a float whose value is otherwise its zero.
   * It may lie some bits up, and the zero makes up for that. */
  uint32_t masks[4], selectors[4];
  float zeros[4];

  static Quads of (const CtsStep *step, bool normalized)
  {
    const CtsComponent *components = step->in.format->components;

    const bool floats = cts_component_is_float (components[0]);
    Quads quads = { normalized ? NORMALIZED : PLAIN };

    if (components[0].word_bytes == 3)
      quads.way = TRIPLES;
    else if (floats && components[0].bits == 16)
      quads.way = HALVES;
    quads.bytes = components[0].bits % 8 == 0;
    for (int c = 0; c < 2; c++)
      quads.share[c] =
          cts_components_share_words (components[c], components[c + 1]);
    for (int c = 0; c < 4; c++) {
      const CtsComponent it = components[c];
      const int byte = quads.share[c > 0] ? it.shift / 8 : 0;
      quads.masks[c] = floats ? ~0u : ((1u << it.bits) - 1) << it.shift;
      quads.selectors[c] = floats ? 0x3210
                                  : 0x7600 +
              0x10 * (it.shift + it.bits > 8 * byte + 8 ? byte + 1 : 4) + byte;
      quads.zeros[c] = floats ? 0 : ldexpf (1, 23 - (it.shift - 8 * byte));
    }
    return quads;
  }

  /* Changes the texel mode to the one that it reads. */
  static Quads prepare (const CtsStep *step, CtsPrepared *prepared)
  {
    const bool normalized = prepared->texel_mode != CTS_TEXELS_WORDS;
    prepared->texel_mode =
        normalized ? CTS_TEXELS_QUADS_NORMALIZED : CTS_TEXELS_QUADS;
    return of (step, normalized);
  }

  /* N quads of component @c. @place (i) gives the centre of each one's texel.
   */
  template <int N, bool MAY_BE_TRIPLES = false, typename Place>
  __device__ __forceinline__ void fetch (
      const CtsReader &reader, int c, uint4 (&words)[N], Place place) const
  {
    const cudaTextureObject_t texture = reader.textures[c];
    auto each = [&] (auto fetch_one) {
#pragma unroll
      for (int i = 0; i < N; i++)
        words[i] = fetch_one (place (i).x, place (i).y);
    };
    auto plain = [&] (
                     float u, float v) { return tex2D<uint4> (texture, u, v); };
    auto codes = [&] (float u, float v, float highest) {
      const float4 texel = tex2D<float4> (texture, u, v);
      return uint4{ code_of_channel (texel.x, highest),
        code_of_channel (texel.y, highest), code_of_channel (texel.z, highest),
        code_of_channel (texel.w, highest) };
    };
    const int word_bytes = reader.components[c].word_bytes;

    if (way == PLAIN) {
      each (plain);
    } else if (MAY_BE_TRIPLES && way == TRIPLES) {
      each ([&] (float u, float v) {
        return spread_triples (
            fetch_triples (texture, reader.stride_bytes, (int) u, (int) v),
            (int) u);
      });
    } else if (way == HALVES) {
      each ([&] (float u, float v) {
        const uint4 halves = plain (u, v);
        auto widen = [] (uint32_t half) {
          return __float_as_uint (cts_half_to_float (half));
        };
        return uint4{ widen (halves.x), widen (halves.y), widen (halves.z),
          widen (halves.w) };
      });
    } else if (word_bytes < 4) {
      each ([&] (float u, float v) {
        return codes (u, v, word_bytes > 1 ? 65535 : 255);
      });
    } else {
      each ([&] (float u, float v) {
        return fetch_normalized_words (texture, u, v);
      });
    }
  }

  /* Gives @use a function that takes the last three arguments of fetch(), with
   * the way known. Not for halves. */
  template <bool MAY_BE_TRIPLES, typename Use>
  __device__ __forceinline__ void with_fetch (
      const CtsReader &reader, Use use) const
  {
    auto with = [&] (Way known) {
      use ([&] (int c, auto &words, auto place) {
        Quads{ known }.fetch<sizeof words / sizeof *words, MAY_BE_TRIPLES> (
            reader, c, words, place);
      });
    };
    if (way == PLAIN)
      with (PLAIN);
    else if (MAY_BE_TRIPLES && way == TRIPLES)
      with (TRIPLES);
    else
      with (NORMALIZED);
  }

  /* Component @c of a word, over @zero. SHARED is its @share, and BYTES a
   * promise. */
  template <bool SHARED, bool BYTES = false>
  __device__ __forceinline__ float field (
      int c, uint32_t word, float zero) const
  {
    const uint32_t high = __float_as_uint (zero);
    word &= SHARED && BYTES ? ~0u : masks[c];
    return __uint_as_float (
        SHARED ? __byte_perm (word, high, selectors[c]) : word | high);
  }

  template <bool SHARED, bool BYTES = false>
  __device__ __forceinline__ float code (int c, uint32_t word) const
  {
    return field<SHARED, BYTES> (c, word, zeros[c]) - zeros[c];
  }

  template <bool SHARED, bool BYTES = false, int N>
  __device__ __forceinline__ void decode (
      int c, const uint4 (&words)[N / 4], float (&pixels)[N][4]) const
  {
#pragma unroll
    for (int i = 0; i < N; i++)
      pixels[i][c] = code<SHARED, BYTES> (c, (&words[i / 4].x)[i % 4]);
  }

  template <int FIRST, int COUNT, int N>
  __device__ __forceinline__ void decode_shared (
      const uint4 (&words)[N / 4], float (&pixels)[N][4]) const
  {
    auto decode_all = [&] (auto are_bytes) {
#pragma unroll
      for (int c = FIRST; c < FIRST + COUNT; c++)
        decode<true, decltype (are_bytes)::value> (c, words, pixels);
    };
    if (bytes)
      decode_all (std::true_type ());
    else
      decode_all (std::false_type ());
  }

  /* The codes of N samples in row @y, from @x, which is a multiple of N. The
   * first COUNT @words carry them from one phase to the next. */
  template <int FIRST, int COUNT, Phase PHASE, int N>
  __device__ __forceinline__ void read (const CtsReader &reader, int x, int y,
      uint4 (*words)[N / 4], float (&pixels)[N][4]) const
  {
    auto ask = [&] (int n) {
#pragma unroll
      for (int k = 0; k < n && PHASE & ASK; k++)
        fetch (reader, FIRST + k, words[k], along_row (x, y));
    };

    if (share[FIRST > 0]) {
      if (COUNT == 3 && way == TRIPLES)
#pragma unroll
        for (int i = 0; i < N / 4; i++) {
          if (PHASE & ASK)
            words[0][i] = fetch_triples (
                reader.textures[0], reader.stride_bytes, (x >> 2) + i, y);
          if (PHASE & TAKE)
            words[0][i] = spread_triples (words[0][i], N > 4 ? i : x >> 2);
        }
      else
        ask (1);
      if (PHASE & TAKE)
        decode_shared<FIRST, COUNT> (words[0], pixels);
    } else if (COUNT == 3 && share[1]) {
      ask (2);
      if (PHASE & TAKE) {
        decode<false> (0, words[0], pixels);
        decode_shared<1, 2> (words[1], pixels);
      }
    } else {
      ask (COUNT);
#pragma unroll
      for (int k = 0; k < COUNT && PHASE & TAKE; k++)
        decode<false> (FIRST + k, words[k], pixels);
    }
  }

  template <int FIRST, int COUNT, int N>
  __device__ __forceinline__ void read (
      const CtsReader &reader, int x, int y, float (&pixels)[N][4]) const
  {
    uint4 words[3][N / 4];
    read<FIRST, COUNT, ASK_AND_TAKE> (reader, x, y, words, pixels);
  }

  struct Row {
    float u, v;

    __device__ __forceinline__ float2 operator() (int i) const
    {
      return { u + i, v };
    }
  };

  static __device__ __forceinline__ Row along_row (int x, int y)
  {
    return { (x >> 2) + .5f, y + .5f };
  }
};
