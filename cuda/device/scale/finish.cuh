/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The end of a separable filter whose first direction left its results as
 * halves: from a warp's 16x16 sums to the output, in any format. */
#pragma once

#include "device/scale/tile-sums.cuh"
#include "device/scale/zones.cuh"
#include "device/tensor/write-item.cuh"

/* Lane 4g + t holds outputs 4t to 4t + 3 of rows g and g + 8. */
using TileSums = float[2][4];

struct Finish {
  CtsIo io;
  bool transposes;
  float gains[4], centres[4]; /* from a component's sum to its value */
  Zones zones[CTS_MAX_PASSES];

  static Finish of (const CtsLaunch *launch)
  {
    Finish finish = { *launch->io, launch->step->transposed };
    for (int p = 0; p < launch->step->n_passes; p++)
      finish.zones[p].init (launch->step->passes[p]);
    return finish;
  }
};

/* Writes tiles of pass @p. The axis LAST was filtered second; only if that is x
 * may the step be transposed. */
template <bool FINE, CtsPassKind KIND, bool ALPHA, int LAST>
struct TileWriter {
  static constexpr int FIRST = Written<KIND>::first;
  static constexpr int END = KIND == CTS_PASS_LUMA ? 1 : 3 + ALPHA;

  const Finish &finish;
  const int p;
  const Bands *const main, *const chroma; /* their axes */
  const CtsIo &io = finish.io;

  /* Gives the border its share in the pixel @along the input's axes. Returns
   * its coverage. */
  __device__ __forceinline__ float complete (
      const CtsColor &color, const int (&along)[2], float pixel[4]) const
  {
    const float last[2] = { main[LAST].coverage (along[LAST]),
      chroma[LAST].coverage (along[LAST]) };
    const float coverage = last[0] * main[!LAST].coverage (along[!LAST]);
#pragma unroll
    for (int c = FIRST; c < END; c++)
      pixel[c] += finish.centres[c] * (last[c == 1 || c == 2] - 1);
    const float chroma_coverage =
        last[1] * chroma[!LAST].coverage (along[!LAST]);
/* Rows that have been through the matrix are not quite 0 where they have no
 * picture. */
#pragma unroll
    for (int c = FIRST; c < END && KIND != CTS_PASS_FULL; c++)
      pixel[c] = coverage == 0 ? 0 : pixel[c];
    cts_pixel_complete (&color, coverage, chroma_coverage, pixel);
    return coverage;
  }

  /* @sums are by component. */
  __device__ __forceinline__ void write (
      int x_band, int y_band, TileSums *sums) const
  {
    const CtsWriter &writer = io.writers[p];
    const bool turned = LAST == 0 && finish.transposes;
    int x = (turned ? y_band : x_band) * FRAGMENT + threadIdx.x % 4 * 4;
    int y = (turned ? x_band : y_band) * FRAGMENT + threadIdx.x / 4;
    /* What follows from these would otherwise be kept in registers all along.
     */
    asm volatile("" : "+r"(x), "+r"(y));
    __builtin_assume (x % 4 == 0);
    float pixels[2][4][4] = {};
    if constexpr (LAST == 0)
      if (turned)
#pragma unroll
        for (int c = FIRST; c < END; c++)
          transpose (sums[c]);
    if (x >= writer.width)
      return;
#pragma unroll
    for (int k = 0; k < 8; k++)
#pragma unroll
      for (int c = FIRST; c < END; c++)
        pixels[k / 4][k % 4][c] =
            sums[c][k / 2 % 2][k / 4 * 2 + k % 2] * finish.gains[c] +
            finish.centres[c];

    CtsColor color = io.color;
    color.has_alpha = ALPHA;
    color.has_chroma |= KIND != CTS_PASS_FULL || ALPHA;
    color.premultiply &= KIND == CTS_PASS_FULL && FINE;
    const Zone zone = finish.zones[p].at (
        writer, x_band * FRAGMENT, y_band * FRAGMENT, FRAGMENT, FRAGMENT);
    float coverages[8];
    fill_zone (zone, color, pixels, coverages);
    if (zone == Zone::EDGE) {
#pragma unroll
      for (int k = 0; k < 8; k++) {
        const int at[2] = { x + k % 4, y + k / 4 * 8 };
        coverages[k] =
            complete (color, { turned ? at[1] : at[0], turned ? at[0] : at[1] },
                pixels[k / 4][k % 4]);
      }
    } else if (KIND == CTS_PASS_FULL && zone == Zone::PICTURE) {
#pragma unroll
      for (int k = 0; k < 8; k++)
        if (!ALPHA)
          pixels[k / 4][k % 4][3] = 1;
        else if (color.premultiply)
          cts_pixel_isolate (true, 1, 1, pixels[k / 4][k % 4]);
    }

    if (FINE && KIND != CTS_PASS_CHROMA && io.coverage) {
      write_coverage<4> (io, p, x, y, coverages);
      write_coverage<4> (io, p, x, y + 8, coverages + 4);
    }

    round_written<KIND, FINE ? Depth::ANY : Depth::INTEGER, ALPHA> (
        io, p, x, y, 8, pixels, [&] (auto written, const auto &codes) {
          constexpr CtsPassKind WRITTEN = decltype (written)::value;
          if ((FINE || KIND == CTS_PASS_FULL) && !ALPHA && WRITTEN == KIND &&
              io.item.element_bytes)
            write_item<WRITTEN> (io, x, y, 8, codes);
          else
            write_codes_unrolled<WRITTEN, !FINE> (writer, x, y, 8, codes);
        });
  }
};
