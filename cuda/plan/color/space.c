/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "plan/color/space.h"

#include "plan/color/primaries.h"

#define DISPLAY_GAMMA 2.4f /* BT.1886, with black at 0 */
#define HLG_GAMMA 1.2f
#define USUAL_PEAK 1000

/* Curves */

/* clang-format off */
#define GAMMA(exponent) { CTS_CURVE_GAMMA, exponent, 1, 0, 1 }
#define CAMERA { CTS_CURVE_POWER, 1 / .45f, 1 / 1.0992968f, .08124286f, 4.5f }
#define LOG(decades) { CTS_CURVE_LOG, 3.3219281f * (decades), 1, 0, 1 }

static const CtsCurve curves[] = {
  [CTS_TRANSFER_UNKNOWN] = CAMERA,
  [CTS_TRANSFER_LINEAR] = { CTS_CURVE_POWER, 1, 1, 1, 1 },
  [CTS_TRANSFER_GAMMA18] = GAMMA (1.8f),
  [CTS_TRANSFER_GAMMA20] = GAMMA (2),
  [CTS_TRANSFER_GAMMA22] = GAMMA (2.2f),
  [CTS_TRANSFER_BT709] = CAMERA,
  [CTS_TRANSFER_SMPTE240M] = { CTS_CURVE_POWER, 1 / .45f, 1 / 1.1115722f, .09128634f, 4 },
  [CTS_TRANSFER_SRGB] = { CTS_CURVE_POWER, 2.4f, 1 / 1.055f, .04045f, 12.92f },
  [CTS_TRANSFER_GAMMA28] = GAMMA (2.8f),
  [CTS_TRANSFER_LOG100] = LOG (2),
  [CTS_TRANSFER_LOG316] = LOG (2.5f),
  [CTS_TRANSFER_BT2020_12] = CAMERA,
  [CTS_TRANSFER_ADOBE_RGB] = GAMMA (563 / 256.f),
  [CTS_TRANSFER_BT2020_10] = CAMERA,
  [CTS_TRANSFER_PQ] = { CTS_CURVE_PQ, 0, 0, 0, 0 },
  [CTS_TRANSFER_HLG] = { CTS_CURVE_HLG, 0, 0, 0, 0 },
  [CTS_TRANSFER_BT601] = CAMERA,
};
/* clang-format on */

gboolean
cts_transfer_is_hdr (CtsTransfer transfer)
{
  return transfer == CTS_TRANSFER_PQ || transfer == CTS_TRANSFER_HLG;
}

CtsCurve
cts_layout_get_curve (const CtsLayout *layout)
{
  const CtsTransfer transfer = layout->space.transfer;
  const gboolean is_video = layout->format->model == CTS_MODEL_YUV;
  return curves[transfer || is_video ? transfer : CTS_TRANSFER_SRGB];
}

/* The curve by which a display shows @transfer. */
static CtsCurve
display_curve (CtsTransfer transfer, CtsConvertMode mode)
{
  const CtsCurve curve = curves[transfer];
  const gboolean is_camera = curve.toe > 0 && transfer != CTS_TRANSFER_SRGB;
  if (cts_transfer_is_hdr (transfer) || transfer == CTS_TRANSFER_LINEAR ||
      (mode == CTS_CONVERT_ALWAYS && !is_camera))
    return curve;
  return (CtsCurve) GAMMA (DISPLAY_GAMMA);
}

static gboolean
curves_differ (CtsTransfer from, CtsTransfer to, CtsConvertMode mode)
{
  const CtsCurve a = display_curve (from, mode), b = display_curve (to, mode);
  return a.kind != b.kind || a.exponent != b.exponent || a.toe != b.toe;
}

/* Levels, in nits */

/* The light of a signal of 1. */
static double
full_scale (CtsTransfer transfer, const CtsSettings *settings)
{
  if (transfer == CTS_TRANSFER_PQ)
    return CTS_PQ_PEAK;
  return transfer == CTS_TRANSFER_HLG ? CTS_HLG_PEAK
                                      : settings->reference_white;
}

/* @stated counts only for HDR, and only where it is above 0. */
static double
peak_of (CtsTransfer transfer, double stated, const CtsSettings *settings)
{
  const double most = full_scale (transfer, settings);
  return cts_transfer_is_hdr (transfer) && stated > 0 ? MIN (stated, most)
                                                      : most;
}

static double
input_peak (const CtsColorSpace *from, const CtsSettings *settings)
{
  const double tagged = from->peak > 0 ? from->peak : USUAL_PEAK;
  return peak_of (from->transfer,
      settings->peak_luminance > 0 ? settings->peak_luminance : tagged,
      settings);
}

/* Whether the input's peak must come down. A hair's excess is clipped. */
static gboolean
is_too_bright (const CtsColorSpace *from, const CtsColorSpace *to,
    const CtsSettings *settings)
{
  return input_peak (from, settings) >
      1.002 * peak_of (to->transfer, to->peak, settings);
}

gboolean
cts_spaces_differ (const CtsColorSpace *from, const CtsColorSpace *to,
    const CtsSettings *settings)
{
  return cts_primaries_differ (
             from->primaries, to->primaries, settings->primaries_mode) ||
      (settings->gamma_mode != CTS_CONVERT_NEVER &&
          (curves_differ (from->transfer, to->transfer, settings->gamma_mode) ||
              is_too_bright (from, to, settings)));
}

/* Operations */

static void
add_system_gamma (CtsColorOps *ops, CtsPrimaries primaries, float gamma)
{
  const CtsMatrix xyz = cts_primaries_to_xyz (primaries);
  cts_color_ops_add (ops, CTS_OP_SYSTEM_GAMMA)->gamma = (CtsSystemGamma){
    { (float) xyz.m[1][0], (float) xyz.m[1][1], (float) xyz.m[1][2] }, gamma - 1
  };
}

static void
add_matrix (CtsColorOps *ops, CtsMatrix matrix, double gain)
{
  CtsColorOp *op = cts_color_ops_add (ops, CTS_OP_MATRIX);
  for (int i = 0; i < 12; i++)
    op->matrix[i / 4][i % 4] =
        i % 4 < 3 ? (float) (gain * matrix.m[i / 4][i % 4]) : 0;
}

static double
pq_of (double nits)
{
  return cts_pq_encode ((float) (nits / CTS_PQ_PEAK));
}

static double
nits_of (double pq)
{
  return CTS_PQ_PEAK * cts_pq_decode ((float) pq);
}

/* Report BT.2390's spline, which takes @top down to @target. All are PQ values,
 * and @x is above the @knee. */
static double
bt2390 (double x, double knee, double top, double target)
{
  const double t = (x - knee) / (top - knee), u = 1 - t;
  return knee + t * u * u * (top - knee) +
      t * t * (1 + 2 * u) * (target - knee);
}

/* The curve would take ten logarithms and powers a pixel. A polynomial through
 * its Chebyshev points takes two. */
static void
fit_tone_curve (CtsToneCurve *tone, double from, double to)
{
  enum {
    N = CTS_TONE_TERMS
  };
  const double top = pq_of (from), target = pq_of (to);
  /* Below 15 nits, the report's knee could be under black. */
  const double knee = MAX (1.5 * target - .5 * top, target / 4);
  const double first = log2 (nits_of (knee) / to),
               span = log2 (from / to) - first;
  double at[N] = { 0 }, terms[N] = { first };

  for (int i = 1; i < N; i++) {
    at[i] = .5 - .5 * cos (G_PI * i / (N - 1));
    const double x = pq_of (to * exp2 (first + span * at[i]));
    terms[i] =
        i < N - 1 ? log2 (nits_of (bt2390 (x, knee, top, target)) / to) : 0;
  }
  /* Newton's divided differences, and from those the powers' factors. */
  for (int k = 1; k < N; k++)
    for (int i = N - 1; i >= k; i--)
      terms[i] = (terms[i] - terms[i - 1]) / (at[i] - at[i - k]);
  for (int k = N - 2; k >= 0; k--)
    for (int i = k; i < N - 1; i++)
      terms[i] -= at[k] * terms[i + 1];

  tone->knee = (float) exp2 (first);
  tone->scale = (float) (1 / span);
  tone->offset = (float) (-first / span);
  for (int i = 0; i < N; i++)
    tone->terms[i] = (float) terms[i];
}

static CtsToneCurve *
add_gamut_map (CtsColorOps *ops, CtsColorOpKind kind, CtsPrimaries primaries)
{
  const CtsMatrix lms = cts_primaries_to_lms (primaries);
  CtsToneCurve *tone = &cts_color_ops_add (ops, kind)->tone;

  *tone = (CtsToneCurve){ .knee = 1 };
  for (int c = 0; c < 3; c++)
    tone->weights[c] = (float) ((lms.m[0][c] + lms.m[1][c]) / 2);
  return tone;
}

void
cts_color_ops_add_conversion (CtsColorOps *ops, const CtsColorSpace *from,
    const CtsColorSpace *to, const CtsSettings *settings)
{
  /* A stream that is only relabelled had the new label all along. */
  const gboolean relabels = settings->gamma_mode == CTS_CONVERT_NEVER;
  const CtsTransfer transfer = relabels ? to->transfer : from->transfer;
  const gboolean mixes = cts_primaries_differ (
      from->primaries, to->primaries, settings->primaries_mode);
  const CtsCurve decode = display_curve (transfer, settings->gamma_mode);
  const CtsCurve encode = display_curve (to->transfer, settings->gamma_mode);
  const double peak = peak_of (to->transfer, to->peak, settings);
  const double in_scale = full_scale (transfer, settings) / peak;
  const double out_scale = full_scale (to->transfer, settings) / peak;

  CtsColorOp *first =
      cts_color_ops_add_curve (ops, CTS_OP_DECODE_POWER, decode);
  if (decode.kind == CTS_CURVE_PQ)
    first->kind = CTS_OP_DECODE_PQ_QUICKLY;
  if (transfer == CTS_TRANSFER_HLG)
    add_system_gamma (ops, mixes ? from->primaries : to->primaries, HLG_GAMMA);
  add_matrix (ops,
      mixes ? cts_matrix_multiply (
                  cts_matrix_invert (cts_primaries_to_xyz (to->primaries)),
                  cts_primaries_to_xyz (from->primaries))
            : CTS_MATRIX_IDENTITY,
      in_scale);

  if (settings->tone_mapping == CTS_TONE_BT2390) {
    if (!relabels && is_too_bright (from, to, settings))
      fit_tone_curve (add_gamut_map (ops, CTS_OP_TONE_MAP, to->primaries),
          input_peak (from, settings), peak);
    else if (mixes || in_scale > 1)
      add_gamut_map (ops, CTS_OP_GAMUT_MAP, to->primaries);
  }
  /* At the peak, which is not always full scale. */
  cts_color_ops_clip (ops);
  if (out_scale > 1)
    add_matrix (ops, CTS_MATRIX_IDENTITY, 1 / out_scale);
  cts_color_ops_clip (ops);
  if (to->transfer == CTS_TRANSFER_HLG)
    add_system_gamma (ops, to->primaries, 1 / HLG_GAMMA);
  cts_color_ops_add_curve (ops, CTS_OP_ENCODE_POWER, encode);
}
