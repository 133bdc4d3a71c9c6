/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How weights lie in tensor-core operands: the contract between their builder
 * and the banded and two-stage kernels.
 *
 * A fragment is the 16x16 left operand of mma.m16n8k16, in half precision: 16
 * outputs by 16 input samples. Lane 4g + t holds outputs g and g + 8. */
#pragma once

#include "device/common/bands.cuh"
#include "device/common/launch.cuh"

constexpr int WARPS = 4; /* in a block */
constexpr int FRAGMENT = 16; /* outputs, and samples */
constexpr int BLOCK_TEXELS = 4; /* wide texels in a block along x */
constexpr int QUAD_SAMPLES = 4; /* the fewest in one of those */

enum class Samples {
  /* Bytes, with half-precision weights and rows: right to about 0.15 code. */
  BYTES,
  /* Bytes for a deeper output: weights and rows have two halves, as below. */
  FINE_BYTES,
  /* The same for 10 bits, which a half also holds exactly. */
  TEN_BITS,
  /* Up to 16 bits. Samples, weights and rows have a high and a low half, and
   * all products but low by low are summed: right to about 2^-19. */
  WORDS,
  /* Bytes times their alpha, in two halves as for WORDS. */
  PREMULTIPLIED,
  /* The same for 10 bits, with an alpha of 2. */
  PREMULTIPLIED_TEN,
  /* Light from 0 to 4, in two halves. Of four components, the last is alpha,
   * and weighs the others. */
  FLOATS,
};

constexpr __host__ __device__ bool
is_premultiplied (Samples samples)
{
  return samples == Samples::PREMULTIPLIED ||
      samples == Samples::PREMULTIPLIED_TEN;
}

/* Bytes enter the first product as subnormal halves, worth 2^-24 each. These
 * factors keep its result in the range of halves, and make the second's codes.
 */
constexpr float X_WEIGHT_SCALE = 1 << 14;
constexpr float Y_WEIGHT_SCALE = 1 << 10;

/* The tensor cores truncate as they sum. Past this length that could move a
 * flat picture by a code. Each guard bit that they lack halves it. At 16 bits,
 * PQ shows the last bit of a float at any length. */
static inline int
count_most_taps (const CtsStep *step, const CtsCapabilities *gpu)
{
  const int deep =
      cts_component_is_float (step->in.format->components[0]) ? 0 : 40;
  return (step->final_bits > 12 ? deep : 1024) >>
      (CTS_PROBED_GUARD_BITS - gpu->mma_guard_bits);
}

/* Whether its output needs weights and rows of two halves. An item of floats
 * does not, if a pass of whole RGB pixels makes it: only those can write one
 * from single halves. */
static inline bool
has_fine_output (const CtsStep *step)
{
  return step->out.format->components[0].bits > 8 &&
      !(step->out.is_item && step->out.format->model == CTS_MODEL_RGB &&
          cts_step_is_full (step));
}

static __host__ __device__ __forceinline__ int
block_samples (const CtsBanding &banding)
{
  return banding.texel_samples ? BLOCK_TEXELS * banding.texel_samples
                               : FRAGMENT;
}

static __host__ __device__ __forceinline__ int
block_fragments (const CtsBanding &banding)
{
  return block_samples (banding) / FRAGMENT * (banding.outputs / FRAGMENT) *
      banding.parts;
}

/* Words of 3 bytes are spread to 4 as they are fetched. */
constexpr __host__ __device__ int
spread_bytes (int word_bytes)
{
  return word_bytes == 3 ? 4 : word_bytes;
}

static inline CtsBanding
cut_fragments (const CtsAxis &axis, int outputs, int texel_samples, int parts,
    bool across, bool is_aligned = false)
{
  CtsBanding banding = cut_axis (axis, outputs, texel_samples);
  banding.is_aligned = is_aligned;
  banding.band_samples += is_aligned ? block_samples (banding) : 0;
  banding.parts = parts;
  banding.across = across;
  banding.band_fragments =
      cts_div_up (banding.band_samples, block_samples (banding)) *
      block_fragments (banding);
  return banding;
}

/* One axis's tables. */
struct Bands {
  const CtsBand *bands;
  const uint4 *fragments;
  const CtsRow *rows;
  int band_fragments, n_out;
  /* From texel or row @end on, a band is @period further back. */
  int end, period;

  static Bands of (const CtsTable &table, const CtsAxis &axis)
  {
    return { table.bands, table.fragments, table.rows,
      table.banding.band_fragments, axis.n_out, band_end (table.banding, axis),
      table.banding.period };
  }

  __device__ __forceinline__ float coverage (int o) const
  {
    return rows[min (o, n_out - 1)].coverage;
  }
};

/* A lane's place in one band. */
struct Band {
  int start, n_blocks;
  const uint4 *fragments;

  /* If it is @early, the kernel has yet to wait for the one before, and so its
   * L1 may be old. */
  __device__ __forceinline__ Band (
      const Bands &axis, int index, bool early = false)
      : fragments (axis.fragments +
            (size_t) index * axis.band_fragments * WARP_SIZE + threadIdx.x)
  {
    const int2 *from = (const int2 *) &axis.bands[index];
    const int2 header = early ? __ldcg (from) : *from;
    start = header.x;
    n_blocks = header.y;
  }

  /* Keeps part @share of @n. A block has @parts fragments, and is @length rows
   * or texels long. */
  __device__ __forceinline__ void take_share (
      unsigned share, unsigned n, int parts, int length)
  {
    const int first = n_blocks * share / n;
    n_blocks = n_blocks * (share + 1) / n - first;
    start += first * length;
    fragments += first * parts * WARP_SIZE;
  }
};

/* Where, counted in halves from the band's start, the weight of @sample for
 * @output lies. Its low-order part is one fragment further. */
static __device__ __forceinline__ int
weight_index (const CtsBanding &banding, unsigned output, unsigned sample)
{
  /* Along the output's rows, a lane's four results must be neighbours. */
  unsigned m = output % FRAGMENT;
  if (banding.across)
    m = m / 4 * 2 + m % 2 + (m & 2) * 4;

  unsigned fragment, t, pair;
  if (banding.texel_samples) {
    /* Lane t feeds each product four samples of its own texel. */
    int shift = __ffs (banding.texel_samples) - 1;
    unsigned texel = sample >> shift, within = sample - (texel << shift);
    fragment = texel / BLOCK_TEXELS * (banding.texel_samples / 4) + within / 4;
    t = texel % BLOCK_TEXELS;
    pair = within / 2 % 2;
  } else {
    fragment =
        sample / FRAGMENT * (banding.outputs / FRAGMENT) + output / FRAGMENT;
    t = sample / 2 % 4;
    pair = sample / 8 % 2;
  }
  unsigned lane = m % 8 * 4 + t, word = 2 * pair + m / 8;
  return ((fragment * banding.parts * WARP_SIZE + lane) * 4 + word) * 2 +
      sample % 2;
}
