/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The loops of host/dsp.h over plan/color/pixel.h, compiled once for each
 * instruction set and left to the compiler's vectoriser. For its sake, choices
 * become constant arguments, and what a loop reads is copied to local
 * variables. */
#pragma once

#include "host/pixel/store-tmpl.h"

/* Unpacking */

CTS_INLINE const guint8 *
first_word (const CtsUnpackArgs *args, CtsComponent component, gsize row)
{
  return args->frame->data[component.plane] +
      (args->y + row) * args->frame->stride_bytes[component.plane] +
      (gsize) args->x * component.word_bytes;
}

/* Asks for the piece to the right, which is unpacked next. */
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
  const gsize width = args->width;

  component.type = type;
  if (type == CTS_TYPE_FLOAT)
    component.bits = 8 * word_bytes;
  for (int row = 0; row < args->height; row++) {
    const guint8 *in = first_word (args, component, row);
    float *out =
        args->out + row * args->row_stride + c * args->component_stride;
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
  const gsize width = args->width, stride = args->component_stride;
  CtsComponent components[4];
  memcpy (components, args->components, sizeof components);

  for (int row = 0; row < args->height; row++) {
    const guint8 *in = first_word (args, components[0], row);
    float *out = args->out + row * args->row_stride;
    if (from_words)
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

/* Finishing */

/* Completes components @first to @last, in place. The flags stand in for the
 * colour's own. */
CTS_INLINE void
complete_components (const CtsColor *shared, const CtsSums *sums, int first,
    int last, bool premultiply, bool has_chroma, bool has_alpha, bool isolates)
{
  CtsColor color = *shared;
  color.premultiply = premultiply;
  color.has_chroma = has_chroma;
  color.has_alpha = has_alpha;
  color.isolates = isolates;
  const gsize width = sums->width, stride = sums->component_stride;
  const float *main_x = sums->coverage_x[CTS_SOURCE_MAIN];
  const float *chroma_x = sums->coverage_x[CTS_SOURCE_CHROMA];

  for (int row = 0; row < sums->height; row++) {
    const float main_y = sums->coverage_y[CTS_SOURCE_MAIN][row];
    const float chroma_y = sums->coverage_y[CTS_SOURCE_CHROMA][row];
    float *values = sums->values + row * sums->row_stride;
    CTS_INDEPENDENT
    for (gsize x = 0; x < width; x++) {
      float pixel[4] = { 0 };
      CTS_UNROLL
      for (int c = first; c <= last; c++)
        pixel[c] = values[c * stride + x];
      cts_pixel_complete (
          &color, main_x[x] * main_y, chroma_x[x] * chroma_y, pixel);
      CTS_UNROLL
      for (int c = first; c <= last; c++)
        values[c * stride + x] = pixel[c];
    }
  }
}

CTS_INLINE void
complete_pixels (const CtsColor *color, const CtsSums *sums, bool premultiply)
{
  if (color->has_chroma && color->has_alpha)
    complete_components (color, sums, 0, 3, premultiply, true, true, false);
  else if (color->has_chroma)
    complete_components (color, sums, 0, 3, premultiply, true, false, false);
  else
    complete_components (
        color, sums, 0, 3, premultiply, false, color->has_alpha, false);
}

/* Writes the components that the input lacks and a store will read. */
static void
supply (const CtsColor *color, const CtsSums *sums)
{
  const gsize width = sums->width;
  for (int c = 1; c < 4; c++) {
    if (c < 3 ? color->has_chroma : color->has_alpha || color->max[3] == 0)
      continue;
    const float value = color->absent[c];
    for (int row = 0; row < sums->height; row++) {
      float *out =
          sums->values + c * sums->component_stride + row * sums->row_stride;
      for (gsize x = 0; x < width; x++)
        out[x] = value;
    }
  }
}

static void
complete_sums (const CtsColor *color, CtsPassKind kind, bool has_border,
    const CtsSums *sums)
{
  if (color->isolates && color->premultiply)
    complete_components (color, sums, 0, 3, true, true, true, true);
  else if (color->isolates && has_border)
    complete_components (color, sums, 0, 3, false, true, true, true);
  else if (color->premultiply && (has_border || color->has_alpha))
    complete_pixels (color, sums, true);
  else if (!has_border && kind == CTS_PASS_FULL)
    supply (color, sums);
  else if (!has_border)
    return;
  else if (kind == CTS_PASS_LUMA)
    complete_components (color, sums, 0, 0, false, true, false, false);
  else if (kind == CTS_PASS_CHROMA)
    complete_components (color, sums, 1, 2, false, true, false, false);
  else
    complete_pixels (color, sums, false);
}

static void
store_coverage (const CtsStep *step, bool has_border, const CtsSums *sums,
    const CtsFrame *dst)
{
  const int plane = cts_layout_n_planes (&step->out) - 1, width = sums->width;
  const float *across = sums->coverage_x[CTS_SOURCE_MAIN];
  for (int row = 0; row < sums->height; row++) {
    const float down = sums->coverage_y[CTS_SOURCE_MAIN][row];
    guint16 *out = (guint16 *) (dst->data[plane] +
                       (sums->y + row) * dst->stride_bytes[plane]) +
        sums->x;
    for (int x = 0; x < width; x++)
      out[x] = cts_coverage_encode (has_border ? across[x] * down : 1.f);
  }
}

static void
complete (const CtsStep *step, CtsPassKind kind, bool has_border,
    const CtsSums *sums, const CtsFrame *dst)
{
  if (step->out.has_coverage && kind != CTS_PASS_CHROMA)
    store_coverage (step, has_border, sums, dst);
  complete_sums (&step->color, kind, has_border, sums);
}

static bool
meets_border (const CtsSums *sums)
{
  int n_partial = 0;
  for (int s = 0; s < CTS_N_SOURCES; s++) {
    for (int x = 0; x < sums->width; x++)
      n_partial += sums->coverage_x[s][x] != 1.f;
    for (int y = 0; y < sums->height; y++)
      n_partial += sums->coverage_y[s][y] != 1.f;
  }
  return n_partial > 0;
}

static void
finish (const CtsStep *step, const CtsPass *pass, const CtsSums *sums,
    const CtsFrame *dst)
{
  complete (
      step, pass->kind, pass->has_border && meets_border (sums), sums, dst);
  store_planes (&step->color, pass, sums, dst);
}
