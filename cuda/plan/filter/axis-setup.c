/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "plan/filter/axis-setup.h"

#include "plan/error.h"

/* Past this, a float holds a position less finely than the texture unit. */
#define MAX_INTERPOLATED_SIDE 8192

/* Past this many pixels from the picture, a double misses CTS_TIE. */
#define MAX_DISTANCE 1e12

/* Position p along one output axis reads offset + scale * p along one input
 * axis. */
typedef struct {
  int from; /* the output axis */
  double scale, offset;
} Line;

/* FALSE if row @a of @map depends on both of the output's axes, or is not
 * linear, by enough to see in a frame. */
static gboolean
find_line (const CtsMatrix *map, int a, const CtsLayout *out, Line *line)
{
  const double *row = map->m[a], *depth = map->m[2];
  const double size[2] = { out->width, out->height };
  line->from = fabs (row[1]) > fabs (row[0]);
  line->scale = row[line->from] / depth[2];
  line->offset = row[2] / depth[2];

  double extent = fabs (line->scale) * size[line->from];
  double skew = fabs (row[!line->from] / depth[2]) * size[!line->from];
  double bend =
      (fabs (depth[0]) * size[0] + fabs (depth[1]) * size[1]) / depth[2];
  return depth[2] > 0 && skew <= 1e-12 * extent && bend <= 1e-12;
}

gboolean
cts_separable_accepts (const CtsStep *step)
{
  const CtsGeometry *geometry = &step->geometry;
  Line lines[2], mask;
  if (geometry->camera.sensor != CTS_SENSOR_NONE)
    return FALSE;
  for (int a = 0; a < 2; a++) {
    if (!find_line (&geometry->to_input, a, &step->out, &lines[a]))
      return FALSE;
    /* An axis can stop at a mask, but not repeat it. */
    if (geometry->masked &&
        (geometry->address[a] != CTS_ADDRESS_AUTO ||
            !find_line (&geometry->to_mask, a, &step->out, &mask) ||
            mask.from != lines[a].from))
      return FALSE;
  }
  return lines[0].from != lines[1].from;
}

/* Narrows the coverage to the pixels whose centres @line takes to @lo or beyond
 * and short of @hi, and the chroma of those pixels. */
static void
limit_coverage (CtsAxis *axis, Line line, double lo, double hi, int sub)
{
  double p = (lo - line.offset) / line.scale,
         q = (hi - line.offset) / line.scale;
  double nudge = line.scale > 0 ? -CTS_TIE : CTS_TIE;
  double first = ceil (MIN (p, q) - .5 + nudge);
  double end = ceil (MAX (p, q) - .5 + nudge);
  first = end > first ? floor (first / sub) : G_MAXINT;
  axis->cover_lo = (int) CLAMP (first, axis->cover_lo, axis->cover_hi);
  axis->cover_hi =
      (int) CLAMP (ceil (end / sub), axis->cover_lo, axis->cover_hi);
}

static void
init_position (CtsAxis *axis, const CtsStep *step, int p, int s, int a)
{
  const CtsGeometry *geometry = &step->geometry;
  const CtsPass *pass = &step->passes[p];
  const double lo = geometry->picture_lo[a], hi = geometry->picture_hi[a];
  Line line, mask;
  find_line (&geometry->to_input, a, &step->out, &line);
  const CtsSiting from = cts_siting_of (&step->in, cts_source_first (s), a);
  const CtsSiting to = cts_siting_of (&step->out, p, line.from);
  const double centre = to.offset + .5 * to.sub;

  axis->lo = pass->sources[s].plane.lo[a];
  axis->n_in = pass->sources[s].plane.size[a];
  axis->n_out =
      cts_div_up (line.from ? step->out.height : step->out.width, to.sub);
  axis->origin =
      (line.offset + line.scale * centre - from.offset) / from.sub - axis->lo;
  axis->step = line.scale * to.sub / from.sub;
  /* A chroma sample is in the same repeat as its first pixel. */
  axis->picture_start =
      (lo + line.scale * (centre - .5) - from.offset) / from.sub - axis->lo;
  axis->picture_size = (hi - lo) / from.sub;

  /* With one row, there is no other field to keep apart from. */
  axis->interlaced =
      a == 1 && step->in.scan == CTS_SCAN_INTERLEAVED && axis->n_in > 1;
  axis->address = geometry->address[a];
  axis->cover_hi = axis->n_out;
  if (axis->address == CTS_ADDRESS_AUTO)
    limit_coverage (axis, line, lo, hi, to.sub);
  if (geometry->masked && find_line (&geometry->to_mask, a, &step->out, &mask))
    limit_coverage (axis, mask, 0, 1, to.sub);
}

/* Restates axis @a of pass @p for a reduced copy. */
static void
fill_copy (CtsAxis *axis, const CtsStep *step, int p, int a)
{
  const CtsReduction *copy = &step->geometry.reduction;
  const double sub = cts_format_sub (step->out.format, p, a);
  axis->step = axis->n_in * sub / copy->size[a];
  axis->origin = (.5 - copy->margin[a] / sub) * axis->step;
  axis->picture_start = 0;
  axis->picture_size = axis->n_in;
}

/* Restates the vertical axis of a frame for the one field that is stored, so
 * that each row comes out as it would in an interleaved frame. @frame_rows are
 * those of the input's plane. */
static void
keep_one_field (CtsAxis *axis, int parity, int frame_rows)
{
  const int end = axis->lo + axis->n_in;
  /* With an odd number of rows, the bottom field is stored with one more. */
  const int component_end = (end + 1 - (end < frame_rows ? parity : 0)) / 2;
  const int component_lo = MIN ((axis->lo + 1 - parity) / 2, (end - 1) / 2);
  const double shift = (axis->lo - parity + .5) / 2 - component_lo;
  const int hi_parity = axis->cover_hi < axis->n_out ? parity : 0;

  axis->origin = (axis->origin + axis->step * parity) / 2 + shift;
  axis->picture_start = axis->picture_start / 2 + shift;
  axis->picture_size /= 2;
  axis->lo = component_lo;
  axis->n_in = MAX (component_end - component_lo, 1);
  axis->n_out = (axis->n_out + 1) / 2;
  axis->cover_lo = (axis->cover_lo + 1 - parity) / 2;
  axis->cover_hi = (axis->cover_hi + 1 - hi_parity) / 2;
}

/* Likewise, for a field that becomes a whole frame. */
static void
read_one_field (CtsAxis *axis, int parity)
{
  const int end = axis->lo + axis->n_in;
  const int field_end = MAX ((end + 1 - parity) / 2, 1);
  const int field_lo = MIN ((axis->lo + 1 - parity) / 2, field_end - 1);
  const double shift = (axis->lo - parity + .5) / 2 - field_lo;

  axis->origin = axis->origin / 2 + shift;
  axis->step /= 2;
  axis->picture_start = axis->picture_start / 2 + shift;
  axis->picture_size /= 2;
  axis->lo = field_lo;
  axis->n_in = field_end - field_lo;
}

static void
init_filter (CtsAxis *axis, CtsFilter filter, gboolean antialias)
{
  axis->filter = cts_axis_is_copy (axis) ? CTS_FILTER_POINT : filter;
  axis->stretch = 1;
  if (axis->filter == CTS_FILTER_AREA)
    axis->stretch = (float) MAX (fabs (axis->step), 100 * CTS_TIE);
  else if (axis->filter != CTS_FILTER_POINT && antialias)
    axis->stretch = (float) MAX (fabs (axis->step), 1);
  double taps = ceil (2 * cts_axis_reach (axis) - CTS_TIE);
  axis->max_taps = (int) MIN (axis->interlaced ? 2 * taps : taps, axis->n_in);
}

CtsAxis
cts_axis_of (const CtsStep *step, int p, int s, int a, CtsFilter filter,
    gboolean antialias)
{
  CtsAxis axis = { 0 };
  init_position (&axis, step, p, s, a);
  if (step->geometry.reduces)
    fill_copy (&axis, step, p, a);
  if (a == 1 && step->in.scan != step->out.scan)
    read_one_field (&axis, step->in.scan == CTS_SCAN_BOTTOM_FIELD);
  else if (a == 1 && cts_layout_is_one_field (&step->in))
    keep_one_field (&axis, step->in.scan == CTS_SCAN_BOTTOM_FIELD,
        cts_div_up (step->in.height,
            cts_format_sub (step->in.format, cts_source_first (s), 1)));
  init_filter (&axis, filter, antialias);
  return axis;
}

gboolean
cts_separable_find_shown (const CtsStep *step, double lo[2], double hi[2])
{
  for (int a = 0; a < 2; a++) {
    CtsAxis axis = { 0 };
    init_position (&axis, step, 0, CTS_SOURCE_MAIN, a);
    if (axis.address == CTS_ADDRESS_BORDER || axis.cover_lo == axis.cover_hi)
      return FALSE;
    lo[a != step->transposed] = axis.cover_lo;
    hi[a != step->transposed] = axis.cover_hi;
  }
  return TRUE;
}

static gboolean
check_line (const CtsStep *step, int a, Line line, GError **error)
{
  const CtsGeometry *geometry = &step->geometry;
  /* A sliver of a region may be all that is in the frame. */
  const double size = geometry->is_region
      ? (a ? step->in.height : step->in.width)
      : geometry->picture_hi[a] - geometry->picture_lo[a];
  const char *causes = "zoom, pan-x, pan-y, matrix or the corners";
  if (fabs (line.scale) > CTS_MAX_PICTURES_A_PIXEL * MAX (size, 1))
    return cts_refuse (error,
        "The picture would be %.2g of a pixel across: check %s",
        size / fabs (line.scale), causes);
  if (fabs (line.offset) > MAX_DISTANCE)
    return cts_refuse (
        error, "The picture would be too far from the frame: check %s", causes);
  return TRUE;
}

gboolean
cts_separable_init (CtsStep *step, const CtsSettings *settings, GError **error)
{
  for (int a = 0; a < 2; a++) {
    Line line;
    find_line (&step->geometry.to_input, a, &step->out, &line);
    if (!check_line (step, a, line, error))
      return FALSE;
    step->transposed = line.from != a;
  }

  for (int p = 0; p < step->n_passes; p++) {
    CtsPass *pass = &step->passes[p];
    pass->has_border = false;
    for (int s = 0; s < CTS_N_SOURCES; s++)
      for (int a = 0; a < 2 && pass->sources[s].count; a++) {
        CtsAxis *axis = &pass->sources[s].axes[a];
        *axis = cts_axis_of (step, p, s, a, step->filter, settings->antialias);
        pass->has_border |= axis->address == CTS_ADDRESS_BORDER ||
            axis->cover_lo > 0 || axis->cover_hi < axis->n_out;
      }
  }
  return TRUE;
}

static gboolean
every_axis (const CtsStep *step, bool (*test) (const CtsAxis *axis))
{
  for (int p = 0; p < step->n_passes; p++)
    for (int s = 0; s < CTS_N_SOURCES; s++) {
      const CtsSource *source = &step->passes[p].sources[s];
      if (source->count && !(test (source->axes) && test (source->axes + 1)))
        return FALSE;
    }
  return TRUE;
}

gboolean
cts_separable_is_copy (const CtsStep *step)
{
  return every_axis (step, cts_axis_is_copy);
}

gboolean
cts_separable_is_identity (const CtsStep *step)
{
  return !step->transposed && every_axis (step, cts_axis_is_identity);
}

static bool
axis_can_interpolate (const CtsAxis *axis)
{
  return cts_axis_clamps (axis) && axis->stretch == 1 && !axis->interlaced &&
      axis->lo + axis->n_in <= MAX_INTERPOLATED_SIDE &&
      fabs (axis->origin) <= MAX_INTERPOLATED_SIDE;
}

/* The texture unit cannot weigh by alpha, copies must be exact, and fetches
 * down a column are slower than weights. */
gboolean
cts_separable_can_interpolate (const CtsStep *step)
{
  return !step->color.has_alpha && !step->transposed &&
      every_axis (step, axis_can_interpolate) && !cts_separable_is_copy (step);
}
