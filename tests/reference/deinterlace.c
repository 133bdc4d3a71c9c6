/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "deinterlace.h"

#include "finer-alpha.h"
#include "map.h"

#include <math.h>

/* One column of one component, about a missing row. */
typedef struct {
  int c, x, y;
  int top, end; /* the rows that may be read */
} Column;

/* A tap outside those rows takes the nearest one of its own field. */
static double
tap (const RefImage *image, const Column *at, int offset)
{
  const RefComponent *plane = &image->components[at->c];
  int y = at->y + offset;

  while (y < at->top)
    y += 2;
  while (y >= at->end)
    y -= 2;
  return plane
      ->codes[(gsize) (y < 0 ? (y & 1) % plane->height : y) * plane->width +
          at->x];
}

static double
both_sides (const RefImage *image, const Column *at, int offset)
{
  return tap (image, at, -offset) + tap (image, at, offset);
}

static double
change_of_neighbours (
    const RefImage *other, const RefImage *own, const Column *at)
{
  return fabs (tap (other, at, -1) - tap (own, at, -1)) +
      fabs (tap (other, at, 1) - tap (own, at, 1));
}

static double
interpolate (const RefField *field, const Column *at, gboolean alone)
{
  const RefImage *own = field->own;
  const RefImage *p = field->is_second ? own : field->before;
  const RefImage *n = field->is_second ? field->after : own;
  const double c = tap (own, at, -1), e = tap (own, at, 1);
  double guess = 5077 * (c + e) - 981 * both_sides (own, at, 3);

  if (alone || !p || !n)
    return floor (guess / 8192);

  const double sum = tap (p, at, 0) + tap (n, at, 0), d = floor (sum / 2);
  const double change = fabs (tap (p, at, 0) - tap (n, at, 0));
  const double b = floor ((tap (p, at, -2) + tap (n, at, -2)) / 2) - c;
  const double f = floor ((tap (p, at, 2) + tap (n, at, 2)) / 2) - e;
  double m = change;

  if (field->before)
    m = fmax (m, change_of_neighbours (field->before, own, at));
  if (field->after)
    m = fmax (m, change_of_neighbours (field->after, own, at));
  m = floor (m / 2);
  if (m == 0)
    return d;
  m = fmax (m, fmin (fmin (d - e, d - c), fmax (b, f)));
  m = fmax (m, -fmax (fmax (d - e, d - c), fmin (b, f)));

  if (fabs (c - e) > change)
    guess = floor ((5570 * sum -
                       3801 * (both_sides (p, at, 2) + both_sides (n, at, 2)) +
                       1016 * (both_sides (p, at, 4) + both_sides (n, at, 4))) /
                4) +
        4309 * (c + e) - 213 * both_sides (own, at, 3);
  return fmin (fmax (floor (guess / 8192), d - m), d + m);
}

static RefImage *
make_frame (const RefJob *job, const RefField *field, gboolean alone)
{
  const CtsRect window = job->settings.crop_meta;
  RefImage *frame = ref_image_new (&job->in);

  for (int c = 0; c < frame->n_components; c++) {
    const RefComponent *plane = &frame->components[c];
    const int sub = 1 << job->in.finfo->h_sub[c];
    Column at = { c, .top = window.y / sub,
      .end = window.height ? (window.y + window.height + sub - 1) / sub
                           : plane->height };

    for (at.y = 0; at.y < plane->height; at.y++)
      for (at.x = 0; at.x < plane->width; at.x++) {
        const gsize i = (gsize) at.y * plane->width + at.x;

        plane->codes[i] = at.y % 2 == field->parity
            ? field->own->components[c].codes[i]
            : fmin (fmax (interpolate (field, &at, alone), 0),
                  ref_max_code (&job->in, c));
      }
  }
  return frame;
}

/* Whether `bob` needs no frame in between. */
static gboolean
scales_field (const RefJob *job)
{
  const RefMap map = ref_map_of (job);

  return map.separable && !map.transposed && !job->linear_light &&
      !job->settings.has_region && !ref_has_finer_alpha (&job->in) &&
      job->settings.texture_memory != CTS_TEXTURE_MIPMAP;
}

RefImage *
ref_deinterlace (const RefJob *job, RefField field)
{
  const gboolean bob = job->settings.deinterlace_method == CTS_DEINTERLACE_BOB;
  RefJob rest = *job;

  rest.parity = field.parity;
  if (bob && scales_field (job))
    return ref_resample (&rest, field.own);

  rest.in.interlace_mode = GST_VIDEO_INTERLACE_MODE_PROGRESSIVE;
  g_autoptr (RefImage) frame = make_frame (&rest, &field, bob);
  return ref_resample (&rest, frame);
}
