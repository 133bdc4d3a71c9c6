/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The filter of host/dsp.h, compiled once for each instruction set. The
 * including file defines:
 *
 *   Vector, of LANES floats
 *   vector_load (at, element, mask): LANES elements; @mask is for 16-bit ones
 *   vector_store_transposed (out, stride, a, b, c, d): lane i of each vector,
 *       side by side at out + i * stride */
#pragma once

#include <string.h>

#include "host/dsp.h"

/* 12 sums, 3 loads and a weight fill x86's 16 registers. */
#define VECTORS 3
#define STEP (VECTORS * LANES)

G_STATIC_ASSERT (CTS_GROUP == 4 && CTS_BLOCK % STEP == 0);

typedef struct {
  Vector v[CTS_GROUP][VECTORS];
} GroupSums;

CTS_INLINE gsize
element_bytes (CtsElement element)
{
  return element == CTS_ELEMENT_U8 ? 1 : (element == CTS_ELEMENT_U16 ? 2 : 4);
}

/* Sums STEP elements, from @e on, over the taps from @tap to before @end. */
CTS_INLINE void
sum_taps (const CtsFilterArgs *args, CtsElement element, int e,
    const CtsGroupTap *tap, const CtsGroupTap *end, GroupSums *sums)
{
  const gsize size = element_bytes (element);
  const guint8 *start = (const guint8 *) args->lines + e * size;
  const int mask = ((1 << args->component.bits) - 1) << args->component.shift;

  CTS_UNROLL
  for (int o = 0; o < CTS_GROUP; o++) {
    CTS_UNROLL
    for (int i = 0; i < VECTORS; i++)
      sums->v[o][i] = (Vector){ 0 };
  }
  for (; tap < end; tap++) {
    const int line = element == CTS_ELEMENT_FLOAT
        ? tap->slot
        : tap->sample - args->first_sample;
    const guint8 *at = start + line * args->line_bytes;
    if (element != CTS_ELEMENT_FLOAT)
      __builtin_prefetch (at + CTS_PREFETCH_BYTES);
    Vector in[VECTORS];
    CTS_UNROLL
    for (int i = 0; i < VECTORS; i++)
      in[i] = vector_load (at + size * LANES * i, element, mask);
    CTS_UNROLL
    for (int o = 0; o < CTS_GROUP; o++) {
      CTS_UNROLL
      for (int i = 0; i < VECTORS; i++)
        sums->v[o][i] += in[i] * tap->weights[o];
    }
  }
}

/* The same for any number of taps: short float sums, added up in double. */
CTS_INLINE void
sum_many_taps (const CtsFilterArgs *args, CtsElement element, int e,
    const CtsGroupTap *tap, const CtsGroupTap *end, GroupSums *sums)
{
  double totals[CTS_GROUP * STEP] = { 0 };
  float part[CTS_GROUP * STEP];
  while (tap < end) {
    const CtsGroupTap *stop = tap + MIN (end - tap, CTS_MAX_FLOAT_TAPS);
    sum_taps (args, element, e, tap, stop, sums);
    memcpy (part, sums, sizeof part);
    for (int i = 0; i < CTS_GROUP * STEP; i++)
      totals[i] += part[i];
    tap = stop;
  }
  for (int i = 0; i < CTS_GROUP * STEP; i++)
    part[i] = (float) totals[i];
  memcpy (sums, part, sizeof part);
}

CTS_INLINE void
store_sums (const CtsFilterArgs *args, CtsElement element, bool transposed,
    gsize e, gsize first_output, const GroupSums *sums)
{
  const gsize stride = args->out_stride;
  const float scale = element == CTS_ELEMENT_U16
      ? 1.f / (float) (1 << args->component.shift)
      : 1.f;

  CTS_UNROLL
  for (gsize i = 0; i < VECTORS; i++) {
    Vector v[CTS_GROUP];
    CTS_UNROLL
    for (int o = 0; o < CTS_GROUP; o++)
      v[o] = sums->v[o][i] * scale;
    if (transposed) {
      vector_store_transposed (
          args->out + (e + i * LANES) * stride + first_output, stride, v[0],
          v[1], v[2], v[3]);
      continue;
    }
    CTS_UNROLL
    for (int o = 0; o < CTS_GROUP; o++)
      memcpy (args->out + (first_output + o) * stride + e + i * LANES, &v[o],
          sizeof v[o]);
  }
}

CTS_INLINE void
filter_groups (const CtsFilterArgs *shared, CtsElement element, bool transposed)
{
  /* A copy that no store can alias. */
  const CtsFilterArgs args = *shared;
  const CtsGroupTap *taps = args.tap_groups->taps;
  const gsize *first_tap = args.tap_groups->first_tap + args.first_group;

  for (gsize group = 0; group < (gsize) args.n_groups; group++) {
    const CtsGroupTap *tap = taps + first_tap[group];
    const CtsGroupTap *end = taps + first_tap[group + 1];
    for (int next = 0; next < args.length; next += STEP) {
      /* In a plane, the last step overlaps the one before to stay in the row.
       */
      const int e =
          element == CTS_ELEMENT_FLOAT ? next : MIN (next, args.length - STEP);
      if (G_LIKELY (end - tap <= CTS_MAX_FLOAT_TAPS)) {
        GroupSums sums;
        sum_taps (&args, element, e, tap, end, &sums);
        store_sums (&args, element, transposed, e, group * CTS_GROUP, &sums);
      } else {
        GroupSums sums;
        sum_many_taps (&args, element, e, tap, end, &sums);
        store_sums (&args, element, transposed, e, group * CTS_GROUP, &sums);
      }
    }
  }
}

static void
filter (const CtsFilterArgs *args)
{
  filter_groups (args, CTS_ELEMENT_FLOAT, false);
}

static void
transpose (const float *lines, gsize line_stride, int length, float *out)
{
  for (gsize e = 0; e < (gsize) length; e += LANES)
    for (gsize line = 0; line < CTS_BLOCK; line += 4) {
      Vector v[4];
      CTS_UNROLL
      for (int i = 0; i < 4; i++)
        memcpy (&v[i], lines + (line + i) * line_stride + e, sizeof v[i]);
      vector_store_transposed (
          out + e * CTS_BLOCK + line, CTS_BLOCK, v[0], v[1], v[2], v[3]);
    }
}
