/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A warp's pass that only interpolates bytes and moves them within their words.
 * Its rows inside the picture need no floats. */
#pragma once

#include "plan/step.h"

typedef struct {
  int from, to; /* the input's plane and the output's */
  int word_bytes; /* on both sides: 1, 2 or 4 */
  /* For each byte of four output words: 4 times its place in the input's word,
   * plus the word's number; or the top bit, where @fill gives it. */
  guint8 order[16];
  guint32 fill;
} CtsBilinear8Plane;

typedef struct {
  int source;
  int n_planes; /* 0 where the pass is not such */
  CtsBilinear8Plane planes[CTS_MAX_PLANES];
} CtsBilinear8;

CtsBilinear8 cts_bilinear8_of (const CtsStep *step, const CtsPass *pass);
