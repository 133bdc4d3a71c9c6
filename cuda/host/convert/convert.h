/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The kernel for any convert step, in floats. It walks down a tile a row at a
 * time, and makes all passes at once. */
#pragma once

#include "host/kernel.h"

#define CTS_CONVERT_WIDTH CTS_MAX_STORE_WIDTH
#define CTS_CONVERT_HEIGHT 64
/* Pixels on either side of a tile, for the taps of chroma. */
#define CTS_CONVERT_MARGIN 16

/* One component of one row. The padding spreads lines over the cache. */
typedef float CtsLine[CTS_CONVERT_WIDTH + 2 * CTS_CONVERT_MARGIN + 64];

/* A thread's working memory. */
typedef struct {
  CtsLine pixels[4], chroma[4];
  CtsLine in_rows[CTS_UP_TAPS][2], out_rows[CTS_DOWN_TAPS][2]; /* rings */
  CtsLine in_chroma[2], spare[3];
  guint8 bytes[2][CTS_CONVERT_WIDTH]; /* of each pass, where they share words */
} CtsConvertLines;

void cts_convert_fill_c (const CtsCpuKernel *kernel, const CtsTile *tile);
void cts_convert_fill_avx2 (const CtsCpuKernel *kernel, const CtsTile *tile);
void cts_convert_fill_avx512 (const CtsCpuKernel *kernel, const CtsTile *tile);
