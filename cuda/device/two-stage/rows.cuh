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

constexpr int CHUNK_TEXELS = 4; /* that a warp filters down */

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

/* How warps divide bands along y. One of the two is at its least. */
struct Division {
  int shift; /* 1 << @shift warps share each band's blocks */
  int bands_each; /* that a warp makes in turn: fewer than WARP_SIZE */
};

/* The bands along y that one launch makes. */
struct Share : Division {
  int first_band, n_bands;
  int top_band; /* the first in the rows */
};

/* What the first stage makes of its texels. */
enum class Taking {
  BYTES, /* each by itself */
  TRIPLES, /* the same, from four pixels of 24 bits */
  TENS, /* samples of 10 bits in 16 */
  PACKED_TENS, /* three of those in a word */
  WEIGHED, /* a plane of bytes, weighed by alpha's in halves */
  PREMULTIPLIED, /* the same for pixels of four bytes */
  PACKED, /* other pixels of one word, decoded in single precision */
  PLANES, /* the same from a word for each component */
};

/* Whether samples are filtered as they are, as subnormal halves. */
constexpr __host__ __device__ bool
takes_codes (Taking taking)
{
  return taking <= Taking::PACKED_TENS;
}

constexpr __host__ __device__ bool
weighs_in_halves (Taking taking)
{
  return taking == Taking::WEIGHED || taking == Taking::PREMULTIPLIED;
}

constexpr __host__ __device__ bool
is_decoded (Taking taking)
{
  return taking >= Taking::PACKED;
}

/* Whether a warp filters all the components of its pixels, and not those of one
 * plane. */
constexpr __host__ __device__ bool
takes_pixels (Taking taking)
{
  return taking >= Taking::PREMULTIPLIED;
}

/* Whether a pair of halves is one component of two pixels, and not two bytes of
 * a word. */
constexpr __host__ __device__ bool
pairs_pixels (Taking taking)
{
  return takes_pixels (taking) || taking == Taking::PACKED_TENS;
}

/* How the first stage sums. */
enum class Precision {
  SINGLE, /* weights and rows are halves */
  FINE, /* they have two parts */
  LONG, /* and each block is added outside the tensor cores, which truncate */
};

/* On a multiprocessor: blocks of the first stage, and roomy ones of the second.
 */
constexpr int DOWN_BLOCKS = 5, ROOMY_BLOCKS = 4;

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
  int pass;
  Share share;
  int columns, lines; /* of blocks */
  int first_texel, n_chunks, width;
  Layout layout;
  uint32_t masks[2]; /* of low and high bytes, without any spare bits */
  int shift; /* of a sample in its 16 bits */
  Bands axis;
  Rows rows;
  /* By a sample's place in its word, or by component where they are decoded:
   * its channel, or -1, and what is stored for its sum. */
  signed char channels[4];
  float gains[4], bias;
};

constexpr int MAX_READERS = 4 * CTS_MAX_PASSES;

struct DownParams {
  CtsReader reader;
  CtsColor color;
  Quads quads;
  /* Each row of the grid has a share of every reader's lines, so that both
   * passes read a part of the frame at about one time. */
  int end_blocks[MAX_READERS]; /* in such a row, after each reader's */
  bool follows_builder; /* the kernel before it makes the tables */
  bool is_fine, mixes;
  float scales[2]; /* of decoded colour and alpha, into the range of halves */
  /* From two words, the bytes of components 0 and 1, and of 2 and 3. */
  uint32_t selectors[2];
  Mix mix;
  Reader readers[MAX_READERS];
};

struct Source {
  Bands axes[2];
  Rows rows; /* with no channels if the pass does without them */
};

struct AcrossParams : Finish {
  LaunchGrid launch_grid;
  Share shares[CTS_MAX_PASSES];
  Source sources[CTS_MAX_PASSES][CTS_N_SOURCES];
};

using DownKernel = void (*) (DownParams);
using AcrossKernel = void (*) (AcrossParams);

/* @fine weights and rows have two parts. A @roomy kernel has fewer warps, which
 * load more at once. */
DownKernel find_down (Taking taking, Precision precision);
AcrossKernel find_across (bool fine, bool joint, bool alpha, bool roomy);

} // namespace two_stage
