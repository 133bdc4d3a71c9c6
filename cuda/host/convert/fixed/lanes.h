/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The widest vector of 16-bit lanes that this file is compiled for: AVX-512
 * VBMI, AVX2 or NEON. Bytes are picked within a chunk, of which a vector has
 * one or two. */
#pragma once

#include <string.h>

#include "plan/portable.h"

#ifdef __AVX512VBMI__
#include <immintrin.h>
#define VECTOR_BYTES 64
#define CHUNK_BYTES 64
#define X86(name, a, b) ((Lanes) _mm512_##name ((__m512i) (a), (__m512i) (b)))
#elif defined(__AVX2__)
#include <immintrin.h>
#define VECTOR_BYTES 32
#define CHUNK_BYTES 16
#define X86(name, a, b) ((Lanes) _mm256_##name ((__m256i) (a), (__m256i) (b)))
#else
#include <arm_neon.h>
#define VECTOR_BYTES 16
#define CHUNK_BYTES 16
#endif

#ifdef X86
#define EITHER(x86, neon, type, a, b) X86 (x86, a, b)
#else
#define EITHER(x86, neon, type, a, b) ((Lanes) neon ((type) (a), (type) (b)))
#endif

#define N_LANES (VECTOR_BYTES / 2)
#define N_CHUNKS (VECTOR_BYTES / CHUNK_BYTES)

typedef guint16 Lanes __attribute__ ((vector_size (VECTOR_BYTES)));

CTS_INLINE Lanes
lanes_of (int value)
{
  return (Lanes){ 0 } + (guint16) value;
}

CTS_INLINE Lanes
lanes_load (const void *at)
{
  Lanes v;
  memcpy (&v, at, sizeof v);
  return v;
}

/* For a vector that is used twice, which GCC would also load twice. */
CTS_INLINE Lanes
lanes_load_once (const void *at)
{
  Lanes v = lanes_load (at);
#ifdef X86
  __asm__("" : "+v"(v));
#endif
  return v;
}

CTS_INLINE void
lanes_store (void *at, Lanes v)
{
  memcpy (at, &v, sizeof v);
}

CTS_INLINE Lanes
lanes_min (Lanes a, Lanes b)
{
  return EITHER (min_epu16, vminq_u16, uint16x8_t, a, b);
}

/* Rounded up. */
CTS_INLINE Lanes
lanes_mean (Lanes a, Lanes b)
{
  return EITHER (avg_epu16, vrhaddq_u16, uint16x8_t, a, b);
}

/* How far @a is over @b, or 0. */
CTS_INLINE Lanes
lanes_excess (Lanes a, Lanes b)
{
  return EITHER (subs_epu16, vqsubq_u16, uint16x8_t, a, b);
}

/* The signed product, over 2^15, rounded. */
CTS_INLINE Lanes
lanes_weigh (Lanes a, Lanes b)
{
  return EITHER (mulhrs_epi16, vqrdmulhq_s16, int16x8_t, a, b);
}

/* The two bytes of each lane, times the two signed ones of @factors, and added.
 * That must fit a signed lane. */
CTS_INLINE Lanes
lanes_mix_bytes (Lanes v, Lanes factors)
{
#ifdef X86
  return X86 (maddubs_epi16, v, factors);
#else
  return (v & 0xff) * (Lanes) ((int16x8_t) (factors << 8) >> 8) +
      (v >> 8) * (Lanes) ((int16x8_t) factors >> 8);
#endif
}

CTS_INLINE Lanes
lanes_shift_down (Lanes v, int bits)
{
#if VECTOR_BYTES == 64
  return X86 (srlv_epi16, v, lanes_of (bits));
#else
  return v >> bits;
#endif
}

/* Two vectors with a lane for each byte of one. They take turns to hold 8. */
typedef struct {
  Lanes v[2];
} Dealt;

/* Each lane has a byte of @low and one of @high. */
CTS_INLINE Dealt
dealt_from_bytes (Lanes low, Lanes high)
{
  return (Dealt){ { EITHER (unpacklo_epi8, vzip1q_u8, uint8x16_t, low, high),
      EITHER (unpackhi_epi8, vzip2q_u8, uint8x16_t, low, high) } };
}

/* Signed lanes, clipped to unsigned bytes. */
CTS_INLINE Lanes
dealt_to_bytes (Dealt d)
{
#ifdef X86
  return X86 (packus_epi16, d.v[0], d.v[1]);
#else
  return (Lanes) vqmovun_high_s16 (
      vqmovun_s16 ((int16x8_t) d.v[0]), (int16x8_t) d.v[1]);
#endif
}

/* The first half of the lanes, and then the second. */
CTS_INLINE Dealt
dealt_sort (Dealt d)
{
#if VECTOR_BYTES == 64
  const __m512i a = (__m512i) d.v[0], b = (__m512i) d.v[1];
  const __m512i first = { 0, 1, 8, 9, 2, 3, 10, 11 };
  return (Dealt){ { (Lanes) _mm512_permutex2var_epi64 (a, first, b),
      (Lanes) _mm512_permutex2var_epi64 (a, first + 4, b) } };
#elif VECTOR_BYTES == 32
  const __m256i a = (__m256i) d.v[0], b = (__m256i) d.v[1];
  return (Dealt){ { (Lanes) _mm256_permute2x128_si256 (a, b, 0x20),
      (Lanes) _mm256_permute2x128_si256 (a, b, 0x31) } };
#else
  return d;
#endif
}

/* Puts right what dealt_to_bytes() makes of lanes that are sorted. */
CTS_INLINE Lanes
bytes_sort (Lanes v)
{
#if VECTOR_BYTES == 64
  return X86 (permutexvar_epi64, ((__m512i){ 0, 2, 4, 6, 1, 3, 5, 7 }), v);
#elif VECTOR_BYTES == 32
  return (Lanes) _mm256_permute4x64_epi64 ((__m256i) v, 0xd8);
#else
  return v;
#endif
}

/* Chunks that are @step apart. */
CTS_INLINE Lanes
chunks_load (const void *at, gsize step)
{
#if N_CHUNKS == 2
  return (Lanes) _mm256_loadu2_m128i (
      (const __m128i_u *) ((const guint8 *) at + step), at);
#else
  return lanes_load (at);
#endif
}

/* The same where only the first half of each matters. Half a vector seldom
 * spans two lines of the cache. */
CTS_INLINE Lanes
chunks_load_halves (const void *at, gsize step)
{
#if VECTOR_BYTES == 64
  return (Lanes) _mm512_zextsi256_si512 (_mm256_loadu_si256 (at));
#else
  return chunks_load (at, step);
#endif
}

CTS_INLINE void
chunks_store (guint8 *at, gsize step, Lanes v)
{
#if N_CHUNKS == 2
  if (step != CHUNK_BYTES) {
    _mm_storeu_si128 ((__m128i_u *) at, _mm256_castsi256_si128 ((__m256i) v));
    _mm_storeu_si128 (
        (__m128i_u *) (at + step), _mm256_extracti128_si256 ((__m256i) v, 1));
    return;
  }
#endif
  lanes_store (at, v);
}

/* The same for only the first @bytes. */
CTS_INLINE void
chunks_store_part (guint8 *at, gsize step, Lanes v, gsize bytes)
{
#if VECTOR_BYTES == 64
  _mm512_mask_storeu_epi8 (at, ~0ull >> (64 - bytes), (__m512i) v);
#else
  guint8 all[VECTOR_BYTES];
  chunks_store (all, step, v);
  memcpy (at, all, bytes);
#endif
}

/* Each byte becomes the one of its chunk in @v that @picks names. A pick with
 * its top bit set leaves the byte of @into, which is 0 for all the others. */
CTS_INLINE Lanes
chunks_pick (Lanes into, Lanes v, Lanes picks)
{
#if VECTOR_BYTES == 64
  return (Lanes) _mm512_mask_permutexvar_epi8 ((__m512i) into,
      _mm512_movepi8_mask ((__m512i) ~picks), (__m512i) picks, (__m512i) v);
#else
  return into | EITHER (shuffle_epi8, vqtbl1q_u8, uint8x16_t, v, picks);
#endif
}
