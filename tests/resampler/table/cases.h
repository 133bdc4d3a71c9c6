/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The one table of cases that every back end must pass. */
#pragma once

#include "support/pattern.h"

/* The far side shrinks 8 times along the rows, and twice as much across. */
#define RECEDING "256x256 -> 256x128 dest-corners=<112,0,144,0,256,128,0,128>"

/* From getPerspectiveTransform, for a bird's-eye view of 120x160 from 320x180.
 * Its w is negative over the whole output. */
#define ROAD "<-0.425,-0.68,127.5,0,-2.12,212,0,-0.01142857,1>"
#define NEGATED_ROAD "<0.425,0.68,-127.5,0,2.12,-212,0,0.01142857,-1>"

/* A value known without the reference, as the word in memory. Every sample of
 * @component in the rectangle holds @word + @per_x * x, or up to @range more.
 */
typedef struct {
  char component; /* of "YUVA" or "RGBA"; 0 ends a list */
  int left, top, right, bottom; /* inclusive */
  int word, per_x, range;
} Literal;

typedef enum {
  /* Many jobs: each runs once for each set of fast paths, and on one more
   * arrangement of frames and threads, rather than on all of them. */
  CASE_SWEEP = 1 << 0,
  /* Run on frames that are not even aligned to their texels. */
  CASE_ODD_ADDRESSES = 1 << 1,
  /* A real photograph takes the pattern's place. */
  CASE_PHOTOGRAPH = 1 << 2,
  /* Only the literals judge: no bound holds, or the taps are countless. */
  CASE_NO_REFERENCE = 1 << 3,
  /* The jobs are endings for walk_map(). */
  CASE_RANDOM_MAPS = 1 << 4,
  /* Each component must hold one code throughout. */
  CASE_FLAT = 1 << 5,
} CaseFlags;

typedef struct {
  const char *group; /* neighbouring rows of one group are one test */
  const char *jobs; /* for job_expand(); NULL: a seeded random walk */
  Pattern pattern;
  CaseFlags flags;
  const Literal *literals;
} Case;

extern const Case cases[], color_cases[], warp_cases[];
extern const guint n_cases, n_color_cases, n_warp_cases;

/* The jobs of @row, thinned out under CTS_TEST_QUICK. */
GPtrArray *case_jobs (const Case *row);
