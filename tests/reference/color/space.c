/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "space.h"

#include "transfer.h"

#include <math.h>

#define PQ GST_VIDEO_TRANSFER_SMPTE2084
#define HLG GST_VIDEO_TRANSFER_ARIB_STD_B67
#define GAMMA_24 GST_VIDEO_TRANSFER_BT709

/* In nits. */
#define PQ_WHITE 10000.0
#define HLG_WHITE 1000.0
#define USUAL_PEAK 1000.0

#define HLG_SYSTEM_GAMMA 1.2
/* A peak counts as higher than another from this ratio on. */
#define HIGHER 1.002
/* How far outside the gamut a channel may lie, and be merely clipped. */
#define GAMUT_MARGIN 0.003
#define GAMUT_ONSET (1 / 32.0)
#define GAMUT_TOE (1 / 3.0)

/* Matrices */

static void
transform (const RefMatrix *a, double v[3])
{
  const double old[3] = { v[0], v[1], v[2] };

  for (int r = 0; r < 3; r++)
    v[r] = a->m[r][0] * old[0] + a->m[r][1] * old[1] + a->m[r][2] * old[2];
}

static RefMatrix
diagonal (const double v[3])
{
  return (RefMatrix){ { { v[0], 0, 0 }, { 0, v[1], 0 }, { 0, 0, v[2] } } };
}

/* @a, with its rows scaled so that it takes the chromaticity @white to ones. */
static RefMatrix
balanced (RefMatrix a, const double white[2])
{
  double v[3] = { white[0] / white[1], 1,
    (1 - white[0] - white[1]) / white[1] };

  transform (&a, v);
  return ref_matrix_then (a, ref_matrix_inverse (diagonal (v)));
}

/* Primaries */

#define D65 0.3127, 0.329
#define ILLUMINANT_C 0.31, 0.316

static const double d65[2] = { D65 };

/* x and y of red, green, blue and white, from H.273 and Adobe RGB (1998). */
/* clang-format off */
static const double chromaticities[][8] = {
  [GST_VIDEO_COLOR_PRIMARIES_UNKNOWN] = { 0.64, 0.33, 0.3, 0.6, 0.15, 0.06, D65 },
  [GST_VIDEO_COLOR_PRIMARIES_BT709] = { 0.64, 0.33, 0.3, 0.6, 0.15, 0.06, D65 },
  [GST_VIDEO_COLOR_PRIMARIES_BT470M] = { 0.67, 0.33, 0.21, 0.71, 0.14, 0.08, ILLUMINANT_C },
  [GST_VIDEO_COLOR_PRIMARIES_BT470BG] = { 0.64, 0.33, 0.29, 0.6, 0.15, 0.06, D65 },
  [GST_VIDEO_COLOR_PRIMARIES_SMPTE170M] = { 0.63, 0.34, 0.31, 0.595, 0.155, 0.07, D65 },
  [GST_VIDEO_COLOR_PRIMARIES_SMPTE240M] = { 0.63, 0.34, 0.31, 0.595, 0.155, 0.07, D65 },
  [GST_VIDEO_COLOR_PRIMARIES_FILM] = { 0.681, 0.319, 0.243, 0.692, 0.145, 0.049, ILLUMINANT_C },
  [GST_VIDEO_COLOR_PRIMARIES_BT2020] = { 0.708, 0.292, 0.17, 0.797, 0.131, 0.046, D65 },
  [GST_VIDEO_COLOR_PRIMARIES_ADOBERGB] = { 0.64, 0.33, 0.21, 0.71, 0.15, 0.06, D65 },
  [GST_VIDEO_COLOR_PRIMARIES_SMPTEST428] = { 1, 0, 0, 1, 0, 0, 1 / 3.0, 1 / 3.0 },
  [GST_VIDEO_COLOR_PRIMARIES_SMPTERP431] = { 0.68, 0.32, 0.265, 0.69, 0.15, 0.06, 0.314, 0.351 },
  [GST_VIDEO_COLOR_PRIMARIES_SMPTEEG432] = { 0.68, 0.32, 0.265, 0.69, 0.15, 0.06, D65 },
  [GST_VIDEO_COLOR_PRIMARIES_EBU3213] = { 0.63, 0.34, 0.295, 0.605, 0.155, 0.077, D65 },
};

static const RefMatrix bradford = { {
  { 0.8951, 0.2664, -0.1614 },
  { -0.7502, 1.7135, 0.0367 },
  { 0.0389, -0.0685, 1.0296 } } };

/* ICtCp's, from XYZ. */
static const RefMatrix cones = { {
  { 0.3592, 0.6976, -0.0358 },
  { -0.1922, 1.1004, 0.0755 },
  { 0.007, 0.0749, 0.8434 } } };
/* clang-format on */

static RefMatrix
to_xyz_of (GstVideoColorPrimaries primaries)
{
  const double *xy = chromaticities[primaries], *white = xy + 6;
  RefMatrix columns, to_own_xyz;

  for (gsize c = 0; c < 3; c++) {
    columns.m[0][c] = xy[2 * c];
    columns.m[1][c] = xy[2 * c + 1];
    columns.m[2][c] = 1 - xy[2 * c] - xy[2 * c + 1];
  }
  to_own_xyz =
      ref_matrix_inverse (balanced (ref_matrix_inverse (columns), white));
  return ref_matrix_then (
      ref_matrix_then (to_own_xyz, balanced (bradford, white)),
      ref_matrix_inverse (balanced (bradford, d65)));
}

static gboolean
is_like_bt709 (GstVideoColorPrimaries primaries)
{
  return primaries <= GST_VIDEO_COLOR_PRIMARIES_SMPTE240M;
}

static gboolean
primaries_differ (
    GstVideoColorPrimaries a, GstVideoColorPrimaries b, CtsConvertMode mode)
{
  if (mode == CTS_CONVERT_NEVER ||
      (mode == CTS_CONVERT_AUTO && is_like_bt709 (a) && is_like_bt709 (b)))
    return FALSE;
  for (int i = 0; i < 8; i++)
    if (chromaticities[a][i] != chromaticities[b][i])
      return TRUE;
  return FALSE;
}

/* Displays */

static GstVideoTransferFunction
display_curve_of (GstVideoTransferFunction transfer, CtsConvertMode mode)
{
  switch (transfer) {
    case PQ:
    case HLG:
    case GST_VIDEO_TRANSFER_GAMMA10:
      return transfer;
    case GST_VIDEO_TRANSFER_UNKNOWN:
    case GST_VIDEO_TRANSFER_BT709:
    case GST_VIDEO_TRANSFER_BT601:
    case GST_VIDEO_TRANSFER_BT2020_10:
    case GST_VIDEO_TRANSFER_BT2020_12:
    case GST_VIDEO_TRANSFER_SMPTE240M:
      return GAMMA_24;
    default:
      return mode == CTS_CONVERT_ALWAYS ? transfer : GAMMA_24;
  }
}

/* Only HDR heeds @peak, and not if it is 0. */
static RefDisplay
display_of (GstVideoTransferFunction transfer, GstVideoColorPrimaries primaries,
    double peak, const CtsSettings *settings)
{
  RefDisplay display = {
    .curve = display_curve_of (transfer, settings->gamma_mode),
    .white = settings->reference_white,
    .peak = settings->reference_white,
    .to_xyz = to_xyz_of (primaries),
  };

  if (transfer == PQ || transfer == HLG) {
    display.white = transfer == PQ ? PQ_WHITE : HLG_WHITE;
    display.peak = peak > 0 ? fmin (peak, display.white) : display.white;
  }
  return display;
}

static void
raise_luminance (const RefDisplay *display, double power, double rgb[3])
{
  const double *weights = display->to_xyz.m[1];
  double y = weights[0] * rgb[0] + weights[1] * rgb[1] + weights[2] * rgb[2];
  double gain = y > 0 ? pow (y, power - 1) : 0;

  for (int c = 0; c < 3; c++)
    rgb[c] *= gain;
}

static double
highest (const double rgb[3])
{
  return fmax (rgb[0], fmax (rgb[1], rgb[2]));
}

/* In both, light is in units of the display's white. */

static void
decode (const RefDisplay *display, double rgb[3])
{
  for (int c = 0; c < 3; c++)
    rgb[c] = display->curve == GAMMA_24
        ? pow (rgb[c], 2.4)
        : ref_to_linear (display->curve, rgb[c]);
  if (display->curve == HLG)
    raise_luminance (display, HLG_SYSTEM_GAMMA, rgb);
}

static void
encode (const RefDisplay *display, double rgb[3])
{
  double excess;

  if (display->curve == HLG)
    raise_luminance (display, 1 / HLG_SYSTEM_GAMMA, rgb);
  excess = fmax (highest (rgb), 1);
  for (int c = 0; c < 3; c++)
    rgb[c] = display->curve == GAMMA_24
        ? pow (rgb[c], 1 / 2.4)
        : ref_from_linear (display->curve, rgb[c] / excess);
}

/* Tone and gamut mapping, on light in units of the output's peak */

/* BT.2390's EETF with both blacks at 0. Everything is in nits. */
static double
tone_curve (double light, double from_peak, double to_peak)
{
  double black = ref_from_linear (PQ, 0);
  double span = ref_from_linear (PQ, from_peak / PQ_WHITE) - black;
  double max_lum = (ref_from_linear (PQ, to_peak / PQ_WHITE) - black) / span;
  double e = (ref_from_linear (PQ, light / PQ_WHITE) - black) / span;
  double knee = 1.5 * max_lum - 0.5, t = (e - knee) / (1 - knee);

  if (light >= from_peak)
    return to_peak;
  if (e <= knee)
    return light;
  e = (2 * t * t * t - 3 * t * t + 1) * knee +
      (t * t * t - 2 * t * t + t) * (1 - knee) +
      (3 * t * t - 2 * t * t * t) * max_lum;
  return PQ_WHITE * ref_to_linear (PQ, black + e * span);
}

static double
intensity_of (const RefConversion *conversion, const double rgb[3])
{
  double lms[3] = { rgb[0], rgb[1], rgb[2] };

  transform (&conversion->to_lms, lms);
  return (lms[0] + lms[1]) / 2;
}

static double
lowest (const double rgb[3])
{
  return fmin (rgb[0], fmin (rgb[1], rgb[2]));
}

static void
map_tones_and_gamut (const RefConversion *conversion, double rgb[3])
{
  static const double tint[3] = { 0.02, 0.04, 0.02 },
                      gain[3] = { 1, 1, 2 / 3.0 };
  const double peak = conversion->to.peak;
  const double given = intensity_of (conversion, rgb);
  const double wanted = conversion->maps_tones
      ? tone_curve (given * peak, conversion->from.peak, peak) / peak
      : given;
  const double excess = fmax (-lowest (rgb) - GAMUT_MARGIN * highest (rgb), 0);
  const double top = highest (rgb) + excess;

  if (top <= 0)
    return;
  const double onset = fmin (excess / top / GAMUT_ONSET, 1);
  for (int c = 0; c < 3; c++)
    rgb[c] = (rgb[c] + onset * excess) / top;
  const double most = intensity_of (conversion, rgb);

  for (int c = 0; c < 3; c++) {
    double v = fmax (rgb[c], 0);

    if (v < GAMUT_TOE)
      v -= v * pow (onset * (1 - v / GAMUT_TOE), 2);
    if (wanted <= most)
      rgb[c] = v * wanted / most;
    else
      rgb[c] = v +
          (1 - v) * (1 - most / wanted) * fmax (1 - 1 / top, 0) * gain[c] *
              (tint[c] + 1.2 * pow (most, 3));
  }
}

/* Conversions */

static RefConversion
conversion_of (const RefJob *job, const CtsSettings *settings,
    GstVideoColorimetry in, double in_peak)
{
  const GstVideoColorimetry out = job->out.colorimetry;
  gboolean new_primaries =
      primaries_differ (in.primaries, out.primaries, settings->primaries_mode);
  gboolean relabels = settings->gamma_mode == CTS_CONVERT_NEVER, too_bright;
  RefConversion conversion = {
    .from = display_of (relabels ? out.transfer : in.transfer,
        new_primaries ? in.primaries : out.primaries, in_peak, settings),
    .to = display_of (out.transfer, out.primaries, job->out_peak, settings),
    .maps_gamut = settings->tone_mapping == CTS_TONE_BT2390,
  };

  too_bright = !relabels && conversion.from.peak > HIGHER * conversion.to.peak;
  conversion.needed = new_primaries || too_bright ||
      conversion.from.curve != conversion.to.curve;
  conversion.maps_tones = too_bright && conversion.maps_gamut;
  conversion.primaries = ref_matrix_then (
      conversion.from.to_xyz, ref_matrix_inverse (conversion.to.to_xyz));
  conversion.to_lms =
      ref_matrix_then (conversion.to.to_xyz, balanced (cones, d65));
  return conversion;
}

RefConversion
ref_conversion_of (const RefJob *job)
{
  double peak = job->in_peak > 0 ? job->in_peak : USUAL_PEAK;

  if (job->lut)
    return (RefConversion){ .needed = FALSE };
  if (job->settings.peak_luminance > 0)
    peak = job->settings.peak_luminance;
  return conversion_of (job, &job->settings, job->in.colorimetry, peak);
}

RefConversion
ref_border_conversion_of (const RefJob *job)
{
  const GstVideoColorimetry srgb = { .transfer = GST_VIDEO_TRANSFER_SRGB,
    .primaries = GST_VIDEO_COLOR_PRIMARIES_BT709 };
  CtsSettings settings = job->settings;

  if (settings.gamma_mode == CTS_CONVERT_NEVER)
    settings.gamma_mode = CTS_CONVERT_AUTO;
  if (settings.primaries_mode == CTS_CONVERT_NEVER)
    settings.primaries_mode = CTS_CONVERT_AUTO;
  return conversion_of (job, &settings, srgb, 0);
}

void
ref_convert (const RefConversion *conversion, double rgb[3])
{
  const RefDisplay *from = &conversion->from, *to = &conversion->to;

  if (!conversion->needed)
    return;
  for (int c = 0; c < 3; c++)
    rgb[c] = CLAMP (rgb[c], 0, 1);
  decode (from, rgb);
  transform (&conversion->primaries, rgb);
  for (int c = 0; c < 3; c++)
    rgb[c] *= from->white / to->peak;
  if (conversion->maps_gamut)
    map_tones_and_gamut (conversion, rgb);
  for (int c = 0; c < 3; c++)
    rgb[c] = CLAMP (rgb[c], 0, 1) * to->peak / to->white;
  encode (to, rgb);
}
