/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Warps that reduce. The kernel lies along the output's axes, and a warp adds
 * each input sample around a tile of 8x8 outputs to all of them at once. So the
 * cost follows the samples seen, at any reduction, turn or lean. Tiles with no
 * patch are left to the queue. */
#pragma once

#include "device/common/quads.cuh"
#include "device/warp/deferred/guards.cuh"

namespace splat
{

struct Params {
  GuardedParams warp;

  int cells, phases; /* of the table */
  Quads quads; /* for their fields */
  float corners[CTS_N_SOURCES][2]; /* of the picture in its planes */
  /* How the taps of a patch that is INSIDE are read. Channels are single and
   * normalized, and become words as they are decoded. */
  enum {
    WORDS,
    CHANNELS,
    ANY
  } gathers;
  float scales[4]; /* from components to halves */
};

/* The weights for a tile's outputs, of samples at about one place. The 8 lanes
 * that load together each have a copy, in banks of its own. The copies are an
 * eighth of a phase apart, so the places' rounding errors cancel. */
struct alignas (128) Entry {
  static constexpr int COPIES = 8;
  uint4 copies[COPIES];
};

/* What the warps that share a tile hand on to each other. Each group's follows
 * the table in shared memory. */
struct Part {
  float2 sums[5][WARP_SIZE]; /* by channel, as in Sums */
  float centres[4];
};

struct Instance {
  void (*kernel) (Params);
  int warps; /* in a block */
};

/* For a main source of @count components; 0 if pass 0 is luma and pass 1
 * chroma. In files of their own, which compile side by side. */
Instance find_for_one_face (int count), find_for_faces (int count);

} // namespace splat
