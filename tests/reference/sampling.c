/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "sampling.h"

#include <math.h>

#define TRANSPARENT_WEIGHT 0x1p-20

static double
bc_spline (double x, double b, double c)
{
  if (x < 1)
    return ((12 - 9 * b - 6 * c) * x * x * x + (12 * b + 6 * c - 18) * x * x +
               6 - 2 * b) /
        6;
  return ((-b - 6 * c) * x * x * x + (6 * b + 30 * c) * x * x -
             (12 * b + 48 * c) * x + 8 * b + 24 * c) /
      6;
}

static double
sinc (double x)
{
  return x == 0 ? 1 : sin (G_PI * x) / (G_PI * x);
}

double
ref_filter_radius (CtsFilter filter)
{
  return filter == CTS_FILTER_LINEAR ? 1 : filter == CTS_FILTER_LANCZOS ? 3 : 2;
}

double
ref_filter_value (CtsFilter filter, double x)
{
  x = fabs (x);
  if (x >= ref_filter_radius (filter))
    return 0;
  switch (filter) {
    case CTS_FILTER_LINEAR:
      return 1 - x;
    case CTS_FILTER_CUBIC:
      return bc_spline (x, 0, 0.5);
    case CTS_FILTER_MITCHELL:
      return bc_spline (x, 1 / 3.0, 1 / 3.0);
    default:
      return sinc (x) * sinc (x / 3);
  }
}

double
ref_alpha_weight (double alpha)
{
  return alpha > 0 ? alpha : TRANSPARENT_WEIGHT;
}

static RefGrid
grid_of (const GstVideoInfo *info, int component, int axis)
{
  const GstVideoFormatInfo *format = info->finfo;
  GstVideoChromaSite cosited =
      axis ? GST_VIDEO_CHROMA_SITE_V_COSITED : GST_VIDEO_CHROMA_SITE_H_COSITED;
  RefGrid grid = { .pixels = axis ? info->height : info->width,
    .sub = 1 << (axis ? format->h_sub : format->w_sub)[component] };

  grid.samples = (grid.pixels + grid.sub - 1) / grid.sub;
  grid.first_centre = info->chroma_site & cosited ? 0.5 : grid.sub / 2.0;
  return grid;
}

double
ref_grid_centre (const RefGrid *grid, int sample)
{
  return grid->first_centre + sample * grid->sub;
}

double
ref_grid_locate (const RefGrid *grid, double position)
{
  return (position - grid->first_centre) / grid->sub + 0.5;
}

RefSampling
ref_sampling_of (const RefJob *job, const RefMap *map, int from, int onto)
{
  RefSampling sampling = { .map = map,
    .filter = job->settings.filter,
    .antialias = job->settings.antialias,
    .interleaved =
        job->in.interlace_mode == GST_VIDEO_INTERLACE_MODE_INTERLEAVED };

  sampling.only_field =
      sampling.interleaved && !GST_VIDEO_INFO_IS_INTERLACED (&job->out)
      ? job->parity
      : -1;
  if (job->settings.texture_memory == CTS_TEXTURE_MIPMAP) {
    sampling.filter = CTS_FILTER_LINEAR;
    sampling.antialias = TRUE;
  } else if (sampling.filter == CTS_FILTER_AUTO) {
    sampling.filter = map->separable ? CTS_FILTER_LANCZOS : CTS_FILTER_CUBIC;
  }
  for (int axis = 0; axis < 2; axis++) {
    RefGrid in = grid_of (&job->in, from, axis);

    sampling.in[axis] = in;
    sampling.out[axis] = grid_of (&job->out, onto, axis);
    sampling.first[axis] = (gint64) floor (map->low[axis] / in.sub + REF_TIE);
    sampling.count[axis] = (gint64) ceil (map->high[axis] / in.sub - REF_TIE) -
        sampling.first[axis];
  }
  return sampling;
}

static gint64
modulo (gint64 a, gint64 b)
{
  return (a % b + b) % b;
}

int
ref_sampling_fold (const RefSampling *sampling, int axis, gint64 index)
{
  gint64 n = sampling->count[axis], i = index - sampling->first[axis];

  if (i >= 0 && i < n)
    return (int) index;
  switch (ref_map_tap_address (sampling->map, axis)) {
    case CTS_ADDRESS_BORDER:
      return -1;
    case CTS_ADDRESS_WRAP:
      i = modulo (i, n);
      break;
    case CTS_ADDRESS_MIRROR:
      i = modulo (i, 2 * n);
      i = MIN (i, 2 * n - 1 - i);
      break;
    default:
      i = CLAMP (i, 0, n - 1);
  }
  return (int) (sampling->first[axis] + i);
}

gboolean
ref_sampling_is_over_pole (const RefSampling *sampling, gint64 row)
{
  gint64 n = sampling->count[1];

  return sampling->map->view.whole &&
      modulo (row - sampling->first[1], 2 * n) >= n;
}
