/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "plan/staging.h"

#include "plan/append.h"
#include "plan/reduction.h"
#include "plan/splatting.h"

/* Of the input, for each that is filtered: more would not repay their copying.
 */
#define MOST_PIXELS 4
/* The same for a copy in the output's components, which is larger: before a
 * filter of packed pixels or of planes, and before a warp. */
#define MOST_PACKED .65
#define MOST_PLANAR 2
#define MOST_WARPED 2.5
/* For each of the output's. Beyond it, few of a warp's reads are repeated. */
#define MOST_SHRUNK 16
/* No warp is splatted that shrinks some direction by less. */
#define LEAST_SPLATTED 1.2f

/* One word for each pixel, where it has 3 bytes or 4. */
static const CtsFormat *
choose_format (const CtsStep *plain)
{
  const CtsFormat *in = plain->in.format;

  if (in->components[0].word_bytes == 3)
    return cts_format_find ("RGBx");
  if (plain->color.has_alpha && in->components[0].word_bytes == 1)
    return cts_format_find ("RGBA");
  if (plain->kind == CTS_STEP_FILTER)
    return cts_format_find ("RGBx");
  return in;
}

/* A filter is quicker with whole pixels if alpha weighs them, or if it enlarges
 * and a matrix leaves it fewer components. */
static gboolean
filter_needs_pixels (const CtsStep *plain, gboolean enlarges)
{
  const CtsFormat *in = plain->in.format;

  if (in->model != CTS_MODEL_RGB || in->components[0].word_bytes > 1)
    return FALSE;
  return plain->color.has_alpha
      ? plain->color.premultiply
      : enlarges && plain->n_passes > 1 && cts_step_is_full (plain);
}

/* The input's pixels that a warp filters for each of the output's, going by its
 * centre. */
static double
count_filtered (const CtsStep *warp)
{
  const float here[2] = { 0 };
  const CtsPosition pos =
      cts_warp_project (&warp->warp, false, false, .25f, 0, here);
  const float area = fabsf (pos.jacobian[0][0] * pos.jacobian[1][1] -
      pos.jacobian[0][1] * pos.jacobian[1][0]);

  return pos.exists && warp->warp.antialias ? fmaxf (area, 1) : 1;
}

/* Whether it would filter three components for each pass that needs only one or
 * two. A copy in 16 bits is too coarse for an output of as many. */
static gboolean
filters_too_many (const CtsStepRequest *job, const CtsStep *plain)
{
  return !job->recolors && plain->color.has_chroma &&
      plain->passes[0].sources[CTS_SOURCE_MAIN].count == 3 &&
      (plain->n_passes > 1 || plain->out.format->model == CTS_MODEL_GRAY) &&
      cts_layout_needed_bits (&plain->out) <= 12;
}

/* Without a deep plane or a deep output, whole pixels are the quicker. */
static gboolean
filter_needs_planes (const CtsStep *plain, double pixels)
{
  const int word_bytes = plain->in.format->components[0].word_bytes;

  return (word_bytes == 2 || plain->out.format->components[0].bits > 8) &&
      pixels <= (word_bytes > 2 ? MOST_PACKED : MOST_PLANAR);
}

static CtsStaging
choose_for_filter (
    const CtsStepRequest *job, const CtsStep *plain, double pixels)
{
  if (filters_too_many (job, plain) && filter_needs_planes (plain, pixels))
    return CTS_STAGING_PLANES;
  return pixels <= MOST_PIXELS && filter_needs_pixels (plain, pixels < 1)
      ? CTS_STAGING_WORDS
      : CTS_STAGING_NONE;
}

/* Such a warp reads each sample about once. */
static gboolean
is_splatted (const CtsStep *warp, double filtered)
{
  return (filtered > cts_splatting_repaying_area (warp) ||
             cts_splatting_always_repays (warp)) &&
      cts_reduction_find_least (warp, LEAST_SPLATTED) > 0;
}

static CtsStaging
choose_for_warp (const CtsStepRequest *job, const CtsStep *plain, double pixels)
{
  const double filtered = count_filtered (plain);
  const gboolean has_many_reads = plain->warp.radius > 1 || filtered > 2 ||
      plain->in.format->components[0].word_bytes <= 2;

  if (filters_too_many (job, plain) && has_many_reads &&
      pixels <= MIN (MOST_WARPED * filtered, MOST_SHRUNK) &&
      cts_reduction_find_ratio (job, plain) == 0)
    return CTS_STAGING_PLANES;
  return (choose_format (plain) != plain->in.format ||
             plain->read_mode == CTS_READ_NORMALIZED_FLOAT) &&
          pixels <= MOST_PIXELS * filtered && !is_splatted (plain, filtered)
      ? CTS_STAGING_WORDS
      : CTS_STAGING_NONE;
}

CtsStaging
cts_staging_choose (const CtsStepRequest *job, const CtsStep *plain)
{
  const double pixels = (double) plain->in.width * plain->in.height /
      (plain->out.width * plain->out.height);

  if (plain->interpolate || plain->texture_memory == CTS_TEXTURE_MIPMAP)
    return CTS_STAGING_NONE;
  if (plain->kind == CTS_STEP_FILTER)
    return choose_for_filter (job, plain, pixels);
  return plain->kind == CTS_STEP_WARP && plain->filter != CTS_FILTER_POINT
      ? choose_for_warp (job, plain, pixels)
      : CTS_STAGING_NONE;
}

/* In the output's own components and codes. Dither must not move whole codes.
 */
static void
take_output_coding (CtsLayout *copy, const CtsStepRequest *rest)
{
  copy->format = cts_format_scratch (rest->out.format->model, FALSE, FALSE);
  copy->kr = rest->out.kr;
  copy->kb = rest->out.kb;
  copy->full_range = rest->out.full_range;
  copy->widened_bits = cts_layout_needed_bits (&rest->out);
  copy->is_staggered = !rest->dither;
}

CtsStepRequest
cts_staging_split (
    CtsStepRequest *rest, const CtsStep *plain, CtsStaging staging)
{
  const double origin[2] = { 0, 0 },
               size[2] = { rest->in.width, rest->in.height };
  CtsStepRequest first = *rest;

  if (staging == CTS_STAGING_PLANES)
    take_output_coding (&rest->in, rest);
  else
    rest->in.format = choose_format (plain);
  rest->settings.read_mode = CTS_READ_ELEMENT_TYPE;
  rest->settings.texture_memory = plain->texture_memory;

  first.out = first.shown = rest->in;
  first.dither = first.recolors = FALSE;
  first.settings.filter = CTS_FILTER_POINT;
  cts_request_hold_still (&first, origin, size, CTS_ADDRESS_CLAMP);
  return first;
}
