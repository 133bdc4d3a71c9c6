/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The unpack of host/dsp.h, compiled once for each
 * instruction set and left to the compiler's vectoriser. For its sake, choices
 * become constant arguments, and what a loop reads is copied to local
 * variables. */
#pragma once

#include "host/dsp.h"
#include "host/pixel/word.h"

CTS_INLINE const guint8 *
first_word (const CtsUnpackArgs *args, CtsComponent component, gsize row)
{
  return args->frame->data[component.plane] +
      (args->y + row) * args->frame->stride_bytes[component.plane] +
      (gsize) args->x * component.word_bytes;
}

/* Asks for the piece to the right, which is unpacked next unless rows come one
 * by one. */
CTS_INLINE void
prefetch_next (const guint8 *in, gsize bytes)
{
  for (gsize i = 0; i < bytes; i += CTS_CACHE_LINE_BYTES)
    __builtin_prefetch (in + bytes + i);
}

CTS_INLINE void
unpack_component (
    const CtsUnpackArgs *args, int c, int word_bytes, CtsType type)
{
  CtsComponent component = args->components[c];
  const gsize width = args->width & -CTS_WHOLE_STEP;

  component.type = type;
  if (type == CTS_TYPE_FLOAT)
    component.bits = 8 * word_bytes;
  for (int row = 0; row < args->height; row++) {
    const guint8 *in = first_word (args, component, row);
    float *out =
        args->out + row * args->row_stride + c * args->component_stride;
    if (args->height > 1)
      prefetch_next (in, width * word_bytes);
    CTS_INDEPENDENT
    for (gsize x = 0; x < width; x++)
      out[x] = cts_component_value (
          component, cts_word_read (in + x * word_bytes, word_bytes));
  }
}

/* Weighs what unpack_field() has left or, @from_words, four fields of one
 * 4-byte word. */
CTS_INLINE void
premultiply_pixels (const CtsUnpackArgs *args, bool from_words)
{
  const CtsColor color = *args->color;
  const gsize width = args->width & -CTS_WHOLE_STEP,
              stride = args->component_stride;
  CtsComponent components[4];
  memcpy (components, args->components, sizeof components);

  for (int row = 0; row < args->height; row++) {
    const guint8 *in = first_word (args, components[0], row);
    float *out = args->out + row * args->row_stride;
    if (from_words && args->height > 1)
      prefetch_next (in, 4 * width);
    CTS_INDEPENDENT
    for (gsize x = 0; x < width; x++) {
      const uint32_t word = from_words ? cts_word_read (in + 4 * x, 4) : 0;
      float pixel[4];
      CTS_UNROLL
      for (int c = 0; c < 4; c++)
        pixel[c] = from_words
            ? (float) (int) cts_component_get (components[c], word)
            : out[c * stride + x];
      cts_pixel_premultiply (&color, pixel);
      CTS_UNROLL
      for (int c = 0; c < 4; c++)
        out[c * stride + x] = pixel[c];
    }
  }
}

static void
unpack (const CtsUnpackArgs *args)
{
  bool one_word = args->n_components == 4;
  for (int c = 0; c < args->n_components; c++)
    one_word &= args->components[c].word_bytes == 4 &&
        args->components[c].plane == args->components[0].plane;
  if (one_word) {
    premultiply_pixels (args, true);
    return;
  }

  for (int c = 0; c < args->n_components; c++) {
    const int size = args->components[c].word_bytes;
    if (cts_component_is_float (args->components[c]) && size == 4)
      unpack_component (args, c, 4, CTS_TYPE_FLOAT);
    else if (cts_component_is_float (args->components[c]))
      unpack_component (args, c, 2, CTS_TYPE_FLOAT);
    else if (size == 1)
      unpack_component (args, c, 1, CTS_TYPE_INTEGER);
    else if (size == 2)
      unpack_component (args, c, 2, CTS_TYPE_INTEGER);
    else if (size == 3)
      unpack_component (args, c, 3, CTS_TYPE_INTEGER);
    else
      unpack_component (args, c, 4, CTS_TYPE_INTEGER);
  }
  if (args->n_components == 4)
    premultiply_pixels (args, false);
}
