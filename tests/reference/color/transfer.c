/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "transfer.h"

#include <math.h>

#define PQ_M1 (2610.0 / 16384)
#define PQ_M2 (2523.0 / 32)
#define PQ_C1 (3424.0 / 4096)
#define PQ_C2 (2413.0 / 128)
#define PQ_C3 (2392.0 / 128)

#define HLG_A 0.17883277
#define HLG_B 0.28466892
#define HLG_C 0.55991073

/* A line of @slope up to the light @beta, and then a power. */
typedef struct {
  double power, alpha, beta, slope;
} PowerLaw;

static PowerLaw
power_law_of (GstVideoTransferFunction transfer)
{
  switch (transfer) {
    case GST_VIDEO_TRANSFER_GAMMA10:
      return (PowerLaw){ .power = 1, .alpha = 1 };
    case GST_VIDEO_TRANSFER_GAMMA18:
      return (PowerLaw){ .power = 1 / 1.8, .alpha = 1 };
    case GST_VIDEO_TRANSFER_GAMMA20:
      return (PowerLaw){ .power = 1 / 2.0, .alpha = 1 };
    case GST_VIDEO_TRANSFER_GAMMA22:
      return (PowerLaw){ .power = 1 / 2.2, .alpha = 1 };
    case GST_VIDEO_TRANSFER_GAMMA28:
      return (PowerLaw){ .power = 1 / 2.8, .alpha = 1 };
    case GST_VIDEO_TRANSFER_ADOBERGB:
      return (PowerLaw){ .power = 256 / 563.0, .alpha = 1 };
    case GST_VIDEO_TRANSFER_SRGB:
      return (PowerLaw){ 1 / 2.4, 1.055, 0.0031308, 12.92 };
    /* These two are given to the digits at which their pieces meet. */
    case GST_VIDEO_TRANSFER_SMPTE240M:
      return (PowerLaw){ 0.45, 1.111572195921731, 0.022821585529445, 4 };
    default:
      return (PowerLaw){ 0.45, 1.09929682680944, 0.018053968510807, 4.5 };
  }
}

/* The powers of ten that a logarithmic curve spans, or 0 for any other. */
static double
decades_of (GstVideoTransferFunction transfer)
{
  if (transfer == GST_VIDEO_TRANSFER_LOG100)
    return 2;
  return transfer == GST_VIDEO_TRANSFER_LOG316 ? 2.5 : 0;
}

double
ref_to_linear (GstVideoTransferFunction transfer, double x)
{
  PowerLaw law = power_law_of (transfer);

  if (transfer == GST_VIDEO_TRANSFER_SMPTE2084) {
    double p = pow (x, 1 / PQ_M2);

    return pow (fmax (p - PQ_C1, 0) / (PQ_C2 - PQ_C3 * p), 1 / PQ_M1);
  }
  if (transfer == GST_VIDEO_TRANSFER_ARIB_STD_B67)
    return x <= 0.5 ? x * x / 3 : (exp ((x - HLG_C) / HLG_A) + HLG_B) / 12;
  if (decades_of (transfer) > 0)
    return x > 0 ? pow (10, decades_of (transfer) * (x - 1)) : 0;
  return x < law.slope * law.beta
      ? x / law.slope
      : pow ((x + (law.alpha - 1)) / law.alpha, 1 / law.power);
}

double
ref_from_linear (GstVideoTransferFunction transfer, double x)
{
  PowerLaw law = power_law_of (transfer);

  if (transfer == GST_VIDEO_TRANSFER_SMPTE2084) {
    double p = pow (x, PQ_M1);

    return pow ((PQ_C1 + PQ_C2 * p) / (1 + PQ_C3 * p), PQ_M2);
  }
  if (transfer == GST_VIDEO_TRANSFER_ARIB_STD_B67)
    return x <= 1 / 12.0 ? sqrt (3 * x) : HLG_A * log (12 * x - HLG_B) + HLG_C;
  if (decades_of (transfer) > 0)
    return x > 0 ? fmax (1 + log10 (x) / decades_of (transfer), 0) : 0;
  return x < law.beta ? law.slope * x
                      : law.alpha * pow (x, law.power) - (law.alpha - 1);
}
