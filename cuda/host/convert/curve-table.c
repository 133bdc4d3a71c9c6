/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "host/convert/curve-table.h"

#define N CTS_OCTAVE_TERMS
#define MAX_ERROR_CODES (1.f / 16)
#define CHECKS_PER_OCTAVE 16

static float
encode (const CtsCurve *curve, int octave, float mantissa)
{
  return cts_curve_encode (curve, curve->kind,
      cts_saturate (ldexpf (CTS_DIMMEST * mantissa, octave)));
}

/* The cubic meets the curve at both ends, so the pieces join. */
static void
fit_octave (const CtsCurve *curve, int octave, float terms[N])
{
  static const float at[N] = { 1, 1.25f, 1.75f, 2 };
  for (int i = 0; i < N; i++)
    terms[i] = encode (curve, octave, at[i]);
  /* Newton's divided differences, and from those the powers' factors. */
  for (int k = 1; k < N; k++)
    for (int i = N - 1; i >= k; i--)
      terms[i] = (terms[i] - terms[i - 1]) / (at[i] - at[i - k]);
  for (int k = N - 2; k >= 0; k--)
    for (int i = k; i < N - 1; i++)
      terms[i] -= at[k] * terms[i + 1];
}

void
cts_curve_table_init (CtsCurveTable *table, const CtsStep *step)
{
  const CtsColorOp *op = &step->ops.list[MAX (step->ops.count - 1, 0)];
  table->fits = step->ops.count && !step->color.float_bits &&
      op->kind >= CTS_OP_ENCODE_POWER && op->kind <= CTS_OP_ENCODE_HLG;
  table->is_power = table->fits && op->kind == CTS_OP_ENCODE_GAMMA;
  for (int i = 0; table->is_power && i < 8; i++) {
    table->gains[0][i] = exp2f ((float) (i - 6) / op->curve.exponent);
    table->gains[1][i] = exp2f ((float) (8 * (i - 7)) / op->curve.exponent);
  }

  for (int octave = 0; table->fits && octave < CTS_OCTAVES; octave++) {
    float terms[N] = { 0 };
    if (octave > 0)
      fit_octave (&op->curve, octave, terms);
    for (int k = 0; k < N; k++)
      table->terms[k][octave] = terms[k];
    for (int i = 0; i < CHECKS_PER_OCTAVE; i++) {
      const float mantissa = 1 + (float) i / CHECKS_PER_OCTAVE;
      const float error = cts_polynomial (terms, N, mantissa) -
          encode (&op->curve, octave, mantissa);
      table->fits &= fabsf (error) * step->color.max[0] <= MAX_ERROR_CODES;
    }
  }
}
