/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A chroma filter in fixed point. */
#pragma once

#include "plan/convert.h"

/* A fine line has codes of this many bits, over this zero. The rest
 * is room for the ringing of two filters. */
#define CTS_FINE_BITS 14
#define CTS_FINE_ZERO (1 << CTS_FINE_BITS)

#define CTS_TAP_BITS 15

/* 8-bit codes between two quick filters are shifted up by this, and are
 * signed about their centre. */
#define CTS_WORD_SHIFT 6
#define CTS_WORD_CENTRE (128 << CTS_WORD_SHIFT)

/* The first form keeps flat input exact. The others are quicker, but the
 * rounding of their products would show in anything finer than 8-bit codes. */
typedef enum {
  /* The heaviest term, plus each other's difference from it, weighed. Where it
   * folds, a term is the mean of two taps. */
  CTS_TAPS_FINE,
  /* Each term is two taps of a byte, times small whole @factors. */
  CTS_TAPS_BYTES,
  /* After that one. Where it folds, a term is the sum of two taps. */
  CTS_TAPS_WORDS,
} CtsTapsForm;

typedef struct {
  CtsTapsForm form;
  int n_terms; /* 1, 3, 4, 6 or 12 */
  bool folds; /* each term has two taps */
  /* From the filter's first tap. Each term's second follows all the first. */
  int places[CTS_DOWN_TAPS];
  gint16 weights[CTS_DOWN_TAPS];
  /* For bytes, two signed ones. For words, a weight for the first tap less the
   * second, which only a filter that mirrors heeds. */
  guint16 factors[CTS_DOWN_TAPS / 2];
} CtsFixedTaps;

/* What is known of a line's values, in its own units. */
typedef struct {
  double lo, hi; /* from its zero */
  double error;
} CtsBounds;

/* Whether a quick filter can make both parities of what @weights double. */
bool cts_fixed_taps_mirror (const float weights[2][CTS_UP_TAPS]);

/* From @n @weights. It takes @bounds through the filter, and makes their error
 * G_MAXFLOAT where @form cannot serve. */
CtsFixedTaps cts_fixed_taps_of (CtsTapsForm form, const float *weights, int n,
    bool mirrors, CtsBounds *bounds);
