/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "host/warp/pyramid/weights.h"

/* Around node @i, the nearest parabola to the kernel, or for all but Lanczos
 * the nearest line. The first node has only half a cell. */
static void
fit_node (CtsLevels *levels, int i)
{
  const CtsFilter filter = levels->warp->filter;
  const float spacing = levels->warp->radius / CTS_KERNEL_NODES, gain = 126.f;
  const float width = i ? 1.f : .5f, middle = i ? 0.f : .25f;
  const float gauss = width * sqrtf (.15f), variance = width * width / 12.f;
  float k[3];

  for (int j = 0; j < 3; j++)
    k[j] = gain *
        cts_filter_kernel (
            filter, spacing * ((float) i + middle + (float) (j - 1) * gauss));
  const float own_curve = ((k[0] + k[2]) / 2.f - k[1]) / (gauss * gauss);
  const float curve = filter == CTS_FILTER_LANCZOS ? rintf (own_curve) : 0.f;
  const float slope =
      rintf ((k[2] - k[0]) / (2.f * gauss) - 2.f * curve * middle);
  const float value =
      k[1] + (own_curve - curve) * variance - (slope + curve * middle) * middle;

  levels->curves[i] = (gint8) curve;
  levels->slopes[i] = (gint8) slope;
  levels->values[i] = (gint8) rintf (value);
  levels->fractions[i] = (gint8) (255.f * (value - rintf (value)));
}

void
cts_levels_init_weights (CtsLevels *levels)
{
  float total = 0.f;

  for (int i = 0; i < (int) G_N_ELEMENTS (levels->values); i++)
    fit_node (levels, i);
  for (int k = 0; k < CTS_LOWPASS_RADIUS; k++)
    total += cts_lowpass ((float) k + .5f);
  for (int k = 1; k < CTS_LOWPASS_RADIUS; k++)
    levels->halving[k] =
        (gint16) rintf (0x1p15f * cts_lowpass ((float) k + .5f) / total);
}
