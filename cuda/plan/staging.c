/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "plan/staging.h"

#include "plan/append.h"
#include "plan/reduction.h"

/* Of the input, for each that is filtered: more would not repay their copying.
 */
#define MOST_PIXELS 4
/* A warp that shrinks everything by this much reads each sample about once. */
#define SPLATTED 1.2f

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
    return cts_format_find (in->components[0].bits > 8 ? "RGB10A2_LE" : "RGBx");
  return in;
}

/* A filter is quicker with whole pixels if alpha weighs them, or if it enlarges
 * and a matrix leaves it fewer components. */
static gboolean
filter_needs_pixels (const CtsStep *plain, gboolean enlarges)
{
  const CtsFormat *in = plain->in.format;
  const CtsComponent first = in->components[0];

  if (in->model != CTS_MODEL_RGB || first.word_bytes > 2)
    return FALSE;
  return plain->color.has_alpha ? plain->color.premultiply && first.bits == 8
                                : enlarges && plain->n_passes > 1 &&
          cts_step_is_full (plain) && first.bits <= 10;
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

gboolean
cts_staging_pays (const CtsStep *plain)
{
  const double pixels = (double) plain->in.width * plain->in.height /
      (plain->out.width * plain->out.height);

  if (plain->interpolate || plain->texture_memory == CTS_TEXTURE_MIPMAP)
    return FALSE;
  if (plain->kind == CTS_STEP_FILTER)
    return pixels <= MOST_PIXELS && filter_needs_pixels (plain, pixels < 1);
  return plain->kind == CTS_STEP_WARP && plain->filter != CTS_FILTER_POINT &&
      (choose_format (plain) != plain->in.format ||
          plain->read_mode == CTS_READ_NORMALIZED_FLOAT) &&
      pixels <= MOST_PIXELS * count_filtered (plain) &&
      cts_reduction_find_least (plain, SPLATTED) == 0;
}

CtsStepRequest
cts_staging_split (CtsStepRequest *rest, const CtsStep *plain)
{
  const double origin[2] = { 0, 0 },
               size[2] = { rest->in.width, rest->in.height };
  CtsStepRequest first = *rest;

  rest->in.format = choose_format (plain);
  rest->settings.read_mode = CTS_READ_ELEMENT_TYPE;
  rest->settings.texture_memory = plain->texture_memory;

  first.out = first.shown = rest->in;
  first.dither = first.recolors = FALSE;
  first.settings.filter = CTS_FILTER_POINT;
  cts_request_hold_still (&first, origin, size, CTS_ADDRESS_CLAMP);
  return first;
}
