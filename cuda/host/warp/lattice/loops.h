/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The loops of host/dsp.h that make a pyramid's levels, and probe them. */
#pragma once

#include <string.h>

#include "host/warp/lattice/lattice.h"
#include "host/warp/lattice/level.h"

#define CTS_PROBE_PHASES 256
#define CTS_PROBE_TAPS 6
/* A row of a tile's probes, with those that its filter reaches. */
#define CTS_PROBE_COLUMNS (CTS_WARP_WIDTH + CTS_CELL_WIDTH)
#define CTS_JITTERS 1024

typedef struct {
  /* A probe's share in each of the output samples around it, from the last to
   * the first. They add up to 1. */
  float weights[CTS_PROBE_PHASES + 1][CTS_PROBE_TAPS];
  int n_taps; /* all of them, or 4 */
  float jitters[CTS_JITTERS + CTS_PROBE_COLUMNS]; /* from -0.5 to 0.5 */
} CtsProbeTables;

struct CtsProbeArgs {
  const CtsProbeTables *tables;
  const CtsLattice *lattice;
  const CtsLevel *level;
  const CtsGrid *grid;
  int x, y; /* the tile's first sample */
  float *values; /* the source's first component, as in CtsWarpRow */
};

void cts_level_reduce_c (const CtsDsp *dsp, const CtsLevel *level,
    const CtsFrame *src, int band, float *scratch);
void cts_level_reduce_avx2 (const CtsDsp *dsp, const CtsLevel *level,
    const CtsFrame *src, int band, float *scratch);
void cts_lattice_probe_c (const CtsProbeArgs *args);
void cts_lattice_probe_avx2 (const CtsProbeArgs *args);
