/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Takes a row through a pyramid. It defines LOOPS, and is compiled once for
 * each instruction set. */

/* Where GCC shares a comparison between branches, it cannot vectorise the loop.
 */
#ifndef __clang__
#pragma GCC optimize("no-tree-pre")
#endif

#include "host/warp/pyramid/choose-tmpl.h"

#ifdef __AVX2__
#include "host/x86/windows-avx2.h"
#else
#include "host/warp/pyramid/windows-plain.h"
#endif

static int
survey (const CtsLevels *levels, const CtsWarpRow *row, guint64 wanted,
    CtsDemand demands[CTS_WARP_WIDTH])
{
  Shapes shapes;
  Windows windows;
  CtsDemand demand = { 0 };
  int n = 0;

  for (wanted = choose_windows (levels, row, wanted, &shapes, &windows); wanted;
       wanted &= wanted - 1) {
    const int i = __builtin_ctzll (wanted);
    const CtsRange columns = find_columns (&windows, i);
    const int top = windows.top[i], rows = windows.size[1][i];

    if (!n || demand.key != shapes.key[i]) {
      demand = (CtsDemand){ 0 };
      n++;
    }
    cts_demand_add (&demand,
        &(CtsDemand){ .key = shapes.key[i],
            .lo = { columns.lo, top },
            .hi = { columns.hi, top + rows },
            .window = { columns.hi - columns.lo, rows },
            .taps_ns = (gint64) windows.taps_ns[i],
            .saving_ns = (gint64) (shapes.exact_ns[i] - windows.taps_ns[i] -
                CTS_WINDOW_NS) });
    demands[n - 1] = demand;
  }
  return n;
}

/* What each sample's level holds. */
typedef struct {
  Integers depths, first[2], size[2];
} Extents;

CTS_INLINE void
look_up_levels (const CtsLevels *levels, const Shapes *shapes, Extents *extents,
    Places *places)
{
  guint64 runs = find_runs (shapes->key);
  do {
    const int from = __builtin_ctzll (runs);
    const CtsLevel level = levels->levels[levels->serving[shapes->key[from]]];
    CTS_NO_UNROLL
    for (int k = 0; k < GROUP; k++) {
      extents->depths[from + k] = level.name.depth;
      CTS_UNROLL
      for (int a = 0; a < 2; a++) {
        extents->first[a][from + k] = level.first[a];
        extents->size[a][from + k] = level.size[a];
      }
      places->start[from + k] = level.start;
      places->stride[from + k] = level.stride;
      places->period[from + k] = level.period;
    }
  } while (runs &= runs - 1);
}

/* Moves the windows to the levels that were made, and returns those that lie
 * within theirs. */
static guint64
find_places (const CtsLevels *levels, const Shapes *shapes, Windows *windows,
    Places *places)
{
  Extents extents;
  Integers holds;
  int n_moved = 0;

  look_up_levels (levels, shapes, &extents, places);
  for (int i = 0; i < CTS_WARP_WIDTH; i++)
    n_moved += extents.depths[i] != shapes->depth[i];
  if (n_moved)
    find_windows (levels, shapes, extents.depths, windows);

  CTS_INDEPENDENT
  for (int i = 0; i < CTS_WARP_WIDTH; i++) {
    const CtsRange columns = find_columns (windows, i);
    const int top = windows->top[i] - extents.first[1][i];

    holds[i] = (top >= 0) & (top + windows->size[1][i] <= extents.size[1][i]) &
        ((places->period[i] > 0) |
            ((columns.lo >= extents.first[0][i]) &
                (columns.hi <= extents.first[0][i] + extents.size[0][i])));
    places->start[i] += (holds[i] ? top : 0) * places->stride[i];
    windows->left[i] -= (float) extents.first[0][i];
  }
  return pack_flags (holds);
}

static guint64
sample (const CtsLevels *levels, const CtsWarpRow *row, guint64 wanted)
{
  Shapes shapes;
  Windows windows;
  Places places;

  wanted = choose_windows (levels, row, wanted, &shapes, &windows);
  if (wanted)
    wanted &= find_places (levels, &shapes, &windows, &places);
  if (wanted)
    sum_windows (levels, &shapes, &windows, &places, wanted,
        row->values + levels->bases->first * CTS_WARP_AREA);
  return wanted;
}

const CtsPyramidReaders LOOPS = { survey, sample };
