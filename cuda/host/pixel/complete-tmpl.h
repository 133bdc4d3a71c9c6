/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The complete of host/dsp.h, written for the vectoriser as unpack-tmpl.h is.
 */
#pragma once

#include "host/dsp.h"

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
