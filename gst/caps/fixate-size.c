/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The rules are under "Output size" in docs/properties.md. */
#include "caps/fixate-size.h"

#include <math.h>

#define PAR_FIELD "pixel-aspect-ratio"
#define EXACT 1e-6

static const char *const side_fields[2] = { "width", "height" };

typedef struct {
  const GstStructure *allowed;
  int picture[2], step[2];
  double shape; /* the picture's displayed width over its height */
} Problem;

typedef struct {
  int side[2];
  int par_n, par_d;
} Size;

static int
nearest_side (const Problem *problem, int a, int wanted)
{
  g_autoptr (GstStructure) trial = gst_structure_copy (problem->allowed);
  gst_structure_fixate_field_nearest_int (trial, side_fields[a], wanted);
  gst_structure_get_int (trial, side_fields[a], &wanted);
  return wanted;
}

static void
set_nearest_par (const Problem *problem, Size *size, int par_n, int par_d)
{
  size->par_n = par_n;
  size->par_d = par_d;
  if (!gst_structure_has_field (problem->allowed, PAR_FIELD))
    return;
  g_autoptr (GstStructure) trial = gst_structure_copy (problem->allowed);
  gst_structure_fixate_field_nearest_fraction (trial, PAR_FIELD, par_n, par_d);
  gst_structure_get_fraction (trial, PAR_FIELD, &size->par_n, &size->par_d);
}

/* The length along axis @a that would keep the shape, given the other side. */
static double
ideal_side (const Problem *problem, const Size *size, int a)
{
  double ratio = problem->shape * size->par_d / size->par_n;
  return a ? size->side[0] / ratio : size->side[1] * ratio;
}

/* Makes side @a follow from the other; FALSE if the caps forbid the result. */
static gboolean
derive_side (const Problem *problem, Size *size, int a)
{
  double ideal = fmin (ideal_side (problem, size, a), 2 * CTS_MAX_SIDE);
  int step = problem->step[a];
  /* An odd side of the picture's own is not rounded. */
  int wanted = fabs (ideal - problem->picture[a]) < EXACT
      ? problem->picture[a]
      : MAX ((int) floor (ideal / step + .5 + EXACT), 1) * step;

  size->side[a] = nearest_side (problem, a, wanted);
  return size->side[a] == wanted;
}

static double
distortion (const Problem *problem, const Size *size)
{
  return fabs (log (ideal_side (problem, size, 0) / size->side[0]));
}

static gboolean
keeps_shape (const Problem *problem, const Size *size)
{
  for (int a = 0; a < 2; a++)
    if (fabs (ideal_side (problem, size, a) - size->side[a]) <
        problem->step[a] - EXACT)
      return TRUE;
  return FALSE;
}

/* Holds the height and derives the width, or else the reverse. If the caps
 * refuse both, each refusal's nearest side is held in turn. */
static Size
choose_sides (const Problem *problem, int par_n, int par_d)
{
  Size best;
  set_nearest_par (problem, &best, par_n, par_d);
  for (int a = 0; a < 2; a++)
    best.side[a] = nearest_side (problem, a, problem->picture[a]);

  Size trials[2] = { best, best };
  for (int pass = 0; pass < 2; pass++)
    for (int t = 0; t < 2; t++) {
      if (derive_side (problem, &trials[t], t ^ pass))
        return trials[t];
      if (distortion (problem, &trials[t]) < distortion (problem, &best))
        best = trials[t];
    }
  return best;
}

/* Whether @size has the picture's own sides, or the only ones allowed. */
static gboolean
is_forced (const Problem *problem, const Size *size)
{
  return (size->side[0] == problem->picture[0] &&
             size->side[1] == problem->picture[1]) ||
      (gst_structure_has_field_typed (problem->allowed, "width", G_TYPE_INT) &&
          gst_structure_has_field_typed (
              problem->allowed, "height", G_TYPE_INT));
}

/* Gives the pixels the shape that makes a stretched picture look right. */
static void
bend_par (const Problem *problem, const CtsShape *picture, Size *size)
{
  int n, d;
  if (!gst_util_fraction_multiply (problem->picture[0], problem->picture[1],
          size->side[1], size->side[0], &n, &d) ||
      !gst_util_fraction_multiply (
          n, d, picture->par_n, picture->par_d, &n, &d))
    gst_util_double_to_fraction (
        problem->shape * size->side[1] / size->side[0], &n, &d);
  set_nearest_par (problem, size, n, d);
}

void
cts_size_fixate (GstStructure *allowed, const CtsShape *picture,
    const int step[2], CtsFit fit)
{
  const int width = MAX ((int) lround (picture->width), 1);
  const int height = MAX ((int) lround (picture->height), 1);
  const Problem problem = {
    .allowed = allowed,
    .picture = { width, height },
    .step = { step[0], step[1] },
    .shape =
        ((double) width * picture->par_n) / ((double) height * picture->par_d),
  };
  /* Such a picture has no shape; making the plan will say so. */
  if (MIN (picture->par_n, picture->par_d) < 1)
    return;

  Size size = choose_sides (&problem, picture->par_n, picture->par_d);
  gboolean same_par = (gint64) size.par_n * picture->par_d ==
      (gint64) size.par_d * picture->par_n;
  if (!same_par || !is_forced (&problem, &size) ||
      !keeps_shape (&problem, &size))
    size = choose_sides (&problem, 1, 1);
  if (fit == CTS_FIT_STRETCH && !picture->projected &&
      !keeps_shape (&problem, &size))
    bend_par (&problem, picture, &size);

  gst_structure_set (allowed, "width", G_TYPE_INT, size.side[0], "height",
      G_TYPE_INT, size.side[1], PAR_FIELD, GST_TYPE_FRACTION, size.par_n,
      size.par_d, NULL);
}
