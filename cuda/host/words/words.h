/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The steps that move words: deinterlacing and repacking. A tile is a band of
 * whole rows. */
#pragma once

#include "host/kernel.h"

/* Each is compiled for every instruction set. */
void cts_deinterlace_fill_c (const CtsCpuKernel *kernel, const CtsTile *tile);
void cts_deinterlace_fill_avx2 (
    const CtsCpuKernel *kernel, const CtsTile *tile);
void cts_deinterlace_fill_avx512 (
    const CtsCpuKernel *kernel, const CtsTile *tile);
void cts_repack_fill_c (const CtsCpuKernel *kernel, const CtsTile *tile);
void cts_repack_fill_avx2 (const CtsCpuKernel *kernel, const CtsTile *tile);
void cts_repack_fill_avx512 (const CtsCpuKernel *kernel, const CtsTile *tile);

/* The rows of @tile, of @count in all. */
CTS_INLINE CtsRange
cts_tile_share (const CtsCpuKernel *kernel, const CtsTile *tile, int count)
{
  const int n_tiles = cts_div_up (kernel->pass->height, kernel->size[1]);
  return (CtsRange){ count * tile->row / n_tiles,
    count * (tile->row + 1) / n_tiles };
}
