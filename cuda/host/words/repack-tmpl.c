/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Defines REPACK, which fills a tile of a repacking step. */
#include "host/words/words.h"

#ifdef __clang__
#define INDEPENDENT _Pragma ("clang loop vectorize(assume_safety)")
#else
#define INDEPENDENT _Pragma ("GCC ivdep")
#endif

CTS_INLINE void
move_row (CtsRepack repack, CtsRepackKind kind, bool packs, guint8 *packed,
    CtsRows planar)
{
  const int n_whole = repack.width / cts_repack_group_pixels (kind);

  INDEPENDENT
  for (int group = 0; group < n_whole; group++)
    cts_repack_group (&repack, kind, packs, true, packed, &planar, group);
  if (n_whole < repack.n_groups)
    cts_repack_group (&repack, kind, packs, false, packed, &planar, n_whole);
}

CTS_INLINE void
repack_row (
    const CtsRepack *repack, CtsRepackKind kind, const CtsTile *tile, int y)
{
  if (repack->packs)
    move_row (*repack, kind, true, cts_frame_row (tile->dst, 0, y),
        cts_repack_order (repack, tile->src, y));
  else
    move_row (*repack, kind, false, cts_frame_row (tile->src, 0, y),
        cts_repack_order (repack, tile->dst, y));
}

CTS_INLINE void
pack_bytes (CtsRepack repack, const CtsTile *tile, int y)
{
  const CtsWord16 *luma = (CtsWord16 *) cts_frame_row (tile->src, 0, y),
                  *chroma = (CtsWord16 *) cts_frame_row (tile->src, 1, y);
  CtsWord32 *out = (CtsWord32 *) cts_frame_row (tile->dst, 0, y);
  const int n_whole = repack.width / 2;

  INDEPENDENT
  for (int x = 0; x < n_whole; x++)
    out[x] = cts_repack_bytes (&repack, luma[x], chroma[x]);
  if (n_whole < repack.n_groups)
    out[n_whole] = cts_repack_bytes (
        &repack, *(const guint8 *) &luma[n_whole], chroma[n_whole]);
}

CTS_INLINE void
move_alpha (int in_bytes, int out_bytes, int width, const CtsTile *tile, int y)
{
  const guint8 *in = in_bytes ? cts_frame_row (tile->src, 3, y) : NULL;
  guint8 *out = cts_frame_row (tile->dst, 3, y);

  INDEPENDENT
  for (int x = 0; x < width; x++)
    cts_repack_alpha (in_bytes, out_bytes, in, out, x);
}

void
REPACK (const CtsCpuKernel *kernel, const CtsTile *tile)
{
  const CtsRepack *repack = &kernel->step->repack;
  const CtsRange rows = cts_tile_share (kernel, tile, repack->rows);

  for (int y = rows.lo; y < rows.hi; y++)
    if (repack->kind == CTS_REPACK_TENS)
      repack_row (repack, CTS_REPACK_TENS, tile, y);
    else if (repack->kind == CTS_REPACK_PAIRS)
      repack_row (repack, CTS_REPACK_PAIRS, tile, y);
    else if (repack->kind == CTS_REPACK_PIXELS)
      repack_row (repack, CTS_REPACK_PIXELS, tile, y);
    else if (repack->kind == CTS_REPACK_BYTES)
      pack_bytes (*repack, tile, y);
    else if (repack->alpha_bytes[1] == 2)
      move_alpha (1, 2, repack->width, tile, y);
    else if (repack->alpha_bytes[0] == 2)
      move_alpha (2, 1, repack->width, tile, y);
    else
      move_alpha (repack->alpha_bytes[0] > 0, 1, repack->width, tile, y);
}
