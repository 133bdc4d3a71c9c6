/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An axis's weights, in the form that the CPU's filter loop reads.
 *
 * Neighbouring outputs share most of their samples, so they are filtered
 * together, as a group: a list of taps, each one sample with its weight in
 * every output of the group. A list can name any samples, so the loop knows
 * nothing of edges, repeats or skipped lines.
 *
 * A section is the outputs of one tile. The samples that it uses are numbered
 * as slots, which is how the tile's buffers hold them. */
#pragma once

#include "plan/filter/axis.h"

#define CTS_GROUP 4 /* outputs in a group */

typedef struct {
  float weights[CTS_GROUP];
  int sample; /* in the plane */
  int slot; /* in the section */
} CtsGroupTap;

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
  CtsGroupTap *taps;
  gsize *first_tap; /* of each group, and the end of the last */
  float *coverage; /* of each output */
  CtsRun *runs;
  CtsSection *sections;
  int n_groups, per_section;
  int max_slots; /* of a section */
} CtsTapGroups;

/* @section_size is a multiple of CTS_GROUP. A run takes in gaps of up to
 * @max_gap unused samples. Returns FALSE when memory runs out; clear
 * @tap_groups either way. */
gboolean cts_tap_groups_init (CtsTapGroups *tap_groups, const CtsAxis *axis,
    int section_size, int max_gap);
void cts_tap_groups_clear (CtsTapGroups *tap_groups);
