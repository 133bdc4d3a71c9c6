/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An axis's weights, in the form that the CPU's filter loop reads.
 *
 * Neighbouring outputs share most of their samples, so they are filtered
 * together, as a band: a list of taps, each one sample with its weight in every
 * output of the band. A list can name any samples, so the loop knows nothing of
 * edges, repeats or skipped lines.
 *
 * A section is the outputs of one tile. The samples that it uses are numbered
 * as slots, which is how the tile's buffers hold them. */
#pragma once

#include "plan/filter/axis.h"

#define CTS_BAND 4 /* outputs in a band */

typedef struct {
  float weights[CTS_BAND];
  int sample; /* in the plane */
  int slot; /* in the section */
} CtsTap;

/* Consecutive samples in consecutive slots. */
typedef struct {
  int sample, slot, count;
} CtsRun;

typedef struct {
  gsize first_run;
  int n_runs, n_slots; /* 0 where the section is all border */
  int shortest_run;
  gboolean copies; /* it has one run, whose samples are its outputs */
} CtsSection;

typedef struct {
  CtsTap *taps;
  gsize *first_tap; /* of each band, and the end of the last */
  float *cover; /* of each output */
  CtsRun *runs;
  CtsSection *sections;
  int n_bands, per_section;
  int max_slots; /* of a section */
} CtsBands;

/* @section_size is a multiple of CTS_BAND. A run takes in gaps of up to
 * @max_gap unused samples. Returns FALSE when memory runs out; clear @bands
 * either way. */
gboolean cts_bands_init (
    CtsBands *bands, const CtsAxis *axis, int section_size, int max_gap);
void cts_bands_clear (CtsBands *bands);
