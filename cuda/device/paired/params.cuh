/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A separable filter from packed pixels to subsampled YUV, which
 * makes luma and chroma from one reading of the input. A block makes a strip:
 * 32 samples of luma along x, and their 16 of chroma. */
#pragma once

#include "device/scale/mix.cuh"

namespace paired
{

constexpr int RESIDENT_WARPS = 16; /* on a multiprocessor */
/* In a strip: two bands of luma, and then one of each component of chroma. */
constexpr int CHANNELS = 4;

/* 16 rows of a strip that are filtered across, in shared memory. They and the
 * weights along y have PARTS halves. Those along x always have one. */
template <int PARTS>
using Rows = uint4[CHANNELS][PARTS][WARP_SIZE];

struct Params : Finish {
  bool follows_builder; /* the kernel before it makes the tables */
  Prefetch prefetch;
  Mix mix;
  Bands axes[CTS_MAX_PASSES][2];
  int bands[CTS_MAX_PASSES]; /* along y in a strip: 32 in all, at most */
  /* By pair of neighbours in a quad, and component: the two bytes of each in
   * which it lies. With 8 bits, component 0 brings component 1 along. */
  uint32_t selectors[2][3];
  uint32_t shifts[3]; /* within those */
};

using Kernel = void (*) (Params);

/* @deep samples have 10 bits, and others 8. */
Kernel find_kernel (bool deep, int parts);

} // namespace paired
