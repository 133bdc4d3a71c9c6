/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Defines DEINTERLACE, which fills a tile of a deinterlacing step. */
#include "host/words/words.h"
#ifdef __AVX2__
#include "host/x86/bwdif-avx2.h"
#endif

typedef struct {
  const guint8 *at[CTS_N_FIELDS][CTS_FIELD_TAPS];
} Taps;

CTS_INLINE uint32_t
load (const guint8 *row, int bytes, int x)
{
  if (bytes == 1)
    return row[x];
  return bytes == 2 ? ((const CtsWord16 *) row)[x]
                    : ((const CtsWord32 *) row)[x];
}

CTS_INLINE void
store (guint8 *row, int bytes, int x, uint32_t word)
{
  if (bytes == 1)
    row[x] = (guint8) word;
  else if (bytes == 2)
    ((CtsWord16 *) row)[x] = (uint16_t) word;
  else
    ((CtsWord32 *) row)[x] = word;
}

CTS_INLINE void
interpolate_row (guint8 *restrict out, Taps taps, int count, CtsLanes lanes,
    uint32_t used, bool alone)
{
#ifdef __AVX2__
  if (lanes.bytes < 4 && lanes.bits <= SHORT_BITS && count >= SHORT_LANES) {
    for (int next = 0; next < count; next += SHORT_LANES) {
      const int x = MIN (next, count - SHORT_LANES);
      Shorts at[CTS_N_FIELDS][CTS_FIELD_TAPS];
      CTS_UNROLL
      for (int f = 0; f < CTS_N_FIELDS; f++) {
        CTS_UNROLL
        for (int t = 0; t < CTS_FIELD_TAPS; t++)
          at[f][t] = load_shorts (taps.at[f][t], x, lanes);
      }
      store_shorts (out, x, lanes,
          bwdif_shorts (
              at, (Shorts){ 0 } + (gint16) ((1 << lanes.bits) - 1), alone));
    }
    return;
  }
#endif
  for (int x = 0; x < count; x++) {
    CtsFieldWords words;
    CTS_UNROLL
    for (int f = 0; f < CTS_N_FIELDS; f++) {
      CTS_UNROLL
      for (int t = 0; t < CTS_FIELD_TAPS; t++)
        words.at[f][t] = t < cts_field_count_taps (f)
            ? load (taps.at[f][t], lanes.bytes, x)
            : 0;
    }
    store (out, lanes.bytes, x,
        cts_deinterlace_word (&words, lanes.bytes, lanes, alone) &
            (lanes.bytes == 4 ? used : ~0u));
  }
}

CTS_INLINE void
copy_row (
    guint8 *restrict out, const guint8 *in, int count, int bytes, uint32_t used)
{
  for (int x = 0; x < count; x++)
    store (out, bytes, x, load (in, bytes, x) & used);
}

CTS_INLINE void
fill_plane (
    const CtsCpuKernel *kernel, const CtsTile *tile, int p, CtsLanes lanes)
{
  const CtsDeinterlace *step = &kernel->step->deinterlace;
  const CtsFieldPlane *plane = &step->planes[p];
  const CtsFields *fields = tile->src->fields;
  const CtsRange pairs = cts_tile_share (kernel, tile, (plane->rows + 1) / 2);
  const int parity = fields->parity, count = plane->row_bytes / lanes.bytes;

  for (int k = pairs.lo; k < pairs.hi; k++) {
    const int shown = 2 * k + parity, missing = 2 * k + !parity;
    Taps taps;

    if (shown < plane->rows)
      copy_row (cts_frame_row (tile->dst, p, shown),
          cts_frame_row (&fields->fields[CTS_SHOWN_FIELD], p, k), count,
          lanes.bytes, step->used);
    if (missing >= plane->rows)
      continue;
    for (int f = 0; f < CTS_N_FIELDS; f++)
      for (int t = 0; t < CTS_FIELD_TAPS; t++)
        taps.at[f][t] = cts_frame_row (
            &fields->fields[f], p, cts_field_tap_row (plane, parity, f, k, t));
    guint8 *out = cts_frame_row (tile->dst, p, missing);
    if (fields->alone)
      interpolate_row (out, taps, count, lanes, step->used, true);
    else
      interpolate_row (out, taps, count, lanes, step->used, false);
  }
}

void
DEINTERLACE (const CtsCpuKernel *kernel, const CtsTile *tile)
{
  const CtsLanes lanes = kernel->step->deinterlace.lanes;

  for (int p = 0; p < kernel->step->deinterlace.n_planes; p++)
    if (lanes.bytes == 1)
      fill_plane (kernel, tile, p, (CtsLanes){ 1, 0, 8 });
    else if (lanes.bytes == 2)
      fill_plane (kernel, tile, p, (CtsLanes){ 2, lanes.shift, lanes.bits });
    else
      fill_plane (kernel, tile, p, (CtsLanes){ 4, 0, 10 });
}
