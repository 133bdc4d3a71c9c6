/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The taps of a bilinear8 pass. It is compiled for AVX2 and for AVX-512. */
#include <immintrin.h>

#include "host/warp/bilinear8-taps.h"

#ifdef __AVX512F__
#define PLACE_TAPS cts_bilinear8_place_avx512
#define LANES 16
#define ROUND _mm512_cvtps_epi32
#else
#define PLACE_TAPS cts_bilinear8_place_avx2
#define LANES 8
#define ROUND _mm256_cvtps_epi32
#endif

typedef float Floats __attribute__ ((vector_size (4 * LANES)));
typedef gint32 Ints __attribute__ ((vector_size (4 * LANES)));

/* A number for each sample of a row. */
typedef union {
  float each[CTS_WARP_WIDTH];
  Floats groups[CTS_WARP_WIDTH / LANES];
} Numbers;

/* @at is in fixed point, from the centre of the picture's first sample. Makes
 * @outside negative in the lanes where a tap is not in the picture. */
CTS_INLINE void
place_row (const Numbers at[2], const CtsSourceGrid *plane,
    CtsBilinear8Taps *taps, Ints *outside)
{
  CTS_UNROLL
  for (int g = 0; g < CTS_WARP_WIDTH / LANES; g++) {
    Ints part[2];
    CTS_UNROLL
    for (int a = 0; a < 2; a++) {
      /* What does not fit, and NaN, become the lowest integer. */
      const Ints fixed = (Ints) ROUND (at[a].groups[g]);
      const Ints start = fixed >> CTS_WEIGHT_BITS;
      ((Ints *) taps->start[a])[g] = start;
      part[a] = fixed & (CTS_TAP_ONE - 1);
      *outside |= start | (plane->size[a] - 2 - start);
    }
    const Ints both = (part[0] * part[1] + CTS_TAP_ONE / 2) >> CTS_WEIGHT_BITS;
    const Ints below = part[1] - both;
    ((Ints *) taps->weights[0])[g] =
        (CTS_TAP_ONE - part[0] - below) | (part[0] - both) << 16;
    ((Ints *) taps->weights[1])[g] = below | both << 16;
  }
}

CTS_INLINE bool
place_rows (
    const CtsWarpRow *row, bool projects, int n_rows, CtsBilinear8Taps *taps)
{
  const CtsHomography map = row->step->warp.first;
  const CtsGrid grid = row->pass->grid;
  const int left = row->x, top = row->y;
  CtsSourceGrid plane = row->pass->sources[row->bilinear8->source].plane;
  CTS_UNROLL
  for (int a = 0; a < 2; a++) {
    plane.offset[a] = (plane.offset[a] - .5f) * CTS_TAP_ONE;
    plane.scale[a] *= CTS_TAP_ONE;
  }

  Ints outside = { 0 };
  for (int y = 0; y < n_rows; y++) {
    Numbers at[2];
    CTS_INDEPENDENT
    for (int i = 0; i < CTS_WARP_WIDTH; i++) {
      const CtsPosition pos = projects
          ? cts_position_project (&map, cts_grid_position (&grid, 0, left + i),
                cts_grid_position (&grid, 1, top + y))
          : cts_warp_row_get (row, i);
      const CtsFootprint footprint = cts_footprint_of (&pos, &grid, &plane);
      at[0].each[i] = footprint.at[0];
      at[1].each[i] = footprint.at[1];
    }
    place_row (at, &plane, &taps[y], &outside);
  }

  gint32 any = 0;
  for (int i = 0; i < LANES; i++)
    any |= outside[i];
  return any >= 0;
}

bool
PLACE_TAPS (const CtsWarpRow *row, int n_rows, CtsBilinear8Taps *taps)
{
  return n_rows > 1 ? place_rows (row, true, n_rows, taps)
                    : place_rows (row, false, 1, taps);
}
