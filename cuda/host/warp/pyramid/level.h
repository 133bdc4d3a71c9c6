/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A pyramid's levels form trees. A root is a part of a base, or of its
 * transpose, in 16 bits. Each other level keeps every second row of its parent,
 * low-passed along a line that may lean. So a long footprint in any direction
 * has a level on which it covers few rows. */
#pragma once

#include "host/warp/pyramid/base.h"

#define CTS_N_BASES 16
#define CTS_MAX_DEPTH 7

/* A level's row is 2^depth of its root's, and its line moves by @slide columns
 * for each row. That is 45 degrees at most. */
typedef struct {
  int octave; /* of its base */
  int is_transposed, depth, slide;
} CtsLevelName;

/* A level's key is its place among all that there could be. Keys follow their
 * parents'. */
#define CTS_TREE_KEYS ((4 << CTS_MAX_DEPTH) + CTS_MAX_DEPTH - 3)
#define CTS_N_KEYS (2 * CTS_N_BASES * CTS_TREE_KEYS)

CTS_INLINE int
cts_level_key (CtsLevelName name)
{
  return (2 * name.octave + name.is_transposed) * CTS_TREE_KEYS +
      (name.depth ? (3 << name.depth) + name.depth - 4 + name.slide : 0);
}

CTS_INLINE CtsLevelName
cts_level_name (int key)
{
  const int tree = key / CTS_TREE_KEYS;
  CtsLevelName name = { tree / 2, .is_transposed = tree % 2 };

  while (cts_level_key (name) + (name.depth ? 1 << name.depth : 0) < key)
    name.depth++;
  name.slide = key - cts_level_key (name);
  return name;
}

/* No footprint may cover more of a row, which is also made in such pieces. */
#define CTS_LEVEL_COLUMNS 64
/* What may be read of a row from any place in its first period. */
#define CTS_LEVEL_READ (CTS_LEVEL_COLUMNS + 16)
/* Rows that are made together. */
#define CTS_LEVEL_BAND 16

/* A component's range is twice this, and leaves room for ringing. */
#define CTS_LEVEL_ONE 8192
#define CTS_LEVEL_MOST 14000

typedef struct CtsLevel CtsLevel;
struct CtsLevel {
  CtsLevelName name;
  const CtsLevel *parent;
  /* The columns and rows that it holds. With a @period, those columns stand for
   * all; otherwise that is 0. */
  int first[2], size[2], period;
  int stride, start; /* in samples; the second, among each component's */
};

/* What one source's footprints read. */
typedef struct {
  const CtsWarp *warp;
  const CtsGrid *grid;
  const CtsSource *source;
  /* Of base 1, in the source's samples. With 1, that axis is copied. */
  float spacings[2];
  float least_taps; /* a footprint with no more keeps its own */
  CtsBase bases[CTS_N_BASES];
  int n_bases; /* that are made */
  /* By key: the index of the nearest level that was made, or 0 for none. */
  guint16 serving[CTS_N_KEYS];
  CtsLevel *levels;
  int n_levels; /* the first is empty */

  gint16 *samples;
  gsize component_stride;
  float zeros[4], steps[4]; /* a component is its zero, plus so many steps */
  gint16 halving[CTS_LOWPASS_RADIUS]; /* for the taps between the rows kept */
  /* The kernel as polynomials around 16 nodes; see x86/windows-avx2.h. */
  gint8 values[16], fractions[16], slopes[16], curves[16];
} CtsLevels;

/* The floats that making a band of a root needs: a row of its base, and the
 * band's rows in 16 bits, with room to transpose one component. */
CTS_INLINE gsize
cts_root_count_scratch (const CtsBase *base)
{
  return cts_base_count_in_row (base) +
      (gsize) (base->count + 1) * base->grid.size[0] * CTS_LEVEL_BAND / 2;
}

#define CTS_KERNEL_NODES 15.5f /* within its radius */
