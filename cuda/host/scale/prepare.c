/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Chooses how a separable pass runs: the order of its axes, its arithmetic and
 * its tiles. */
#include "host/scale/tile.h"

/* Tiles are as wide as keeps their columns near this size, within limits. */
#define COLUMNS_BYTES (96 * 1024)
#define TILE_WIDTH_STEP (4 * CTS_BLOCK)
/* With x first, tiles above one another both filter the rows they share. */
#define X_FIRST_TILE_HEIGHT (4 * CTS_BLOCK)
/* Past this step along y, x first would keep too many rows. */
#define X_FIRST_MAX_STEP 16
/* Rows are unpacked in pieces this wide, or a block wide if they are many. */
#define PIECE_WIDTH (4 * CTS_BLOCK)
#define MANY_ROWS 512

/* Whether tiles along @axis would filter the same samples again and again. */
static gboolean
repeats_picture (const CtsAxis *axis)
{
  return cts_address_repeats (axis->address) &&
      fabs (axis->step) * axis->n_out > 2. * axis->n_in;
}

/* The input samples that an output adds to those of the one before. */
static double
samples_per_output (const CtsAxis *axis)
{
  const double step = MIN (fabs (axis->step), axis->max_taps);
  return MIN (step, (double) axis->n_in / axis->n_out);
}

/* Multiplications for each output of a group; turning a value costs about as
 * much as TRANSPOSE_COST of them, and unpacking it UNPACK_COST. */
#define TRANSPOSE_COST 4
#define UNPACK_COST 4
/* What fixed point, which needs y first, leaves of the cost. */
#define FIXED_POINT_SHARE .5
/* Its taller tiles spill from the first cache. */
#define X_FIRST_PENALTY 1.3

static double
filter_cost (const CtsAxis *axis)
{
  return axis->max_taps + (CTS_GROUP - 1) * samples_per_output (axis);
}

static gboolean
x_first_is_cheaper (const CtsSeparable *self)
{
  const CtsPass *pass = self->parent.pass;
  double x_first = 0, y_first = 0;
  for (int s = 0; s < CTS_N_SOURCES; s++) {
    const CtsSource *source = &pass->sources[s];
    if (!source->count)
      continue;
    const CtsAxis *x = &source->axes[0], *y = &source->axes[1];
    /* A copy along x needs no columns at all. */
    if (x->filter == CTS_FILTER_POINT && x->step == 1)
      return FALSE;
    if (fabs (y->step) > X_FIRST_MAX_STEP && y->n_in > MANY_ROWS)
      return FALSE;
    if (repeats_picture (y) && fabs (y->step) > 1)
      return FALSE;

    /* The input columns and rows that are read, for each of the output's. */
    const double columns = MIN (fabs (x->step), (double) x->n_in / x->n_out);
    const double rows =
        samples_per_output (y) + (double) y->max_taps / X_FIRST_TILE_HEIGHT;
    const double along_x = filter_cost (x) + TRANSPOSE_COST;
    const double share = self->sources[s].fixed_point ? FIXED_POINT_SHARE : 1;
    y_first += source->count * share *
        (columns * (filter_cost (y) + TRANSPOSE_COST) + along_x);
    x_first += source->count *
        (rows * (columns * (UNPACK_COST + TRANSPOSE_COST) + along_x) +
            filter_cost (y));
  }
  return x_first * X_FIRST_PENALTY < y_first;
}

/* The columns that one input sample takes. Read from a plane, a word gives one
 * for each of its elements, used or not. */
static int
columns_per_sample (const CtsGroupedSource *source)
{
  int columns = source->count;
  for (int c = 0; c < source->count; c++)
    if (source->element != CTS_ELEMENT_FLOAT)
      columns =
          MAX (columns, cts_elements_per_word (source, source->components[c]));
  return columns;
}

/* How the filter can read the source's planes as they are: where each field is
 * a byte, or each lies alike in a 16-bit element, and alpha is not among them.
 */
static CtsElement
plane_element (const CtsGroupedSource *source)
{
  const CtsComponent model = source->components[0];
  gboolean bytes = source->count < 4,
           halves = bytes && !cts_component_is_float (model);
  for (int c = 0; c < source->count; c++) {
    const CtsComponent component = source->components[c];
    bytes &= component.bits == 8 && component.shift % 8 == 0;
    halves &= component.word_bytes % 2 == 0 && component.bits == model.bits &&
        component.shift % 16 == model.shift % 16 &&
        component.shift % 16 + component.bits <= 16;
  }
  if (bytes)
    return CTS_ELEMENT_U8;
  return halves ? CTS_ELEMENT_U16 : CTS_ELEMENT_FLOAT;
}

/* The most output codes by which an error of one code in each of source @s's
 * components can move component @c. */
static double
gain_of (const CtsCpuKernel *kernel, int s, int c)
{
  const CtsColor *color = &kernel->step->color;
  double gain = 0;
  for (int k = 0; k < MIN (kernel->pass->sources[s].count, 3); k++)
    gain += fabsf (color->matrix[c][cts_source_first (s) + k]) * color->max[c];
  return gain;
}

/* Fixed point's error grows with the taps, and then with the colour matrix and
 * the output's depth. A curve or a table can be of any steepness, and alpha
 * divides by small weights. */
static gboolean
tolerates_fixed_point (const CtsCpuKernel *kernel)
{
  if (kernel->step->color.premultiply || kernel->step->color.isolates)
    return FALSE;
  for (int c = 0; c < 3; c++) {
    double taps = 0;
    for (int s = 0; s < CTS_N_SOURCES; s++) {
      const CtsAxis *axes = kernel->pass->sources[s].axes;
      taps += gain_of (kernel, s, c) * MAX (axes[0].max_taps, axes[1].max_taps);
    }
    if (taps > CTS_MAX_PAIRED_TAPS + .5)
      return FALSE;
  }
  return TRUE;
}

static gboolean
suits_fixed_point (const CtsGroupedSource *source)
{
  const int word_bytes = source->components[0].word_bytes;
  gboolean suits = source->element == CTS_ELEMENT_U8 && word_bytes != 3;
  for (int c = 0; c < source->count; c++)
    suits &= source->components[c].word_bytes == word_bytes;
  return suits;
}

static CtsSlide
slide_of (const CtsAxis *axis)
{
  int first, last;
  if (axis->step != 1 || !cts_axis_clamps (axis) ||
      fabs (axis->origin) > CTS_MAX_SIDE)
    return (CtsSlide){ 0 };
  cts_axis_span (axis, axis->origin, &first, &last);
  if (last - first >= CTS_SLIDE_TAPS)
    return (CtsSlide){ 0 };

  CtsSlide slide = {
    .outputs = { MAX (axis->cover_lo, -last),
        MIN (axis->cover_hi, axis->n_in - first) },
    .picture = { axis->lo, axis->lo + axis->n_in },
    .first = axis->lo + first,
  };
  float sum = 0;
  for (int i = first; i <= last; i++)
    sum += slide.weights[i - first] =
        cts_axis_weight (axis, i + .5 - axis->origin);
  for (int t = 0; t < CTS_SLIDE_TAPS; t++)
    slide.weights[t] /= sum;
  return slide;
}

static void
init_source (CtsSeparable *self, int s)
{
  const CtsCpuKernel *kernel = &self->parent;
  CtsGroupedSource *source = &self->sources[s];
  source->first = cts_source_first (s);
  source->count = kernel->pass->sources[s].count;
  source->components = kernel->step->in.format->components + source->first;
  if (kernel->dsp->filters_integers)
    source->element = plane_element (source);
  source->fixed_point = kernel->dsp->filter_bytes &&
      suits_fixed_point (source) && tolerates_fixed_point (kernel);
  if (source->count && !source->fixed_point)
    source->slide = slide_of (&kernel->pass->sources[s].axes[0]);
}

static int
choose_tile_width (const CtsSeparable *self)
{
  const CtsPass *pass = self->parent.pass;
  const int n_out = self->parent.step->transposed ? pass->height : pass->width;
  const int whole = cts_round_up (n_out, TILE_WIDTH_STEP);
  double width = MIN (CTS_STORED_WIDTH, whole);
  for (int s = 0; s < CTS_N_SOURCES; s++) {
    if (!pass->sources[s].count)
      continue;
    if (repeats_picture (&pass->sources[s].axes[0]) && !self->x_first)
      return whole;
    const double bytes_per_output = sizeof (float) * CTS_BLOCK *
        columns_per_sample (&self->sources[s]) *
        MAX (fabs (pass->sources[s].axes[0].step), self->x_first ? 4 : 1);
    width = MIN (width, COLUMNS_BYTES / bytes_per_output);
  }
  return MAX ((int) width / TILE_WIDTH_STEP, 1) * TILE_WIDTH_STEP;
}

/* The sources are filtered in turn, so they share their buffers. Paired columns
 * take half the room, which more than pays for their padding. */
static void
lay_out_scratch (CtsSeparable *self)
{
  const gsize width = self->size[0], height = self->size[1];
  gsize columns = 0, unpacked = CTS_ROW_COPY_BYTES / sizeof (float), narrow = 0;
  for (int s = 0; s < CTS_N_SOURCES; s++) {
    const CtsGroupedSource *source = &self->sources[s];
    const gsize slots = source->x.max_slots + CTS_BLOCK, count = source->count;
    const gsize rows = cts_round_up (source->y.max_slots, CTS_BLOCK);
    columns = MAX (columns, slots * columns_per_sample (source) * CTS_BLOCK);
    unpacked = MAX (unpacked,
        count * source->piece_width * (self->x_first ? CTS_BLOCK : rows));
    narrow = MAX (narrow, self->x_first ? count * rows * width : 0);
  }
  self->columns_at = 4 * width * height;
  self->unpacked_at = self->columns_at + columns;
  self->narrow_at = self->unpacked_at + unpacked;
  self->turned_at = self->narrow_at + narrow;
  self->parent.scratch_floats = self->turned_at +
      (self->parent.step->transposed ? 4 * width * CTS_BLOCK : 0);
}

static void
separable_free (CtsCpuKernel *kernel)
{
  CtsSeparable *self = (CtsSeparable *) kernel;
  for (int s = 0; s < CTS_N_SOURCES; s++) {
    cts_tap_groups_clear (&self->sources[s].x);
    cts_tap_groups_clear (&self->sources[s].y);
    cts_q14_clear (&self->sources[s].x_q14);
    cts_q14_clear (&self->sources[s].y_q14);
  }
  g_free (self);
}

static gboolean
build_groups (
    CtsGroupedSource *source, const CtsAxis axes[2], const int tile_size[2])
{
  /* Skipping a few columns saves less than it costs; rows always pay. */
  if (!cts_tap_groups_init (&source->x, &axes[0], tile_size[0], CTS_BLOCK) ||
      !cts_tap_groups_init (&source->y, &axes[1], tile_size[1], 0))
    return FALSE;
  source->piece_width =
      source->y.max_slots > MANY_ROWS ? CTS_BLOCK : PIECE_WIDTH;
  return !source->fixed_point ||
      (cts_q14_init_x (&source->x_q14, &source->x,
           CTS_PAIR_STEP / source->components[0].word_bytes) &&
          cts_q14_init_y (&source->y_q14, &source->y));
}

CtsCpuKernel *
cts_cpu_kernel_new_separable (
    const CtsDsp *dsp, const CtsStep *step, const CtsPass *pass)
{
  CtsSeparable *self = g_try_new0 (CtsSeparable, 1);
  if (!self)
    return NULL;
  CtsCpuKernel *kernel = &self->parent;
  *kernel = (CtsCpuKernel){
    .fill = cts_separable_fill,
    .free = separable_free,
    .dsp = dsp,
    .step = step,
    .pass = pass,
  };

  for (int s = 0; s < CTS_N_SOURCES; s++)
    init_source (self, s);
  self->x_first = x_first_is_cheaper (self);
  self->size[0] = choose_tile_width (self);
  self->size[1] = self->x_first ? X_FIRST_TILE_HEIGHT : CTS_BLOCK;
  for (int a = 0; a < 2; a++)
    kernel->size[a] = self->size[a != step->transposed];

  for (int s = 0; s < CTS_N_SOURCES; s++)
    if (pass->sources[s].count &&
        !build_groups (&self->sources[s], pass->sources[s].axes, self->size)) {
      separable_free (kernel);
      return NULL;
    }
  lay_out_scratch (self);
  return kernel;
}
