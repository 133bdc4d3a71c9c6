/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Moving samples between a packing that the kernels cannot read and planes of
 * 16 bits; from NV16 to YUY2 and its kin; or between two planes of alpha. */
#pragma once

#include "plan/format.h"

typedef enum {
  CTS_REPACK_TENS, /* 4:2:2 with chroma first, and three samples to a word */
  CTS_REPACK_PAIRS, /* 4:2:2 with luma first */
  CTS_REPACK_PIXELS,
  CTS_REPACK_ALPHA,
  CTS_REPACK_BYTES, /* 4:2:2 of 8 bits, which is only packed */
} CtsRepackKind;

typedef struct {
  CtsRepackKind kind;
  bool packs; /* the output is the packed side */
  CtsPacking packing;
  int alpha_bytes[2]; /* in and out; with none in, all is opaque */
  int byte_shifts[3]; /* of each component, in a word of bytes */
  int width, rows;
  int n_groups; /* in a row */
} CtsRepack;

/* The rows of one side's planes. */
typedef struct {
  guint8 *planes[CTS_MAX_PLANES];
} CtsRows;

/* Only the GPU needs them aligned, and sees to it. */
#ifdef __CUDACC__
typedef uint16_t CtsWord16;
typedef uint32_t CtsWord32;
#else
typedef uint16_t CtsWord16 __attribute__ ((aligned (1), may_alias));
typedef uint32_t CtsWord32 __attribute__ ((aligned (1), may_alias));
#endif

/* A group is the fewest pixels that fill whole words. */
CTS_INLINE int
cts_repack_group_pixels (CtsRepackKind kind)
{
  if (kind == CTS_REPACK_PAIRS || kind == CTS_REPACK_BYTES)
    return 2;
  return kind == CTS_REPACK_TENS ? 6 : 1;
}

CTS_INLINE guint8 *
cts_frame_row (const CtsFrame *frame, int plane, int y)
{
  return frame->data[plane] + y * frame->stride_bytes[plane];
}

/* Puts the planar side's rows in the order of the packing. */
CTS_INLINE CtsRows
cts_repack_order (const CtsRepack *repack, const CtsFrame *planar, int y)
{
  CtsRows rows;
  CTS_UNROLL
  for (int i = 0; i < 4; i++)
    rows.planes[i] = cts_frame_row (planar, repack->packing.order[i], y);
  return rows;
}

/* Unless the group is known to be @whole, samples past the row's end are passed
 * over, or packed as 0. */
CTS_INLINE void
cts_repack_group (const CtsRepack *repack, CtsRepackKind kind, bool packs,
    bool whole, guint8 *packed, const CtsRows *ordered, int group)
{
  const bool tens = kind == CTS_REPACK_TENS;
  const int n_samples = tens ? 12 : 4, shift = repack->packing.lanes.shift;
  uint32_t words[4];

  CTS_UNROLL
  for (int w = 0; w < 4; w++)
    words[w] = packs ? 0
                     : (tens ? ((CtsWord32 *) packed)[4 * group + w]
                             : ((CtsWord16 *) packed)[4 * group + w]);
  CTS_UNROLL
  for (int n = 0; n < n_samples; n++) {
    const bool luma = kind != CTS_REPACK_PIXELS && n % 2 == (int) tens;
    const int x =
        luma ? n_samples / 2 * group + n / 2 : n_samples / 4 * group + n / 4;
    const int w = tens ? n / 3 : n, at = tens ? 10 * (n % 3) : shift;
    const uint32_t max = kind == CTS_REPACK_PIXELS ? 0xffff : 0x3ff;
    CtsWord16 *sample = (CtsWord16 *) ordered->planes[n % 4] + x;

    if (!whole && (luma ? x : 2 * x) >= repack->width)
      continue;
    if (packs)
      words[w] |= (*sample & max) << at;
    else
      *sample = (uint16_t) (words[w] >> at & max);
  }
  CTS_UNROLL
  for (int w = 0; w < 4; w++)
    if (packs && tens)
      ((CtsWord32 *) packed)[4 * group + w] = words[w];
    else if (packs)
      ((CtsWord16 *) packed)[4 * group + w] = (uint16_t) words[w];
}

/* The word for two bytes of @luma, and two of @chroma. */
CTS_INLINE uint32_t
cts_repack_bytes (const CtsRepack *repack, uint32_t luma, uint32_t chroma)
{
  const int *shifts = repack->byte_shifts;
  return ((luma | luma << 8) & 0xff00ff) << shifts[0] |
      (chroma & 0xff) << shifts[1] | chroma >> 8 << shifts[2];
}

CTS_INLINE void
cts_repack_alpha (
    int in_bytes, int out_bytes, const guint8 *in, guint8 *out, int x)
{
  const uint32_t alpha = in_bytes == 2 ? ((const CtsWord16 *) in)[x]
                                       : (in_bytes ? in[x] : 255u) * 257;
  if (out_bytes == 2)
    ((CtsWord16 *) out)[x] = (uint16_t) alpha;
  else
    out[x] = (guint8) ((alpha + 128) / 257);
}
