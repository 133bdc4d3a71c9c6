/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads taps for eight samples at once, each from a place of its own. Plain
 * loads and shuffles do it: on many processors they beat the gather
 * instructions, and they take any stride. */
#pragma once

#include <immintrin.h>

#include "host/pixel/word.h"
#include "plan/color/pixel.h"

#define LANES 8
/* Neighbouring taps that one load can hold. */
#define RUN 4

typedef __m256 Floats;
typedef gint32 Ints __attribute__ ((vector_size (4 * LANES)));

/* What is read from each word. Pass it as a constant. */
typedef struct {
  int word_bytes;
  int count; /* of components; with 4, the last is alpha */
  bool bytes; /* each of them is one byte of the word */
  bool floats; /* a word is one component */
  bool planar; /* each of them has a plane of its own */
  bool paired; /* of 16 bits, but the middle two share one in that order */
} Packing;

/* Components that share a plane's words, or planes that share a stride. */
typedef struct {
  /* For each component, and each word of a 32-bit lane: the shuffle that takes
   * out its byte. */
  __m256i picks[4][4];
  __m256i pair_picks[2]; /* likewise, for each pair of one component's bytes */
  __m256i pair_mask; /* the first component's field, in each word of 2 bytes */
  const guint8 *data[4]; /* the picture's first word in each plane */
  gsize stride_bytes;
  CtsComponent components[4];
  const CtsColor *color;
} Reader;

/* Words as they were loaded, four bytes a lane in each vector. */
typedef struct {
  Ints planes[4][4];
} Loaded;

CTS_INLINE Floats
floats_of (Ints v)
{
  return __builtin_convertvector(v, Floats);
}

/* NaN gives the lowest integer. */
CTS_INLINE Ints
ints_of (Floats v)
{
  return (Ints) _mm256_cvttps_epi32 (v);
}

CTS_INLINE guint
bits_of (Ints mask)
{
  return _mm256_movemask_ps ((Floats) mask);
}

CTS_INLINE Ints
mask_of (guint bits)
{
  return ((Ints){ 1, 2, 4, 8, 16, 32, 64, 128 } & (int) bits) != 0;
}

/* @v in the lanes of @mask, and zero in the others. */
CTS_INLINE Floats
keep (Ints mask, Floats v)
{
  return (Floats) (mask & (Ints) v);
}

CTS_INLINE Floats
choose (Ints mask, Floats chosen, Floats other)
{
  return _mm256_blendv_ps (other, chosen, (Floats) mask);
}

CTS_INLINE Floats
magnitude (Floats v)
{
  return _mm256_andnot_ps (_mm256_set1_ps (-0.f), v);
}

/* NaN gives 0. */
CTS_INLINE Floats
above_zero (Floats v)
{
  return _mm256_max_ps (v, _mm256_setzero_ps ());
}

CTS_INLINE int
highest_lane (Ints v)
{
  __m128i m = _mm_max_epi32 (_mm256_castsi256_si128 ((__m256i) v),
      _mm256_extracti128_si256 ((__m256i) v, 1));
  m = _mm_max_epi32 (m, _mm_shuffle_epi32 (m, 0x4e));
  return _mm_cvtsi128_si32 (_mm_max_epi32 (m, _mm_shuffle_epi32 (m, 0xb1)));
}

CTS_INLINE void
reader_pick (Reader *reader, Packing packing, const CtsComponent *components)
{
  const Ints lanes = { 0, 4, 8, 12, 0, 4, 8, 12 };
  const int per_lane = 4 / packing.word_bytes;
  CTS_UNROLL
  for (int c = 0; c < packing.count; c++) {
    reader->components[c] = components[c];
    CTS_UNROLL
    for (int k = 0; k < per_lane; k++)
      reader->picks[c][k] = (__m256i) (lanes +
          ((int) 0x80808000 + k * packing.word_bytes +
              components[c].shift / 8));
  }
  if (packing.word_bytes == 2)
    reader->pair_mask = _mm256_set1_epi16 (
        (gint16) (((1 << components[0].bits) - 1) << components[0].shift));
  CTS_UNROLL
  for (int k = 0; k < 2; k++) {
    const int first = packing.count == 2 ? components[k].shift / 8 : 2 * k;
    reader->pair_picks[k] = (__m256i) ((lanes + first) * 0x10001 +
        ((int) 0x80008000 + (packing.word_bytes << 16)));
  }
}

CTS_INLINE __m256i
widen_half (Ints v, bool high)
{
  return _mm256_cvtepu32_epi64 (high ? _mm256_extracti128_si256 ((__m256i) v, 1)
                                     : _mm256_castsi256_si128 ((__m256i) v));
}

/* How far the words at @x, @y, all in the picture, are from its first. */
CTS_INLINE void
reader_find (
    const Reader *reader, Packing packing, Ints x, Ints y, guint64 at[LANES])
{
  typedef guint64 Wide __attribute__ ((vector_size (4 * LANES)));
  const guint64 stride = reader->stride_bytes;
  const Ints bytes = x * packing.word_bytes;
  CTS_UNROLL
  for (gsize half = 0; half < 2; half++) {
    const __m256i rows = widen_half (y, half);
    const Wide sum = (Wide) widen_half (bytes, half) +
        (Wide) _mm256_mul_epu32 (rows, _mm256_set1_epi64x ((gint64) stride));
    memcpy (at + half * LANES / 2, &sum, sizeof sum);
  }
}

CTS_INLINE __m256i
load_twice (const guint8 *a, const guint8 *b, int bytes)
{
  gint64 wide[2];
  if (bytes <= 4)
    return _mm256_blend_epi32 (
        _mm256_set1_epi32 ((int) cts_word_read (a, bytes)),
        _mm256_set1_epi32 ((int) cts_word_read (b, bytes)), 0xaa);
  memcpy (&wide[0], a, sizeof wide[0]);
  memcpy (&wide[1], b, sizeof wide[1]);
  return _mm256_blend_epi32 (
      _mm256_set1_epi64x (wide[0]), _mm256_set1_epi64x (wide[1]), 0xcc);
}

/* Loads 1 to 4, 8 or 16 @bytes from each of @at past @base. Each vector of
 * @out takes the next 4. */
CTS_INLINE void
load_lanes (const guint8 *base, const guint64 at[LANES], int bytes, Ints out[4])
{
  __m256i v[4];
  CTS_UNROLL
  for (gsize i = 0; i < 4; i++)
    v[i] = bytes == 16
        ? _mm256_loadu2_m128i ((const __m128i_u *) (base + at[i + 4]),
              (const __m128i_u *) (base + at[i]))
        : load_twice (base + at[2 * i], base + at[2 * i + 1], bytes);

  if (bytes <= 4) {
    out[0] = (Ints) _mm256_blend_epi32 (_mm256_blend_epi32 (v[0], v[1], 0xcc),
        _mm256_blend_epi32 (v[2], v[3], 0xcc), 0xf0);
    return;
  }
  CTS_UNROLL
  for (gsize half = 0; half < (gsize) bytes / 8; half++) {
    /* 8 bytes each of lanes 0, 1, 4 and 5, and of the others. */
    __m256i q14[2];
    CTS_UNROLL
    for (gsize i = 0; i < 2; i++)
      if (bytes == 8)
        q14[i] = _mm256_blend_epi32 (v[i], v[i + 2], 0xf0);
      else
        q14[i] = half ? _mm256_unpackhi_epi64 (v[2 * i], v[2 * i + 1])
                      : _mm256_unpacklo_epi64 (v[2 * i], v[2 * i + 1]);
    const Floats a = (Floats) q14[0], b = (Floats) q14[1];
    out[2 * half] = (Ints) _mm256_shuffle_ps (a, b, 0x88);
    out[2 * half + 1] = (Ints) _mm256_shuffle_ps (a, b, 0xdd);
  }
}

/* Loads 1, 2 or RUN words from each of @at past @base. Words of 3 bytes get a
 * vector each, as those of 4 do, and no byte past them is read. */
CTS_INLINE void
load_words (const guint8 *base, const guint64 at[LANES], Packing packing, int n,
    Ints out[4])
{
  typedef guint32 Words __attribute__ ((vector_size (4 * LANES)));
  Ints head[4], tail[4];
  if (packing.word_bytes != 3 || n == 1) {
    load_lanes (base, at, n * packing.word_bytes, out);
    return;
  }
  load_lanes (base, at, 2 * n, head);
  load_lanes (base + (3 * n - 4), at, 4, tail);
  out[0] = head[0];
  out[n - 1] = tail[0] >> 8;
  if (n == RUN) {
    out[1] = (Ints) ((Words) head[0] >> 24 | (Words) head[1] << 8);
    out[2] = (Ints) ((Words) head[1] >> 16 | (Words) tail[0] << 16);
  }
}

CTS_INLINE int
count_planes (Packing packing)
{
  return packing.planar ? packing.count : 1;
}

/* How many times the packing's size the word of component @c has. */
CTS_INLINE int
count_sharers (Packing packing, int c)
{
  return packing.paired && (c == 1 || c == 2) ? 2 : 1;
}

/* load_words() from @offset into each of the reader's planes. */
CTS_INLINE void
load_taps (const Reader *reader, Packing packing, const guint64 at[LANES],
    gsize offset, int n, Loaded *loaded)
{
  CTS_UNROLL
  for (int p = 0; p < count_planes (packing); p++)
    if (count_sharers (packing, p) == 1)
      load_words (reader->data[p] + offset, at, packing, n, loaded->planes[p]);
  if (!packing.paired)
    return;

  guint64 twice[LANES];
  CTS_UNROLL
  for (int l = 0; l < LANES; l++)
    twice[l] = 2 * at[l];
  load_lanes (reader->data[1] + 2 * offset, twice, 2 * n * packing.word_bytes,
      loaded->planes[1]);
}

/* The code of component @c in word @k of what load_taps() gave. */
CTS_INLINE Floats
unpack_code (
    const Reader *reader, Packing packing, const Loaded *loaded, int c, int k)
{
  const int sharers = count_sharers (packing, c);
  const int per_lane = 4 / (sharers * packing.word_bytes);
  const int plane = packing.planar ? (sharers > 1 ? 1 : c) : 0;
  const __m256i words = (__m256i) loaded->planes[plane][k / per_lane];
  if (packing.floats)
    return (Floats) words;
  if (packing.bytes)
    return floats_of (
        (Ints) _mm256_shuffle_epi8 (words, reader->picks[c][k % per_lane]));
  if (packing.paired)
    return floats_of ((sharers > 1 ? c - 1 : k % 2)
            ? (Ints) _mm256_srli_epi32 (words, 16)
            : (Ints) words & 0xffff);
  const int shift =
      reader->components[c].shift + k % per_lane * 8 * packing.word_bytes;
  return floats_of (
      (Ints) _mm256_srlv_epi32 (words, _mm256_set1_epi32 (shift)) &
      ((1 << reader->components[c].bits) - 1));
}

/* The codes of component @c in words 2 @k and 2 @k + 1 of @words, as halves of
 * each lane. A word has 1 or 2 bytes. A field that is not a byte stays where it
 * is, and is less by 2^15. */
CTS_INLINE __m256i
unpack_pair (
    const Reader *reader, Packing packing, const Ints words[4], int c, int k)
{
  const __m256i lane = (__m256i) words[k * packing.word_bytes / 2];
  if (packing.bytes)
    return _mm256_shuffle_epi8 (
        lane, reader->pair_picks[c + k % (2 / packing.word_bytes)]);
  return (lane & reader->pair_mask) ^ _mm256_set1_epi16 (G_MININT16);
}

/* Adds word @k to @sums, weighed as by cts_pixel_premultiply(). */
CTS_INLINE void
add_tap (const Reader *reader, Packing packing, const Loaded *loaded, int k,
    Floats weight, Floats sums[4])
{
  Floats pixel[4];
  CTS_UNROLL
  for (int c = 0; c < packing.count; c++)
    pixel[c] = unpack_code (reader, packing, loaded, c, k);
  if (packing.count == 4) {
    const Floats alpha = pixel[3] * reader->color->alpha_scale;
    if (reader->color->premultiply) {
      weight *= _mm256_max_ps (alpha, _mm256_set1_ps (CTS_MIN_ALPHA));
      sums[3] += weight;
    } else {
      sums[3] += weight * alpha;
    }
  }
  CTS_UNROLL
  for (int c = 0; c < MIN (packing.count, 3); c++)
    sums[c] += weight * pixel[c];
}

CTS_INLINE int
round_to_runs (int n)
{
  return n + (-n & (RUN - 1));
}

/* Adds @n taps, up to RUN, from @offset past each of @at. Reads RUN words. */
CTS_INLINE void
add_run (const Reader *reader, Packing packing, const guint64 at[LANES],
    gsize offset, const Floats *weights, int n, Floats sums[4])
{
  Loaded loaded;
  load_taps (reader, packing, at, offset, RUN, &loaded);
  CTS_UNROLL
  for (int k = 0; k < RUN; k++)
    if (k < n)
      add_tap (reader, packing, &loaded, k, weights[k], sums);
}

/* The same for any @n. Two runs of small words fit in one load. */
CTS_INLINE void
add_line (const Reader *reader, Packing packing, const guint64 at[LANES],
    gsize offset, const Floats *weights, int n, Floats sums[4])
{
  int x = 0;
  for (; packing.word_bytes <= 2 && !packing.planar && x + RUN < n;
       x += 2 * RUN) {
    Loaded loaded;
    load_taps (reader, packing, at, offset + (gsize) x * packing.word_bytes,
        2 * RUN, &loaded);
    CTS_UNROLL
    for (int k = 0; k < 2 * RUN; k++)
      if (k <= RUN || x + k < n)
        add_tap (reader, packing, &loaded, k, weights[x + k], sums);
  }
  for (; x < n; x += RUN)
    add_run (reader, packing, at, offset + (gsize) x * packing.word_bytes,
        weights + x, n - x, sums);
}
