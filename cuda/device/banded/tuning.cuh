/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The banded kernel's numbers that come from measurement: the costs on an H100,
 * and the rest on an H200. Each names the benchmark's jobs that it is for. */
#pragma once

#include "device/scale/weight-layout.cuh"

/* A tile is long if 16x16 outputs read more rows than the first number, or more
 * columns and rows than the other two (nv12-4k-480p, nv12-4k-360p). */
constexpr int LONG_ROWS = 80, WIDE_COLUMNS = 112, WIDE_ROWS = 48;
/* Warps always share a tile if each then reads this much (the survey). */
constexpr int LONG_SHARE_BYTES = 20000;

/* Tall tiles need this many 16x16 outputs for each multiprocessor
 * (nv12-1080p-720p). Bytes are faster in short ones once those outputs read
 * more rows than this (nv12-4k-720p). */
constexpr int TALL_TILES_EACH = 13, TALL_BYTE_ROWS = 64;
/* They need more where luma and chroma each filter the input, or its words are
 * whole pixels (the survey). */
constexpr int BUSY_TALL_TILES_EACH = 40;

/* Microseconds for each part of a launch's work, fitted to the survey's
 * separable jobs. They give its time to about a fifth, which is enough to
 * choose by. */
constexpr struct {
  double launch = 1.3, megabyte = .26; /* of the input */
  /* On one multiprocessor: a block's fetches; its product with one component; a
   * component of a tile, for each warp that makes it. */
  double block = .008, product = .00105, tile = .046;
  double serial_block = .112, serial_product = .0148; /* in the slowest warp */
  double tall = .8; /* the share of all that in tall tiles */
  double long_twice = 1.2; /* where two passes read the input in long tiles */
} COSTS;

/* The warps that should fit on a multiprocessor, which caps their registers. */
constexpr __host__ __device__ int
resident_warps (Samples samples, bool full, CtsTileShape tile)
{
  if (tile == CTS_TILE_LONG)
    return 12;
  return samples == Samples::BYTES && !full && tile != CTS_TILE_SHORT ? 24 : 16;
}

/* A bit for each length of band, in blocks, that has a loop which holds its
 * weights in registers. @step is the size of the words that are being read, and
 * @main_step that of the input's first. The first rule that matches counts. */
constexpr __host__ __device__ unsigned
held_lengths (CtsTileShape tile, CtsPassKind kind, Samples samples,
    int main_step, int step, int planes)
{
  constexpr int ANY = -1, PER_PLANE = 0, JOINT = 1;
  constexpr int BYTES = (int) Samples::BYTES, TEN = (int) Samples::TEN_BITS,
                WORDS = (int) Samples::WORDS;
  /* clang-format off */
  constexpr struct { int key[5], first, last; } rules[] = {
    /* tile, passes, samples, main_step, step */
    { { CTS_TILE_LONG,  PER_PLANE, ANY,   ANY, 1 },   2, 4 }, /* nv12-4k-360p */
    { { CTS_TILE_LONG,  PER_PLANE, ANY,   ANY, ANY }, 3, 6 },
    { { CTS_TILE_LONG,  JOINT,  ANY,   ANY, 1 },   1, 3 }, /* the same to RGB */
    { { CTS_TILE_LONG,  JOINT,  ANY,   ANY, ANY }, 2, 4 },
    { { CTS_TILE_SHORT, PER_PLANE, BYTES, 1,   1 },   1, 2 }, /* nv12-4k-720p */
    { { CTS_TILE_SHORT, PER_PLANE, BYTES, 1,   ANY }, 3, 4 },
    { { CTS_TILE_TALL,  PER_PLANE, BYTES, 1,   2 },   1, 2 }, /* nv12-4k-1080p */
    { { CTS_TILE_TALL,  ANY,   BYTES, 4,   ANY }, 3, 3 }, /* rgbx-4k-1080p */
    { { CTS_TILE_TALL,  JOINT, BYTES, 2,   ANY }, 2, 2 }, /* YUY2 to RGB, halved */
    { { CTS_TILE_SHORT, JOINT, BYTES, 4,   ANY }, 3, 4 }, /* RGBx to a third */
    { { CTS_TILE_SHORT, JOINT, BYTES, 3,   ANY }, 3, 4 },
    { { ANY,            ANY,   TEN,   ANY, 2 },   2, 2 }, /* p010-4k-1080p */
    { { ANY,            ANY,   TEN,   ANY, ANY }, 3, 3 },
    { { ANY,            PER_PLANE, WORDS, ANY, 2 },   2, 2 }, /* light-nv12-4k-1080p */
    { { ANY,            PER_PLANE, WORDS, ANY, 4 },   3, 3 },
    { { ANY,            ANY,   ANY,   ANY, 1 },   1, 1 }, /* nv12-1080p-4k */
  };
  /* clang-format on */
  const int key[5] = { tile, kind == CTS_PASS_FULL ? JOINT : PER_PLANE,
    (int) samples, main_step, step };

  /* Two planes leave room for fewer. */
  const unsigned fitting =
      planes == 1 ? ~0u : (samples == Samples::WORDS ? 0 : 0xf);

  for (const auto &rule : rules) {
    bool matches = true;
    for (int i = 0; i < 5; i++)
      matches &= rule.key[i] == ANY || rule.key[i] == key[i];
    if (matches)
      return ((2u << rule.last) - (1u << rule.first)) & fitting;
  }
  return 0;
}
