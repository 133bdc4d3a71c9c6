/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "host/convert/fixed/taps.h"

typedef struct {
  int place;
  double weight;
} Tap;

/* Those that have any weight, the heaviest first. */
typedef struct {
  Tap list[CTS_DOWN_TAPS];
  int count;
  double gain; /* the sum of the weights, without their signs */
} Taps;

static Taps
sort_taps (const float *weights, int n)
{
  Taps taps = { 0 };
  for (int t = 0; t < n; t++) {
    if (weights[t] == 0)
      continue;
    int at = taps.count++;
    for (; at > 0 && fabs (taps.list[at - 1].weight) < fabsf (weights[t]); at--)
      taps.list[at] = taps.list[at - 1];
    taps.list[at] = (Tap){ t, weights[t] };
    taps.gain += fabsf (weights[t]);
  }
  return taps;
}

/* Term @t of a filter that folds. With an odd number of taps, the heaviest is
 * halved and taken twice. */
static void
find_pair (const Taps *taps, int t, Tap pair[2])
{
  const int second = 2 * t + 1 - taps->count % 2;
  pair[0] = taps->list[MAX (second - 1, 0)];
  pair[1] = taps->list[second];
  if (second == 0)
    pair[0].weight = pair[1].weight /= 2;
}

static bool
is_symmetric (const Taps *taps)
{
  for (int t = 0; 2 * t < taps->count; t++) {
    Tap pair[2];
    find_pair (taps, t, pair);
    if (fabs (pair[0].weight - pair[1].weight) > 1e-6)
      return false;
  }
  return taps->count > 1;
}

/* Only a fine filter can settle ties without bias. */
static bool
makes_ties (const Taps *taps)
{
  for (int t = 0; t < taps->count; t++)
    if (fabs (remainder (taps->list[t].weight, 1. / 32)) > 1e-5)
      return false;
  return taps->count > 1;
}

/* There are loops for only some numbers of terms. */
static int
round_count (int count, bool folds)
{
  if (count == 1 || (count <= 3 && folds))
    return count == 1 ? 1 : 3;
  return count <= 4 ? 4 : (count <= 6 ? 6 : CTS_DOWN_TAPS);
}

static gint16
quantize (double weight)
{
  const double whole = rint (weight * (1 << CTS_TAP_BITS));
  return (gint16) CLAMP (whole, G_MININT16, G_MAXINT16);
}

/* Gives term @t the factors whose ratio is nearest to that of @pair, among
 * those that cannot overflow. Sets @misses to how far each tap is off. */
static void
fit_factors (CtsFixedTaps *self, int t, const Tap pair[2], double misses[2])
{
  const double ratio = pair[1].weight / pair[0].weight;
  const double unit = 1. / (1 << (CTS_TAP_BITS + CTS_WORD_SHIFT));
  double best = G_MAXFLOAT;

  for (int p = G_MAXINT8; p > 0 && best > 2e-5; p--) {
    const int q = (int) (p * ratio + (ratio < 0 ? -.5 : .5));
    if ((p + q) * G_MAXUINT8 > G_MAXINT16)
      continue;
    const gint16 weight = quantize ((pair[0].weight * p + pair[1].weight * q) /
        (p * p + q * q) * (1 << CTS_WORD_SHIFT));
    const double first = p * weight * unit - pair[0].weight,
                 second = q * weight * unit - pair[1].weight;
    if (fabs (first) + fabs (second) >= best)
      continue;
    best = fabs (misses[0] = first) + fabs (misses[1] = second);
    self->weights[t] = weight;
    self->factors[t] = p | (guint8) q << 8;
  }
}

static void
add_term (CtsFixedTaps *self, const Taps *taps, int t, double misses[2])
{
  Tap pair[2] = { taps->list[t] };
  if (self->folds) {
    find_pair (taps, t, pair);
    self->places[self->n_terms + t] = pair[1].place;
  }
  self->places[t] = pair[0].place;
  if (self->form == CTS_TAPS_BYTES) {
    fit_factors (self, t, pair, misses);
    return;
  }
  if (self->form == CTS_TAPS_FINE && t == 0)
    return;

  const double whole = pair[0].weight + pair[1].weight;
  const int n_summed = self->form == CTS_TAPS_WORDS && self->folds ? 2 : 1;
  self->weights[t] = quantize (whole / n_summed);
  misses[0] = ldexp (n_summed * self->weights[t], -CTS_TAP_BITS) - whole;
  if (n_summed == 1)
    return;
  const double skew = pair[0].weight - pair[1].weight;
  self->factors[t] = (guint16) quantize (skew / 2);
  misses[1] = ldexp (2 * quantize (skew / 2), -CTS_TAP_BITS) - skew;
}

bool
cts_fixed_taps_mirror (const float weights[2][CTS_UP_TAPS])
{
  const Taps taps = sort_taps (weights[0], CTS_UP_TAPS);
  bool mirrors = taps.count == CTS_UP_TAPS || taps.count == CTS_UP_TAPS - 2;

  for (int t = 0; t < CTS_UP_TAPS; t++)
    mirrors &= fabsf (weights[0][t] - weights[1][CTS_UP_TAPS - 1 - t]) < 1e-6f;
  for (int t = 0; t < taps.count && mirrors; t += 2)
    mirrors = taps.list[t].place + taps.list[t + 1].place == CTS_UP_TAPS - 1;
  return mirrors;
}

static bool
lies_within (const CtsBounds *bounds, double lo, double hi)
{
  return bounds->lo - bounds->error >= lo && bounds->hi + bounds->error <= hi;
}

CtsFixedTaps
cts_fixed_taps_of (CtsTapsForm form, const float *weights, int n, bool mirrors,
    CtsBounds *bounds)
{
  const Taps taps = sort_taps (weights, n);
  const double span = bounds->hi - bounds->lo;
  const bool is_fine = form == CTS_TAPS_FINE;
  const bool has_room = form != CTS_TAPS_WORDS ||
      lies_within (bounds, G_MININT16 / 2., G_MAXINT16 / 2.);
  CtsFixedTaps self = { form,
    .folds = form == CTS_TAPS_BYTES || mirrors ||
        (has_room && is_symmetric (&taps)) };
  const int count = cts_div_up (taps.count, self.folds ? 2 : 1);
  double drift = 0, spread = 0;

  self.n_terms = round_count (count, self.folds);
  for (int t = 0; t < count; t++) {
    double misses[2] = { 0 };
    add_term (&self, &taps, t, misses);
    drift += misses[0] + misses[1];
    spread += fabs (misses[0]) + fabs (misses[1]);
  }

  /* Each mean and each product is rounded. */
  const bool serves = is_fine ? span + 2 * bounds->error <= G_MAXINT16
                              : !makes_ties (&taps) && (has_room || !mirrors);
  const double ringing = (taps.gain - 1) * span / 2;
  *bounds = (CtsBounds){ bounds->lo - ringing, bounds->hi + ringing,
    (bounds->error + (is_fine && self.folds ? .5 : 0)) * taps.gain +
        .5 * ((mirrors ? 2 : 1) * count - is_fine) +
        (spread + fabs (drift)) * span / 2 };
  const int least = is_fine ? -CTS_FINE_ZERO : G_MININT16;
  if (!serves || !lies_within (bounds, least, least + G_MAXUINT16))
    bounds->error = G_MAXFLOAT;
  return self;
}
