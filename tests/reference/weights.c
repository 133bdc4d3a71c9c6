/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "weights.h"

#include <math.h>

typedef struct {
  int n_taps;
  int *samples; /* all inside the plane, each at most once */
  double *weights;
  double border_weight; /* with it, the weights sum to 1 */
} RefTaps;

/* One axis of the input, and the axis of the output that reads it. */
typedef struct {
  const RefSampling *sampling;
  int axis, out_axis;
  const RefGrid *in, *out;
  int n_fields, field; /* taps count in the rows of this field */
  double *sums; /* one for each input sample, and 0 between uses */
  GArray *touched;
  double border_sum, total;
} Line;

static Line
line_of (const RefSampling *sampling, int axis)
{
  int out_axis = sampling->map->transposed ? 1 - axis : axis;

  return (Line){ .sampling = sampling,
    .axis = axis,
    .out_axis = out_axis,
    .in = &sampling->in[axis],
    .out = &sampling->out[out_axis],
    .n_fields = axis == 1 && sampling->interleaved ? 2 : 1 };
}

static gboolean
reads_one_field (const Line *line)
{
  return line->n_fields == 2 && line->sampling->only_field >= 0;
}

static int
field_of (const Line *line, int sample)
{
  return reads_one_field (line) ? line->sampling->only_field
                                : sample % line->n_fields;
}

/* Positions */

/* From output pixels to input pixels. */
static double
source_of (const Line *line, double position)
{
  double out[2] = { 0, 0 }, in[2];

  out[line->out_axis] = position;
  ref_map_back (line->sampling->map, out, in);
  return in[line->axis];
}

/* Input samples for each output sample. */
static double
ratio_of (const Line *line)
{
  const RefMatrix *back = &line->sampling->map->back;

  return fabs (back->m[line->axis][line->out_axis] / back->m[2][2]) *
      line->out->sub / line->in->sub / (1 + reads_one_field (line));
}

/* From a position among all the samples to one among those of @field. */
static double
in_field (const Line *line, double u, int field)
{
  return line->n_fields == 1 ? u : (u - 0.5 - field) / 2 + 0.5;
}

static gboolean
moves_by_whole_samples (const Line *line)
{
  double first = ref_grid_locate (
      line->in, source_of (line, ref_grid_centre (line->out, 0)));

  first = in_field (line, first, field_of (line, 0));
  return fabs (ratio_of (line) - 1) < REF_TIE &&
      fabs (first - floor (first) - 0.5) < REF_TIE;
}

static gboolean
is_on_picture (const Line *line, int pixel)
{
  const RefMap *map = line->sampling->map;
  double in = source_of (line, pixel + 0.5) + REF_TIE;
  double at[2], square[2];

  if (in < map->low[line->axis] || in >= map->high[line->axis])
    return FALSE;
  if (!map->masked)
    return TRUE;

  /* From the middle of the corners, straight along this axis. */
  ref_matrix_apply (&map->from_square, (double[]){ 0.5, 0.5 }, at);
  ref_map_forth (map, at, at);
  at[line->out_axis] = pixel + 0.5;
  ref_matrix_apply (&map->to_square, at, square);
  return fmax (fabs (square[0] - 0.5), fabs (square[1] - 0.5)) < 0.5;
}

static gboolean
is_drawn (const Line *line, int sample)
{
  int first = sample * line->out->sub;
  int last = MIN (first + line->out->sub, line->out->pixels) - 1;

  return line->sampling->map->address[line->axis] != CTS_ADDRESS_AUTO ||
      is_on_picture (line, first) || is_on_picture (line, last);
}

/* Taps */

static int
fold (const Line *line, gint64 index)
{
  RefSampling field;
  gint64 end;
  int row;

  if (line->n_fields == 1)
    return ref_sampling_fold (line->sampling, line->axis, index);

  field = *line->sampling;
  end = (field.first[1] + field.count[1] + 1 - line->field) / 2;
  field.first[1] = (field.first[1] + 1 - line->field) / 2;
  field.count[1] = end - field.first[1];
  /* A picture of one row has only the one field. */
  if (field.count[1] == 0)
    return (int) line->sampling->first[1];
  row = ref_sampling_fold (&field, 1, index);
  return row < 0 ? row : 2 * row + line->field;
}

static void
add_tap (Line *line, gint64 index, double weight)
{
  int sample = fold (line, index);

  line->total += weight;
  if (sample < 0) {
    line->border_sum += weight;
    return;
  }
  if (line->sums[sample] == 0)
    g_array_append_val (line->touched, sample);
  line->sums[sample] += weight;
}

static void
add_taps (Line *line, int sample)
{
  CtsFilter filter = line->sampling->filter;
  double periods = ref_map_periods (line->sampling->map, line->axis,
      source_of (line, sample * line->out->sub + 0.5));
  double u = ref_grid_locate (line->in,
      source_of (line, ref_grid_centre (line->out, sample)) - periods);
  double ratio = ratio_of (line);

  line->field = field_of (line, sample);
  u = in_field (line, u, line->field);
  if (moves_by_whole_samples (line) || filter == CTS_FILTER_POINT) {
    add_tap (line, (gint64) floor (u + REF_TIE), 1);
  } else if (filter == CTS_FILTER_AREA) {
    double from = u - ratio / 2, to = u + ratio / 2;

    for (gint64 i = (gint64) floor (from); (double) i < to; i++)
      add_tap (line, i, fmin (to, (double) i + 1) - fmax (from, (double) i));
  } else {
    double s = line->sampling->antialias ? fmax (ratio, 1) : 1;
    double reach = s * ref_filter_radius (filter);

    for (gint64 i = (gint64) floor (u - reach); (double) i < u + reach; i++)
      add_tap (line, i, ref_filter_value (filter, ((double) i + 0.5 - u) / s));
  }
}

static RefTaps
taps_of (Line *line, int sample)
{
  RefTaps taps = { .border_weight = 1 };

  if (!is_drawn (line, sample))
    return taps;

  line->border_sum = line->total = 0;
  g_array_set_size (line->touched, 0);
  add_taps (line, sample);

  taps.samples = g_new (int, line->touched->len);
  taps.weights = g_new (double, line->touched->len);
  for (guint t = 0; t < line->touched->len; t++) {
    int index = g_array_index (line->touched, int, t);

    if (line->sums[index] != 0) {
      taps.samples[taps.n_taps] = index;
      taps.weights[taps.n_taps++] = line->sums[index] / line->total;
      line->sums[index] = 0;
    }
  }
  taps.border_weight = line->border_sum / line->total;
  return taps;
}

static void
taps_clear (gpointer data)
{
  RefTaps *taps = data;

  g_free (taps->samples);
  g_free (taps->weights);
}

/* One RefTaps for each output sample along the axis that reads @axis. */
static GArray *
weights_new (const RefSampling *sampling, int axis)
{
  GArray *all = g_array_new (FALSE, FALSE, sizeof (RefTaps));
  Line line = line_of (sampling, axis);

  line.sums = g_new0 (double, line.in->samples);
  line.touched = g_array_new (FALSE, FALSE, sizeof (int));
  g_array_set_clear_func (all, taps_clear);
  for (int sample = 0; sample < line.out->samples; sample++) {
    RefTaps taps = taps_of (&line, sample);

    g_array_append_val (all, taps);
  }
  g_free (line.sums);
  g_array_unref (line.touched);
  return all;
}

/* Passes */

/* The separable filter of one component. */
typedef struct {
  GArray *x, *y;
  int in_width, in_height;
  gboolean transposed;
} Filter;

/* Makes one sample from those that lie @step apart from @line on. */
typedef double (*Combine) (
    const RefTaps *taps, const double *line, gsize step, double border);

static double
weighted_sum (
    const RefTaps *taps, const double *line, gsize step, double border)
{
  double sum = taps->border_weight * border;

  for (int t = 0; t < taps->n_taps; t++)
    sum += taps->weights[t] * line[taps->samples[t] * step];
  return sum;
}

/* The value that all the taps share, or NaN. */
static double
shared_value (
    const RefTaps *taps, const double *line, gsize step, double border)
{
  double value =
      taps->border_weight != 0 ? border : line[taps->samples[0] * step];

  for (int t = 0; t < taps->n_taps; t++)
    if (line[taps->samples[t] * step] != value)
      return NAN;
  return value;
}

static void
pass_x (const Filter *filter, Combine combine, const double *in, gsize height,
    double border, double *out)
{
  for (gsize y = 0; y < height; y++, in += filter->in_width)
    for (guint x = 0; x < filter->x->len; x++)
      *out++ = combine (&g_array_index (filter->x, RefTaps, x), in, 1, border);
}

static void
pass_y (const Filter *filter, Combine combine, const double *in, gsize width,
    double border, double *out)
{
  for (guint y = 0; y < filter->y->len; y++)
    for (gsize x = 0; x < width; x++)
      *out++ = combine (
          &g_array_index (filter->y, RefTaps, y), in + x, width, border);
}

static void
transpose (double *plane, gsize width, gsize height)
{
  g_autofree double *old = g_memdup2 (plane, width * height * sizeof *plane);

  for (gsize y = 0; y < height; y++)
    for (gsize x = 0; x < width; x++)
      plane[x * height + y] = old[y * width + x];
}

/* Either order gives the same result, but with one axis up and the other down
 * only one of them fits in memory. */
static void
filter_apply (const Filter *filter, Combine combine, const double *in,
    double border, double *out)
{
  gsize after_x = (gsize) filter->x->len * filter->in_height;
  gsize after_y = (gsize) filter->y->len * filter->in_width;
  gboolean x_first = after_x <= 4 * after_y;
  g_autofree double *between = g_new0 (double, x_first ? after_x : after_y);

  if (x_first) {
    pass_x (filter, combine, in, filter->in_height, border, between);
    pass_y (filter, combine, between, filter->x->len, border, out);
  } else {
    pass_y (filter, combine, in, filter->in_width, border, between);
    pass_x (filter, combine, between, filter->y->len, border, out);
  }
  if (filter->transposed)
    transpose (out, filter->x->len, filter->y->len);
}

static guint8 *
filter_find_exact (const Filter *filter, const double *in, double border)
{
  gsize size = (gsize) filter->x->len * filter->y->len;
  g_autofree double *shared = g_new0 (double, size);
  guint8 *exact = g_malloc (size);

  filter_apply (filter, shared_value, in, border, shared);
  for (gsize i = 0; i < size; i++)
    exact[i] = !isnan (shared[i]);
  return exact;
}

static void
filter_apply_weighed (
    const Filter *filter, const RefSource *source, double *out)
{
  gsize n_in = (gsize) filter->in_width * filter->in_height;
  gsize n_out = (gsize) filter->x->len * filter->y->len;
  g_autofree double *plane = g_new (double, n_in);
  g_autofree double *totals = g_new0 (double, n_out);

  for (gsize i = 0; i < n_in; i++)
    plane[i] = source->weights[i] * source->codes[i];
  filter_apply (
      filter, weighted_sum, source->weights, source->border_weight, totals);
  filter_apply (
      filter, weighted_sum, plane, source->border * source->border_weight, out);
  for (gsize i = 0; i < n_out; i++)
    out[i] /= totals[i];
}

void
ref_scale (
    const RefSampling *sampling, const RefSource *source, RefComponent *out)
{
  Filter filter = { weights_new (sampling, 0), weights_new (sampling, 1),
    sampling->in[0].samples, sampling->in[1].samples,
    sampling->map->transposed };

  if (source->weights)
    filter_apply_weighed (&filter, source, out->codes);
  else
    filter_apply (
        &filter, weighted_sum, source->codes, source->border, out->codes);
  out->exact = filter_find_exact (&filter, source->codes, source->border);
  g_array_unref (filter.x);
  g_array_unref (filter.y);
}

gboolean
ref_scale_only_copies (const RefSampling *sampling)
{
  for (int axis = 0; axis < 2; axis++) {
    Line line = line_of (sampling, axis);

    if (!moves_by_whole_samples (&line))
      return FALSE;
  }
  return TRUE;
}
