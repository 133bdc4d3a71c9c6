/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The loops for a CtsLineFilter. */
#pragma once

#include "host/convert/fixed/lanes.h"
#include "host/convert/fixed/loops.h"

/* What a loop knows of its filter. Pass it as a constant. */
typedef struct {
  CtsTapsForm form;
  int n_terms;
  bool folds, rounds, mirrors;
} Shape;

typedef struct {
  const guint8 *in[CTS_DOWN_TAPS];
  guint8 *out, *odd;
  Lanes weights[CTS_DOWN_TAPS];
  /* By term. For words that mirror, they weigh the two taps' difference. */
  Lanes factors[CTS_DOWN_TAPS / 2];
  Lanes swapped[CTS_DOWN_TAPS / 2];
  int shift, max, to_even;
  const guint16 *floors;
} Filter;

/* A quick filter's sums, for the lanes of its own line and of its mirror's. */
typedef struct {
  Dealt own, mirrored;
} Sums;

CTS_INLINE Lanes
load_tap (const Filter *f, Shape shape, int t, int which, gsize at)
{
  return lanes_load_once (f->in[which * shape.n_terms + t] + at);
}

CTS_INLINE Lanes
load_mean (const Filter *f, Shape shape, int t, gsize at)
{
  const Lanes first = load_tap (f, shape, t, 0, at);
  return shape.folds ? lanes_mean (first, load_tap (f, shape, t, 1, at))
                     : first;
}

CTS_INLINE Lanes
sum_fine (const Filter *f, Shape shape, gsize lane)
{
  const Lanes heaviest = load_mean (f, shape, 0, 2 * lane);
  Lanes sum = heaviest;
  CTS_UNROLL
  for (int t = 1; t < shape.n_terms; t++)
    sum += lanes_weigh (
        load_mean (f, shape, t, 2 * lane) - heaviest, f->weights[t]);
  if (!shape.rounds)
    return sum;
  sum += lanes_shift_down (sum, f->shift) & lanes_of (f->to_even);
  sum = lanes_excess (sum, lanes_load (f->floors + lane % CTS_DITHER_LANES));
  return lanes_min (lanes_shift_down (sum, f->shift), lanes_of (f->max));
}

CTS_INLINE Sums
sum_words (const Filter *f, Shape shape, gsize lane)
{
  Sums sums;
  CTS_UNROLL
  for (gsize v = 0; v < 2; v++) {
    const gsize at = 2 * lane + v * VECTOR_BYTES;
    Lanes sum = lanes_of (CTS_WORD_CENTRE), skew = { 0 };
    CTS_UNROLL
    for (int t = 0; t < shape.n_terms; t++) {
      const Lanes first = load_tap (f, shape, t, 0, at),
                  second = shape.folds ? load_tap (f, shape, t, 1, at)
                                       : lanes_of (0);
      sum += lanes_weigh (first + second, f->weights[t]);
      if (shape.mirrors)
        skew += lanes_weigh (first - second, f->factors[t]);
    }
    sums.own.v[v] = sum + skew;
    sums.mirrored.v[v] = sum - skew;
  }
  return sums;
}

CTS_INLINE Sums
sum_bytes (const Filter *f, Shape shape, gsize lane)
{
  const Lanes start = lanes_of (shape.rounds ? 0 : -CTS_WORD_CENTRE);
  Sums sums = { { { start, start } }, { { start, start } } };
  CTS_UNROLL
  for (int t = 0; t < shape.n_terms; t++) {
    const Dealt both = dealt_from_bytes (
        load_tap (f, shape, t, 0, lane), load_tap (f, shape, t, 1, lane));
    CTS_UNROLL
    for (int v = 0; v < 2; v++) {
      sums.own.v[v] += lanes_weigh (
          lanes_mix_bytes (both.v[v], f->factors[t]), f->weights[t]);
      if (shape.mirrors)
        sums.mirrored.v[v] += lanes_weigh (
            lanes_mix_bytes (both.v[v], f->swapped[t]), f->weights[t]);
    }
  }
  return sums;
}

CTS_INLINE Lanes
round_to_bytes (Shape shape, Dealt sums)
{
  const Lanes share = lanes_of (1 << (CTS_TAP_BITS - CTS_WORD_SHIFT));
  const Lanes bytes = dealt_to_bytes ((Dealt){
      { lanes_weigh (sums.v[0], share), lanes_weigh (sums.v[1], share) } });
  return shape.form == CTS_TAPS_WORDS ? bytes_sort (bytes) : bytes;
}

/* Makes two vectors of lanes, from @lane on. */
CTS_INLINE void
filter_turn (const Filter *f, Shape shape, gsize lane)
{
  Dealt words;
  if (shape.form == CTS_TAPS_FINE) {
    words.v[0] = sum_fine (f, shape, lane);
    words.v[1] = sum_fine (f, shape, lane + N_LANES);
  } else if (!shape.rounds) {
    words = dealt_sort (sum_bytes (f, shape, lane).own);
  } else {
    const Sums sums = shape.form == CTS_TAPS_WORDS ? sum_words (f, shape, lane)
                                                   : sum_bytes (f, shape, lane);
    lanes_store (f->out + lane, round_to_bytes (shape, sums.own));
    if (shape.mirrors)
      lanes_store (f->odd - 2 + lane, round_to_bytes (shape, sums.mirrored));
    return;
  }
  lanes_store (f->out + 2 * lane, words.v[0]);
  lanes_store (f->out + 2 * lane + VECTOR_BYTES, words.v[1]);
}

CTS_INLINE CtsAhead
filter_as (const CtsRowArgs *args, gssize row, CtsAhead ahead, Shape shape)
{
  const CtsFixedTaps *taps = args->taps;
  const CtsRounding *rounding = &args->op->filter.rounding;
  const gssize count = args->count, pace = args->pace;
  const int n_taps = shape.n_terms << shape.folds;
  Filter f;

  f.out = args->out[0];
  f.odd = args->out[2];
  f.shift = rounding->shift;
  f.max = rounding->max;
  f.to_even = rounding->to_even;
  f.floors = rounding->floors[(gsize) row % CTS_DITHER_ROWS];
  CTS_UNROLL
  for (int t = 0; t < n_taps; t++)
    f.in[t] = args->lines[taps->places[t]];
  CTS_UNROLL
  for (int t = 0; t < shape.n_terms; t++) {
    f.weights[t] = lanes_of (taps->weights[t]);
    if (!shape.folds)
      continue;
    f.factors[t] = lanes_of (taps->factors[t]);
    f.swapped[t] = lanes_of (GUINT16_SWAP_LE_BE (taps->factors[t]));
  }

  G_STATIC_ASSERT (CTS_TURN_VECTORS == 2);
  for (gssize lane = 0; lane < count; lane += 2 * N_LANES) {
    ahead = cts_ahead_advance (ahead, pace);
    filter_turn (&f, shape, lane);
  }
  return ahead;
}

/* clang-format off */
#define DEFINE_FILTER(name, ...) CTS_ROW_LOOP (name, filter_as, (Shape){ __VA_ARGS__ })
#define DEFINE_SINGLES(name, form, rounds) \
  DEFINE_FILTER (name##_1, form, 1, false, rounds, false) \
  DEFINE_FILTER (name##_4, form, 4, false, rounds, false) \
  DEFINE_FILTER (name##_6, form, 6, false, rounds, false) \
  DEFINE_FILTER (name##_12, form, 12, false, rounds, false) \
  static const CtsRowLoop name[] = { [1] = name##_1, [4] = name##_4, [6] = name##_6, [12] = name##_12 };
#define DEFINE_FOLDS(name, form, rounds) \
  DEFINE_FILTER (name##_1, form, 1, true, rounds, false) \
  DEFINE_FILTER (name##_3, form, 3, true, rounds, false) \
  DEFINE_FILTER (name##_4, form, 4, true, rounds, false) \
  DEFINE_FILTER (name##_6, form, 6, true, rounds, false) \
  static const CtsRowLoop name[] = { [1] = name##_1, [3] = name##_3, [4] = name##_4, [6] = name##_6 };

DEFINE_SINGLES (fine_to_fine, CTS_TAPS_FINE, false)
DEFINE_SINGLES (fine_to_codes, CTS_TAPS_FINE, true)
DEFINE_SINGLES (words_to_bytes, CTS_TAPS_WORDS, true)
DEFINE_FOLDS (fold_fine_to_fine, CTS_TAPS_FINE, false)
DEFINE_FOLDS (fold_fine_to_codes, CTS_TAPS_FINE, true)
DEFINE_FOLDS (fold_words_to_bytes, CTS_TAPS_WORDS, true)
DEFINE_FOLDS (fold_bytes_to_words, CTS_TAPS_BYTES, false)
DEFINE_FOLDS (fold_bytes_to_bytes, CTS_TAPS_BYTES, true)
DEFINE_FILTER (mirror_words, CTS_TAPS_WORDS, CTS_UP_TAPS / 2, true, true, true)
DEFINE_FILTER (mirror_bytes, CTS_TAPS_BYTES, CTS_UP_TAPS / 2, true, true, true)
/* clang-format on */

static CtsRowLoop
find_filter (const CtsLineFilter *filter, const CtsFixedTaps *taps)
{
  const int n = taps->n_terms;
  if (filter->mirrors)
    return taps->form == CTS_TAPS_BYTES ? mirror_bytes : mirror_words;
  if (taps->form == CTS_TAPS_BYTES)
    return filter->rounds ? fold_bytes_to_bytes[n] : fold_bytes_to_words[n];
  if (taps->form == CTS_TAPS_WORDS)
    return taps->folds ? fold_words_to_bytes[n] : words_to_bytes[n];
  if (taps->folds)
    return filter->rounds ? fold_fine_to_codes[n] : fold_fine_to_fine[n];
  return filter->rounds ? fine_to_codes[n] : fine_to_fine[n];
}
