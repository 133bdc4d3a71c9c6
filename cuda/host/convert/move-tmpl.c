/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Fills one tile for convert/move.h. It is compiled once for each instruction
 * set, with MOVE as the function's name. */
#include "host/convert/chroma-tmpl.h"

/* @place in the tile's first unit of @row. */
CTS_INLINE const guint8 *
locate (const Walk *w, const CtsShuffle *shuffle, CtsBytePlace place, gsize row)
{
  const CtsFrame *src = w->tile->src;
  if (place.source >= CTS_FILTERED)
    return (const guint8 *) w->lines->filtered[place.source - CTS_FILTERED] +
        place.offset;
  return src->data[place.source] + row * src->stride_bytes[place.source] +
      (gsize) (w->left >> (shuffle->unit_pixels - 1)) * place.step +
      place.offset;
}

#ifdef __AVX2__
/* The processor does not look so far ahead by itself. */
#define AHEAD_BYTES 1024

CTS_INLINE __m256i
load_twice (const guint8 *at)
{
  return _mm256_broadcastsi128_si256 (_mm_loadu_si128 ((const __m128i_u *) at));
}

/* Two chunks at a time, as far as they are in the tile. Returns the units done.
 */
CTS_INLINE int
shuffle_chunks_as (
    const Walk *w, const CtsShuffle *shuffle, int n_loads, int row, guint8 *out)
{
  const int units = shuffle->chunk_units;
  const int last =
      (w->width >> (shuffle->unit_pixels - 1)) - shuffle->overreach - 2 * units;
  const gsize out_step = (gsize) units * shuffle->unit_bytes;
  const __m256i keep = load_twice (shuffle->keep),
                flip = load_twice (shuffle->flip);
  const guint8 *in[CTS_MAX_LOADS];
  gsize steps[CTS_MAX_LOADS];
  __m256i picks[CTS_MAX_LOADS];
  CTS_UNROLL
  for (int i = 0; i < n_loads; i++) {
    in[i] = locate (w, shuffle, shuffle->loads[i], row);
    steps[i] = (gsize) units * shuffle->loads[i].step;
    picks[i] = load_twice (shuffle->picks[i]);
  }

  int done = 0;
  for (; done <= last; done += 2 * units, out += 2 * out_step) {
    __m256i bytes = _mm256_setzero_si256 ();
    CTS_UNROLL
    for (int i = 0; i < n_loads; i++) {
      bytes |= _mm256_shuffle_epi8 (
          _mm256_loadu2_m128i ((const __m128i_u *) (in[i] + steps[i]),
              (const __m128i_u *) in[i]),
          picks[i]);
      __builtin_prefetch (in[i] + AHEAD_BYTES);
      in[i] += 2 * steps[i];
    }
    __builtin_prefetch (out + AHEAD_BYTES, 1);
    bytes = (bytes & keep) ^ flip;
    if (out_step == CTS_CHUNK_BYTES)
      _mm256_storeu_si256 ((__m256i_u *) out, bytes);
    else
      _mm256_storeu2_m128i (
          (__m128i_u *) (out + out_step), (__m128i_u *) out, bytes);
  }
  return done;
}

static int
shuffle_chunks (const Walk *w, const CtsShuffle *shuffle, int row, guint8 *out)
{
  switch (shuffle->n_loads) {
    case 0:
      return shuffle_chunks_as (w, shuffle, 0, row, out);
    case 1:
      return shuffle_chunks_as (w, shuffle, 1, row, out);
    case 2:
      return shuffle_chunks_as (w, shuffle, 2, row, out);
    case 3:
      return shuffle_chunks_as (w, shuffle, 3, row, out);
    default:
      return shuffle_chunks_as (w, shuffle, CTS_MAX_LOADS, row, out);
  }
}
#else
#define shuffle_chunks(w, shuffle, row, out) 0
#endif

/* Makes the tile's part of a row at @out, from the sources' @row. */
static void
shuffle_row (const Walk *w, const CtsShuffle *shuffle, int row, guint8 *out)
{
  const gsize size = shuffle->unit_bytes;
  const gsize done = shuffle_chunks (w, shuffle, row, out);
  for (gsize b = 0; b < size; b++) {
    const CtsByteMove byte = shuffle->bytes[b];
    const gsize units = (w->width - byte.pixel + shuffle->unit_pixels - 1) >>
        (shuffle->unit_pixels - 1);
    const guint8 *in =
        byte.keep ? locate (w, shuffle, byte.from, row) : &byte.keep;
    const gsize step = byte.keep ? byte.from.step : 0;
#pragma GCC unroll 4
    for (gsize u = done; u < units; u++)
      out[u * size + b] = (in[u * step] & byte.keep) ^ byte.flip;
  }
}

/* Makes the field's row of pixels @i. Chroma comes with the last of its rows.
 */
static void
make_row (Walk *w, int i)
{
  const CtsMover *mover = w->mover;
  const CtsStep *step = mover->parent.step;
  const CtsFrame *dst = w->tile->dst;

  if (mover->filters && (step->out.format->sub_y == 1 || i % 2))
    filter_chroma (w, i);
  for (int p = 0; p < mover->n_planes; p++) {
    const CtsShuffle *shuffle = &mover->planes[p];
    const int halved = mover->sub_y[p] - 1;
    const int row = (i >> halved) * step->convert.n_fields + w->field;
    if (row < mover->rows[p] && (!halved || i % 2))
      shuffle_row (w, shuffle, row,
          dst->data[p] + row * dst->stride_bytes[p] +
              (gsize) (w->left >> (shuffle->unit_pixels - 1)) *
                  shuffle->unit_bytes);
  }
}

void
MOVE (const CtsCpuKernel *kernel, const CtsTile *tile)
{
  const CtsSums area = cts_tile_sums (kernel, tile);
  const int n_fields = kernel->step->convert.n_fields;
  const int top = area.y / n_fields,
            bottom = top + 2 * cts_div_up (area.height, 2 * n_fields);

  for (int field = 0; field < n_fields; field++) {
    Walk w = { .mover = (const CtsMover *) kernel,
      .tile = tile,
      .lines = (CtsMoveLines *) tile->scratch,
      .field = field,
      .left = area.x,
      .width = area.width,
      .loaded = G_MININT };
    for (int i = top; i < bottom; i++)
      make_row (&w, i);
  }
}
