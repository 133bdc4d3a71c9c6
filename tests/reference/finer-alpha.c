/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "finer-alpha.h"

#include "work.h"

#include <math.h>
#include <string.h>

#define DEEP_MAX 65535.0
/* The pixels that one chroma sample's taps reach, on each side. */
#define REACH 6
/* The most that their weights add up to, without their signs. */
#define GAIN 2

gboolean
ref_has_finer_alpha (const GstVideoInfo *info)
{
  return ref_has_alpha (info) && info->finfo->w_sub[1] > 0;
}

static gboolean
is_copy (const RefJob *job)
{
  const RefMap map = ref_map_of (job);
  double corner[2] = { job->out.width, job->out.height }, origin[2] = { 0, 0 };

  if (job->lut || !map.separable || map.transposed ||
      job->in.finfo != job->out.finfo ||
      job->in.chroma_site != job->out.chroma_site ||
      job->in.width != job->out.width || job->in.height != job->out.height ||
      !gst_video_colorimetry_is_equal (
          &job->in.colorimetry, &job->out.colorimetry))
    return FALSE;
  ref_map_back (&map, origin, origin);
  ref_map_back (&map, corner, corner);
  return hypot (origin[0], origin[1]) + hypot (map.low[0], map.low[1]) +
      hypot (corner[0] - job->in.width, corner[1] - job->in.height) +
      hypot (map.high[0] - corner[0], map.high[1] - corner[1]) <
      REF_TIE;
}

gboolean
ref_needs_regridding (const RefJob *job)
{
  if (ref_has_finer_alpha (&job->out) && !ref_has_alpha (&job->in))
    return job->settings.border_argb >> 24 < 255;
  return (ref_has_finer_alpha (&job->in) || ref_has_finer_alpha (&job->out)) &&
      ref_has_alpha (&job->out) && !is_copy (job);
}

static GstVideoInfo
in_format (GstVideoInfo info, GstVideoFormat format)
{
  info.finfo = gst_video_format_get_info (format);
  return info;
}

/* Changes only the format. */
static RefJob
still_job (const RefJob *job, GstVideoInfo in, GstVideoInfo out)
{
  return (RefJob){ in, out,
    .settings = { .filter = job->settings.filter,
        .antialias = job->settings.antialias,
        .address = CTS_ADDRESS_CLAMP,
        .address_y = CTS_ADDRESS_SAME,
        .border_argb = 0xff000000,
        .fit = CTS_FIT_STRETCH,
        .zoom = 1,
        .reference_white = 203 } };
}

static void
round_codes (RefComponent *component)
{
  for (gsize i = 0; i < ref_size_of (component); i++)
    component->codes[i] = round (CLAMP (component->codes[i], 0, DEEP_MAX));
}

static RefImage *
enlarge (const RefJob *job, const RefImage *input)
{
  RefJob whole = *job;
  whole.settings.has_region = FALSE;
  const RefMap cropped = ref_map_of (&whole);
  const GstVideoInfo deep = in_format (job->in, GST_VIDEO_FORMAT_AYUV64);
  RefJob first =
      still_job (job, job->in, in_format (job->in, GST_VIDEO_FORMAT_Y444_16LE));
  RefMap map = ref_map_of (&first);
  RefImage *image = ref_image_new (&deep);

  for (int a = 0; a < 2; a++) {
    map.low[a] = floor (cropped.low[a] + REF_TIE);
    map.high[a] = ceil (cropped.high[a] - REF_TIE);
  }
  first.map = &map;
  g_autoptr (RefImage) colors = ref_resample (&first, input);
  for (int c = 0; c < 3; c++) {
    round_codes (&colors->components[c]);
    memcpy (image->components[c].codes, colors->components[c].codes,
        ref_size_of (image->components) * sizeof (double));
  }
  for (gsize i = 0; i < ref_size_of (image->components); i++)
    image->components[REF_ALPHA].codes[i] =
        257 * input->components[REF_ALPHA].codes[i];
  return image;
}

/* Hands the allowances of @deep's component @c on to the sample of @out at @x,
 * @y. Colour under no alpha is not defined, so nor is what it goes into. */
static void
inherit (RefComponent *out, const RefImage *deep, int c, int x, int y)
{
  const RefComponent *from = &deep->components[c];
  const RefComponent *alpha = &deep->components[REF_ALPHA];
  const int sub = c == 1 || c == 2 ? 2 : 1, reach = (sub - 1) * REACH;
  const int rows =
      GST_VIDEO_INFO_IS_INTERLACED (&deep->info) ? 2 * reach : reach;
  const gsize at = (gsize) y * out->width + x;

  for (int v = MAX (sub * y - rows, 0);
       v < MIN (sub * (y + 1) + rows, from->height); v++)
    for (int u = MAX (sub * x - reach, 0);
         u < MIN (sub * (x + 1) + reach, from->width); u++) {
      const gsize i = (gsize) v * from->width + u;

      out->exact[at] &= from->exact[i];
      if (from->widened)
        out->widened[at] |= from->widened[i];
      if (from->slack)
        out->slack[at] =
            fmax (out->slack[at], from->slack[i] / 256 * (sub > 1 ? GAIN : 1));
      if (sub > 1 && alpha->codes[i] < 128 &&
          !(alpha->exact[i] && from->exact[i]))
        out->slack[at] = INFINITY;
    }
}

static RefImage *
reduce (const RefJob *job, RefImage *deep)
{
  RefJob last = still_job (
      job, in_format (job->out, GST_VIDEO_FORMAT_Y444_16LE), job->out);
  RefImage colors = *deep;

  colors.info = last.in;
  colors.n_components = 3;
  for (int c = 0; c < 4; c++)
    round_codes (&deep->components[c]);
  last.settings.dither =
      job->settings.dither && ref_max_code (&job->in, 0) > 255;
  RefImage *output = ref_resample (&last, &colors);

  for (int c = 0; c < 4; c++) {
    RefComponent *out = &output->components[c];

    out->converted = deep->components[c].converted;
    out->new_color_space = deep->components[c].new_color_space;
    out->widened = g_malloc0 (ref_size_of (out));
    out->slack = g_new0 (double, ref_size_of (out));
    for (gsize i = 0; i < ref_size_of (out); i++) {
      if (c == REF_ALPHA)
        out->codes[i] = deep->components[c].codes[i] / 257;
      inherit (out, deep, c, (int) (i % out->width), (int) (i / out->width));
    }
  }
  return output;
}

/* A code that was rounded twice is exact only if it is whole. */
static void
allow_two_roundings (RefComponent *out)
{
  for (gsize i = 0; i < ref_size_of (out); i++)
    out->exact[i] &= out->codes[i] == round (out->codes[i]);
}

RefImage *
ref_resample_regridded (const RefJob *job, const RefImage *input)
{
  g_autoptr (RefImage) enlarged =
      ref_has_finer_alpha (&job->in) ? enlarge (job, input) : NULL;
  const gboolean reduces = ref_has_finer_alpha (&job->out);
  RefJob middle = *job;

  const RefMap map = ref_map_of (job);
  middle.map = &map;
  if (enlarged)
    middle.in = enlarged->info;
  if (reduces)
    middle.out = in_format (job->out, GST_VIDEO_FORMAT_AYUV64);
  middle.settings.dither &= !enlarged && !reduces;
  g_autoptr (RefImage) made =
      ref_resample (&middle, enlarged ? enlarged : input);
  RefImage *output = reduces ? reduce (job, made) : g_steal_pointer (&made);

  for (int c = 0; c < 3; c++)
    allow_two_roundings (&output->components[c]);
  return output;
}
