/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A separable filter for large outputs. A warp walks down a strip of tiles. It
 * filters each 16 rows of the input across only once, and keeps such blocks in
 * a ring in shared memory for the tiles that follow. */
#pragma once

#include "device/common/layouts.cuh"
#include "device/common/quads.cuh"
#include "device/scale/products.cuh"
#include "device/scale/zones.cuh"

namespace rolling
{

constexpr int RESIDENT_BLOCKS = 4; /* on a multiprocessor */

/* The bands along x in a strip, for a pass of this @kind. Where a tile is
 * little work, two share the walk's own. */
constexpr __host__ __device__ int
bands_across (Samples samples, CtsPassKind kind)
{
  return kind == CTS_PASS_LUMA ||
          (kind == CTS_PASS_CHROMA && samples == Samples::BYTES)
      ? 2
      : 1;
}

/* A source's blocks in a warp's room. It has a slot for as many as a band may
 * read. */
struct Ring {
  static constexpr int MOST_SLOTS = 15;

  int slots, start;

  __device__ __forceinline__ uint32_t slot_of (int block) const
  {
    return block - slots * (int) ((block + .5f) * cts_reciprocal (slots));
  }
};

struct Source {
  Bands axes[2];
  Ring ring;
};

struct Pass {
  int n_bands; /* along y */
  int strip_bands; /* WARP_SIZE at most */
  Zones zones;
  Source sources[CTS_N_SOURCES];
  Prefetch prefetches[WARPS]; /* by component */
};

struct Params {
  CtsIo io;
  Quads quads;
  Layouts layouts;
  LaunchGrid launch_grid;
  bool follows_builder; /* the kernel before it makes the tables */
  bool skips_luma; /* pass 1 has no use for it, as between two matrices */
  int room; /* for a warp's rings in shared memory, in uint4 */
  Pass passes[CTS_MAX_PASSES];
};

using Kernel = void (*) (Params);

/* NULL where there is none. With @apart, pass 0 writes luma and pass 1 chroma.
 */
Kernel find_kernel (Samples samples, CtsReads reads, bool apart);

} // namespace rolling
