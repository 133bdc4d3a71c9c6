/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The store of host/dsp.h, written for the vectoriser as unpack-tmpl.h is. It
 * writes whole words, so passes that share them need the convert kernel. */
#pragma once

#include "host/dsp.h"
#include "host/pixel/word.h"

#define DITHER_PERIOD 8

typedef struct {
  CtsColor color;
  CtsStore store;
  CtsSums sums;
  guint8 *out; /* the rectangle's first word */
  gsize stride_bytes;
} StoreArgs;

/* What a loop knows of its words. Pass it as a constant. */
typedef struct {
  int first, last; /* they hold these components, and no others */
  int size_bytes;
  bool mixes;
  int float_bits;
} Words;

CTS_INLINE void
find_dither (const StoreArgs *args, int row, float *offsets)
{
  float period[DITHER_PERIOD];
  for (int i = 0; i < DITHER_PERIOD; i++)
    period[i] = cts_pixel_dither (&args->color, 0,
        cts_dither_rank (args->sums.x + i, args->sums.y + row));
  for (int x = 0; x < args->sums.width; x += DITHER_PERIOD)
    memcpy (offsets + x, period, sizeof period);
}

CTS_INLINE void
store_words (const StoreArgs *shared, Words words)
{
  const StoreArgs args = *shared;
  const gsize width = args.sums.width & -CTS_WHOLE_STEP,
              stride = args.sums.component_stride;
  static const float zeros[CTS_MAX_STORE_WIDTH];
  float pattern[CTS_MAX_STORE_WIDTH];
  const float *offsets = args.color.dither ? pattern : zeros;
  G_STATIC_ASSERT (CTS_MAX_STORE_WIDTH % DITHER_PERIOD == 0);

  for (int row = 0; row < args.sums.height; row++) {
    const float *values = args.sums.values + row * args.sums.row_stride;
    guint8 *out = args.out + row * args.stride_bytes;
    if (args.color.dither)
      find_dither (&args, row, pattern);
    CTS_INDEPENDENT
    for (gsize x = 0; x < width; x++) {
      float pixel[4];
      uint32_t codes[4];
      CTS_UNROLL
      for (int c = 0; c < 4; c++)
        pixel[c] = values[c * stride + x];
      cts_pixel_preround (&args.color, pixel);
      CTS_UNROLL
      for (int c = words.first; c <= words.last; c++) {
        float value = cts_pixel_convert (&args.color, words.mixes, c, pixel);
        if (!words.float_bits && c < 3)
          value += offsets[x];
        codes[c] = words.float_bits
            ? cts_pixel_keep (value, words.float_bits)
            : cts_pixel_round (value, args.color.max[c]);
      }
      cts_word_write (out + x * words.size_bytes, words.size_bytes,
          cts_store_word (
              &args.store, words.first, words.last - words.first + 1, codes));
    }
  }
}

CTS_INLINE void
store_integers (const StoreArgs *args, int first, int last, int size_bytes)
{
  if (args->color.mixes)
    store_words (args, (Words){ first, last, size_bytes, true, 0 });
  else
    store_words (args, (Words){ first, last, size_bytes, false, 0 });
}

/* Components that the pass has not made may not be numbers, so they must not be
 * weighed even by 0. */
CTS_INLINE void
store_floats (const StoreArgs *args, int c, int size_bytes)
{
  if (args->color.mixes)
    store_words (args, (Words){ c, c, size_bytes, true, 8 * size_bytes });
  else
    store_words (args, (Words){ c, c, size_bytes, false, 8 * size_bytes });
}

/* For words of component @c alone. */
CTS_INLINE void
store_component (const StoreArgs *args, int c)
{
  if (args->color.float_bits == 32)
    store_floats (args, c, 4);
  else if (args->color.float_bits)
    store_floats (args, c, 2);
  else if (args->store.size_bytes == 2)
    store_integers (args, c, c, 2);
  else
    store_integers (args, c, c, 1);
}

/* Each kind of word has a loop of its own. */
static void
store_plane (const StoreArgs *args)
{
  const int size = args->store.size_bytes;
  guint components = 0;
  for (int c = 0; c < 4; c++)
    components |= args->store.factor[c] ? 1u << c : 0;

  if (components == 0x1)
    store_component (args, 0);
  else if (components == 0x2)
    store_component (args, 1);
  else if (components == 0x4)
    store_component (args, 2);
  else if (components == 0x8)
    store_component (args, 3);
  else if (components == 0x6 && size == 2)
    store_integers (args, 1, 2, 2);
  else if (components == 0x6)
    store_integers (args, 1, 2, 4);
  else if (size == 3)
    store_integers (args, 0, 2, 3);
  else if (components == 0x7)
    store_integers (args, 0, 2, 4);
  else
    store_integers (args, 0, 3, 4);
}

static void
store_planes (const CtsColor *color, const CtsPass *pass, const CtsSums *sums,
    const CtsFrame *dst)
{
  for (int s = 0; s < pass->n_stores; s++) {
    const CtsStore *store = &pass->stores[s];
    const gsize stride = dst->stride_bytes[store->plane];
    store_plane (&(StoreArgs){
        .color = *color,
        .store = *store,
        .sums = *sums,
        .out = dst->data[store->plane] + sums->y * stride +
            (gsize) sums->x * store->size_bytes,
        .stride_bytes = stride,
    });
  }
}
