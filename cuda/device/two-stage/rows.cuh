/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A separable filter in two launches, for any format, ratio and address mode.
 * The first filters the input down into rows of halves, and the
 * second filters those across. So the first knows no format of the output, and
 * the second none of the input. This is the contract between them. */
#pragma once

#include "device/common/quads.cuh"
#include "device/scale/mix.cuh"

namespace two_stage
{

constexpr int CHUNK_TEXELS = 8; /* that a warp filters down */

/* One source of a pass, filtered down. Each band of 16 rows has its channels in
 * turn, each channel its quads of columns, and each quad one or two parts: the
 * halves whose sum it is. */
struct Rows {
  static constexpr int LANES = FRAGMENT / 2; /* that hold one part of a quad */

  uint4 *data;
  int channels, first_quad, n_quads;

  __host__ __device__ __forceinline__ int channel_size (int parts) const
  {
    return n_quads * parts * LANES;
  }

  /* Lane 4g + t's share of a quad, as the left operand of a product: rows g and
   * g + 8. Neighbouring quads are spread over the banks. */
  __device__ __forceinline__ uint4 *at (int band, int quad, int parts) const
  {
    return data +
        (uint32_t) (band * channels * channel_size (parts) +
            quad * parts * LANES + (threadIdx.x / 4 ^ 2 * (quad % 4u)));
  }
};

/* The part of a pass that one launch makes. */
struct Share {
  int first_band, n_bands; /* along y */
  int shift; /* 1 << @shift warps share each band's blocks */
};

/* Components that a warp filters down together. */
struct Reader {
  /* A word's bytes, and those of a sample where that is more than one. */
  enum Layout {
    OF_1,
    OF_2,
    OF_4,
    OF_2_IN_2,
    OF_2_IN_4
  };

  int first, count; /* components */
  int end_column; /* of the grid, after this reader's */
  int first_texel, n_chunks, width;
  Layout layout;
  uint32_t mask; /* of all but the spare bits of deep samples */
  Bands axis;
  Rows rows;
  /* By a sample's place in its word, or by component where they are decoded:
   * its channel, or -1, and what is stored for its sum. */
  signed char channels[4];
  float gains[4], bias;
};

struct DownParams {
  CtsReader reader;
  CtsColor color;
  Quads quads;
  LaunchGrid launch_grid;
  Prefetch prefetch[4];
  Share shares[CTS_MAX_PASSES];
  bool is_fine, mixes;
  bool is_exact; /* one half holds a decoded sample */
  float scales[2]; /* of decoded colour and alpha, into the range of halves */
  Mix mix;
  Reader readers[CTS_MAX_PASSES][4];
};

struct Source {
  Bands axes[2];
  Rows rows; /* with no channels if the pass does without them */
};

struct AcrossParams : Finish {
  LaunchGrid launch_grid;
  Share shares[CTS_MAX_PASSES];
  int bands_each; /* along y, for a warp */
  Source sources[CTS_MAX_PASSES][CTS_N_SOURCES];
};

using DownKernel = void (*) (DownParams);
using AcrossKernel = void (*) (AcrossParams);

/* FINE weights and rows have two parts. */
DownKernel find_for_bytes (bool fine, bool triples),
    find_for_pixels (bool packed);
AcrossKernel find_across (bool fine, bool joint, bool alpha);

} // namespace two_stage
