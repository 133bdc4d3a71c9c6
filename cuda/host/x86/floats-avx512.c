/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The loops over floats for x86 with AVX-512. Their results are exactly those
 * of the loops for AVX2, to which they leave what is narrow or rare. */
#define CTS_WHOLE_STEP 64

#include "host/convert/convert.h"
#include "host/words/words.h"
#include "host/x86/scale-q14.h"
#include "host/x86/transpose-avx512.h"
#include "host/pixel/store-tmpl.h"
#include "host/pixel/unpack-tmpl.h"
#include "host/scale/slide-tmpl.h"

#define LANES 16
#define VECTORS 4
#define STEP (VECTORS * LANES)

/* One group of STEP elements of @size bytes, from element @e of the rows. Each
 * lane of a load holds several, which go to different vectors with no shuffle.
 */
CTS_INLINE void
sum_integers (const CtsFilterArgs *args, int size, gsize e,
    const CtsGroupTap *tap, const CtsGroupTap *end, float *out)
{
  const guint8 *start = (const guint8 *) args->lines + e * size;
  const int per_lane = 4 / size, shift = size == 1 ? 0 : args->component.shift;
  const guint mask =
      size == 1 ? 0xff : ((1u << args->component.bits) - 1) << shift;
  __m512 sums[VECTORS][CTS_GROUP] = { 0 };

  for (; tap < end; tap++) {
    const guint8 *at =
        start + (tap->sample - args->first_sample) * args->line_bytes;
    CTS_UNROLL
    for (int i = 0; i < VECTORS; i++) {
      const guint8 *load = at + i / per_lane * sizeof (__m512i);
      if (i % per_lane == 0)
        __builtin_prefetch (load + CTS_PREFETCH_BYTES + STEP);
      const __m512 in = _mm512_cvtepu32_ps (_mm512_loadu_si512 (load) &
          _mm512_set1_epi32 ((int) (mask << i % per_lane * 8 * size)));
      CTS_UNROLL
      for (int o = 0; o < CTS_GROUP; o++)
        sums[i][o] += in * tap->weights[o];
    }
  }
  CTS_UNROLL
  for (int i = 0; i < VECTORS; i++) {
    const float scale = 1.f / (float) (1u << (shift + i % per_lane * 8 * size));
    const int first = i / per_lane * per_lane * LANES + i % per_lane;
    CTS_UNROLL
    for (int o = 0; o < CTS_GROUP; o++)
      sums[i][o] *= scale;
    store_transposed (out + (e + first) * CTS_BLOCK,
        (gsize) per_lane * CTS_BLOCK, 4, sums[i]);
  }
}

/* One group of a block of floats, which is a vector and a half. */
CTS_INLINE void
sum_block (const CtsFilterArgs *args, const CtsGroupTap *tap,
    const CtsGroupTap *end, float *out)
{
  G_STATIC_ASSERT (CTS_BLOCK == LANES + LANES / 2);
  __m512 sums[CTS_GROUP] = { 0 };
  __m256 rest[CTS_GROUP] = { 0 };

  for (; tap < end; tap++) {
    const float *at = (const float *) ((const guint8 *) args->lines +
        tap->slot * args->line_bytes);
    const __m512 in = _mm512_loadu_ps (at);
    const __m256 last = _mm256_loadu_ps (at + LANES);
    CTS_UNROLL
    for (int o = 0; o < CTS_GROUP; o++) {
      const __m512 weight = _mm512_set1_ps (tap->weights[o]);
      sums[o] += in * weight;
      rest[o] += last * _mm512_castps512_ps256 (weight);
    }
  }
  store_transposed (out, args->out_stride, 4, sums);
  vector_store_transposed (out + LANES * args->out_stride, args->out_stride,
      rest[0], rest[1], rest[2], rest[3]);
}

static void
filter_transposed (const CtsFilterArgs *shared)
{
  const CtsFilterArgs args = *shared;
  const gsize *first_tap = args.tap_groups->first_tap + args.first_group;
  const bool floats = args.element == CTS_ELEMENT_FLOAT;
  bool suits = floats ? args.length == CTS_BLOCK
                      : args.length >= STEP && args.out_stride == CTS_BLOCK;
  for (int group = 0; group < args.n_groups; group++)
    suits &= first_tap[group + 1] - first_tap[group] <= CTS_MAX_FLOAT_TAPS;
  if (!suits) {
    cts_dsp_avx2.filter_transposed (shared);
    return;
  }

  for (gsize group = 0; group < (gsize) args.n_groups; group++) {
    const CtsGroupTap *tap = args.tap_groups->taps + first_tap[group];
    const CtsGroupTap *end = args.tap_groups->taps + first_tap[group + 1];
    float *out = args.out + group * CTS_GROUP;
    if (floats)
      sum_block (&args, tap, end, out);
    for (int next = 0; !floats && next < args.length; next += STEP) {
      const int e = MIN (next, args.length - STEP);
      if (args.element == CTS_ELEMENT_U8)
        sum_integers (&args, 1, e, tap, end, out);
      else
        sum_integers (&args, 2, e, tap, end, out);
    }
  }
}

static void
unpack_wide (const CtsUnpackArgs *args)
{
  CtsUnpackArgs part = *args;
  part.width &= -CTS_WHOLE_STEP;
  if (part.width)
    unpack (&part);
  part.x += part.width;
  part.out += part.width;
  part.width = args->width % CTS_WHOLE_STEP;
  if (part.width)
    cts_dsp_avx2.unpack (&part);
}

static void
store_wide (const CtsColor *color, const CtsPass *pass, const CtsSums *sums,
    const CtsFrame *dst)
{
  CtsSums part = *sums;
  part.width &= -CTS_WHOLE_STEP;
  if (part.width)
    store_planes (color, pass, &part, dst);
  part.x += part.width;
  part.values += part.width;
  part.width = sums->width % CTS_WHOLE_STEP;
  if (part.width)
    cts_dsp_avx2.store (color, pass, &part, dst);
}

void
cts_dsp_widen_floats (CtsDsp *dsp)
{
  dsp->name = "avx512";
  dsp->filter_transposed = filter_transposed;
  dsp->slide = slide;
  dsp->unpack = unpack_wide;
  dsp->store = store_wide;
  dsp->convert = cts_convert_fill_avx512;
  dsp->deinterlace = cts_deinterlace_fill_avx512;
  dsp->repack = cts_repack_fill_avx512;
}
