/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the loops of a bilinear8 pass share. */
#pragma once

#include "host/warp/row.h"

/* Weights are in fixed point, and each sample's add up to exactly this. */
#define CTS_TAP_ONE (1 << CTS_WEIGHT_BITS)

/* The two by two taps of each sample of a row. */
struct CtsBilinear8Taps {
  _Alignas(CTS_CACHE_LINE_BYTES) gint32 start[2][CTS_WARP_WIDTH];
  /* By row: the left tap's, and above it the right's. */
  gint32 weights[2][CTS_WARP_WIDTH];
};

/* Where one plane's words come from and go to. */
typedef struct {
  const guint8 *from; /* the picture's first */
  guint8 *to; /* the row's first */
  gsize from_stride_bytes, to_stride_bytes;
} CtsBilinear8Ends;

CTS_INLINE CtsBilinear8Ends
cts_bilinear8_ends (
    const CtsWarpRow *row, const CtsBilinear8Plane *plane, const CtsFrame *dst)
{
  const CtsSourceGrid *picture =
      &row->pass->sources[row->bilinear8->source].plane;
  const gsize from = row->src->stride_bytes[plane->from];
  const gsize to = dst->stride_bytes[plane->to];
  const gsize word_bytes = plane->word_bytes;
  return (CtsBilinear8Ends){ row->src->data[plane->from] +
        picture->lo[1] * from + picture->lo[0] * word_bytes,
    dst->data[plane->to] + row->y * to + row->x * word_bytes, from, to };
}

/* Asks for what the tile below reads in place of @from, what this tile reads
 * next, and what a tile further on writes in place of @to. */
CTS_INLINE void
cts_bilinear8_prefetch (const CtsBilinear8Ends *ends, const guint8 *from,
    const guint8 *to, gsize word_bytes)
{
  __builtin_prefetch (from + CTS_WARP_HEIGHT * ends->from_stride_bytes, 0, 2);
  __builtin_prefetch (
      from + 3 * ends->from_stride_bytes + CTS_CACHE_LINE_BYTES, 0, 3);
  __builtin_prefetch (to + word_bytes * 2 * CTS_WARP_WIDTH, 1, 3);
}

/* The loops of host/dsp.h. */
bool cts_bilinear8_place_avx2 (
    const CtsWarpRow *row, int n_rows, CtsBilinear8Taps *taps);
bool cts_bilinear8_place_avx512 (
    const CtsWarpRow *row, int n_rows, CtsBilinear8Taps *taps);
void cts_bilinear8_fill_avx2 (const CtsWarpRow *row, int n_rows,
    const CtsBilinear8Taps *taps, const CtsFrame *dst);
void cts_bilinear8_fill_avx512 (const CtsWarpRow *row, int n_rows,
    const CtsBilinear8Taps *taps, const CtsFrame *dst);
