/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Fills one tile of a separable pass. */
#include "host/scale/tile.h"

#include <string.h>

#define CACHE_WAYS 8
#define CACHE_PAGE_BYTES ((gsize) 4096)

/* One source of one tile. */
typedef struct {
  const CtsDsp *dsp;
  const CtsColor *color;
  const CtsFrame *src;
  const CtsGroupedSource *source;
  const CtsSums *sums;
  const CtsSection *x, *y;
  float *columns, *unpacked, *narrow;
} Work;

static float *
sums_of (const Work *w, int c)
{
  return w->sums->values + (w->source->first + c) * w->sums->component_stride;
}

/* Where the tile's columns hold component @c once they have been unpacked. */
static float *
columns_of (const Work *w, int c)
{
  return w->columns + (gsize) c * (w->x->n_slots + CTS_BLOCK) * CTS_BLOCK;
}

static CtsFilterArgs
along_y (const Work *w)
{
  return (CtsFilterArgs){
    .tap_groups = &w->source->y,
    .q14 = &w->source->y_q14,
    .first_group = w->sums->y / CTS_GROUP,
    .n_groups = cts_div_up (w->sums->height, CTS_GROUP),
  };
}

/* From columns that are @spacing apart, to CTS_BLOCK rows as wide as a tile. */
static CtsFilterArgs
along_x (const Work *w, const float *columns, int spacing, float *out)
{
  return (CtsFilterArgs){
    .lines = columns,
    .line_bytes = sizeof (float) * CTS_BLOCK * spacing,
    .length = CTS_BLOCK,
    .tap_groups = &w->source->x,
    .q14 = &w->source->x_q14,
    .first_group = w->sums->x / CTS_GROUP,
    .n_groups = cts_div_up (w->sums->width, CTS_GROUP),
    .out = out,
    .out_stride = w->sums->row_stride,
  };
}

static void
filter_unpacked_along_x (const Work *w, int c, float *out)
{
  const CtsFilterArgs args = along_x (w, columns_of (w, c), 1, out);
  w->dsp->filter_transposed (&args);
}

/* Unpacks the @piece of the rows in slots @from to before @to. A row holds
 * each component's piece_width in turn. */
static void
unpack_piece (const Work *w, CtsRun piece, int from, int to)
{
  const CtsGroupedSource *source = w->source;
  const gsize row_stride = (gsize) source->count * source->piece_width;
  for (int r = 0; r < w->y->n_runs; r++) {
    const CtsRun *run = &source->y.runs[w->y->first_run + r];
    const int lo = MAX (run->slot, from), hi = MIN (run->slot + run->count, to);
    if (lo >= hi)
      continue;
    w->dsp->unpack (&(CtsUnpackArgs){
        .color = w->color,
        .frame = w->src,
        .components = source->components,
        .n_components = source->count,
        .x = piece.sample,
        .y = run->sample + lo - run->slot,
        .width = piece.count,
        .height = hi - lo,
        .out = w->unpacked + (lo - from) * row_stride,
        .row_stride = row_stride,
        .component_stride = source->piece_width,
    });
  }
}

static CtsFilterArgs
along_y_from_piece (const Work *w, CtsRun piece, int c)
{
  CtsFilterArgs args = along_y (w);
  args.lines = w->unpacked + (gsize) c * w->source->piece_width;
  args.line_bytes = sizeof (float) * w->source->count * w->source->piece_width;
  args.length = piece.count;
  return args;
}

/* Turns the unpacked @piece of component @c into columns. */
typedef void (*PieceFunc) (const Work *w, CtsRun piece, int c);

static void
filter_piece (const Work *w, CtsRun piece, int c)
{
  CtsFilterArgs args = along_y_from_piece (w, piece, c);
  args.out = columns_of (w, c) + (gsize) piece.slot * CTS_BLOCK;
  args.out_stride = CTS_BLOCK;
  w->dsp->filter_transposed (&args);
}

static void
transpose_piece (const Work *w, CtsRun piece, int c)
{
  const gsize width = w->source->piece_width;
  w->dsp->transpose (w->unpacked + c * width, w->source->count * width,
      piece.count, columns_of (w, c) + (gsize) piece.slot * CTS_BLOCK);
}

/* Goes from left to right, since a piece may write on past its end. */
static void
make_columns (const Work *w, int from, int to, PieceFunc func)
{
  const CtsGroupedSource *source = w->source;
  for (int r = 0; r < w->x->n_runs; r++) {
    const CtsRun *run = &source->x.runs[w->x->first_run + r];
    for (int i = 0; i < run->count; i += source->piece_width) {
      const CtsRun piece = { run->sample + i, run->slot + i,
        MIN (source->piece_width, run->count - i) };
      unpack_piece (w, piece, from, to);
      for (int c = 0; c < source->count; c++)
        func (w, piece, c);
    }
  }
}

static void
filter_y_first (const Work *w)
{
  make_columns (w, 0, w->y->n_slots, filter_piece);
  for (int c = 0; c < w->source->count; c++)
    filter_unpacked_along_x (w, c, sums_of (w, c));
}

/* Whether a group's rows, @stride_bytes apart, would push one another out of
 * the first cache, which holds CACHE_WAYS lines for each place in a page. */
static gboolean
rows_collide (const Work *w, gsize stride_bytes)
{
  const gsize *first_tap = w->source->y.first_tap + w->sums->y / CTS_GROUP;
  const gsize alignment = MIN (stride_bytes & -stride_bytes, CACHE_PAGE_BYTES);
  return (first_tap[1] - first_tap[0]) * alignment >
      CACHE_WAYS * CACHE_PAGE_BYTES;
}

/* Points @args at @run in the plane, or at a copy if that reads faster. */
static void
find_rows (const Work *w, CtsComponent component, const CtsRun *run,
    CtsFilterArgs *args)
{
  const gsize stride = w->src->stride_bytes[component.plane];
  const guint8 *start = w->src->data[component.plane] +
      (gsize) run->sample * component.word_bytes;
  const CtsRun *rows = &w->source->y.runs[w->y->first_run];
  const gsize bytes = (gsize) run->count * component.word_bytes;
  const gsize odd_stride = cts_odd_stride (bytes);

  if (w->y->n_runs > 1 || !rows_collide (w, stride) ||
      rows->count * odd_stride > CTS_ROW_COPY_BYTES) {
    args->lines = start;
    args->line_bytes = stride;
    args->first_sample = 0;
    return;
  }
  guint8 *copy = (guint8 *) w->unpacked;
  for (gsize y = 0; y < (gsize) rows->count; y++)
    memcpy (copy + y * odd_stride, start + (rows->sample + y) * stride, bytes);
  args->lines = copy;
  args->line_bytes = odd_stride;
  args->first_sample = rows->sample;
}

/* Along y, a plane's elements are all alike, whichever component they belong
 * to: each becomes a column. */
static void
filter_plane_along_y (const Work *w, CtsComponent component)
{
  const CtsGroupedSource *source = w->source;
  const int per_word = cts_elements_per_word (source, component);
  CtsFilterArgs args = along_y (w);
  args.element = source->element;
  args.component = component;
  args.component.shift %= 16;
  args.out = w->columns;
  args.out_stride = CTS_BLOCK;

  for (int r = 0; r < w->x->n_runs; r++) {
    const CtsRun *run = &source->x.runs[w->x->first_run + r];
    find_rows (w, component, run, &args);
    args.length = run->count * per_word;
    if (source->fixed_point) {
      w->dsp->filter_bytes (&args);
      args.out +=
          (gsize) cts_round_up (args.length, CTS_PAIR_STEP) / 2 * CTS_BLOCK;
    } else {
      w->dsp->filter_transposed (&args);
      args.out += (gsize) args.length * CTS_BLOCK;
    }
  }
}

static void
filter_y_first_from_planes (const Work *w)
{
  const CtsGroupedSource *source = w->source;
  for (int c = 0; c < source->count; c++) {
    const CtsComponent component = source->components[c];
    if (c == 0 ||
        !cts_components_share_words (component, source->components[c - 1]))
      filter_plane_along_y (w, component);

    const int per_word = cts_elements_per_word (source, component);
    const gsize place = component.shift * per_word / (8 * component.word_bytes);
    const CtsFilterArgs args =
        along_x (w, w->columns + place * CTS_BLOCK, per_word, sums_of (w, c));
    if (source->fixed_point)
      w->dsp->filter_q14 (&args);
    else
      w->dsp->filter_transposed (&args);
  }
}

static void
filter_x_first (const Work *w)
{
  const gsize width = w->sums->row_stride;
  const gsize height = cts_round_up (w->y->n_slots, CTS_BLOCK);

  for (int slot = 0; slot < w->y->n_slots; slot += CTS_BLOCK) {
    make_columns (w, slot, slot + CTS_BLOCK, transpose_piece);
    for (int c = 0; c < w->source->count; c++)
      filter_unpacked_along_x (w, c, w->narrow + (c * height + slot) * width);
  }
  for (int c = 0; c < w->source->count; c++) {
    CtsFilterArgs args = along_y (w);
    args.lines = w->narrow + c * height * width;
    args.line_bytes = sizeof (float) * width;
    args.length = w->sums->width;
    args.out = sums_of (w, c);
    args.out_stride = width;
    w->dsp->filter (&args);
  }
}

/* For a tile that is a copy along x: no columns are needed. */
static void
filter_y_only (const Work *w)
{
  const CtsGroupedSource *source = w->source;
  const CtsRun *run = &source->x.runs[w->x->first_run];
  for (int i = 0; i < run->count; i += source->piece_width) {
    const CtsRun piece = { run->sample + i, i,
      MIN (source->piece_width, run->count - i) };
    unpack_piece (w, piece, 0, w->y->n_slots);
    for (int c = 0; c < source->count; c++) {
      CtsFilterArgs args = along_y_from_piece (w, piece, c);
      args.out = sums_of (w, c) + i;
      args.out_stride = w->sums->row_stride;
      w->dsp->filter (&args);
    }
  }
}

/* Rows that are unpacked at once to slide, which stay in the first cache. */
#define SLIDE_ROWS 4

static bool
slides (const Work *w)
{
  const CtsRange outputs = w->source->slide.outputs;
  return w->sums->x >= outputs.lo && w->sums->x + w->sums->width <= outputs.hi;
}

/* For a tile that is a copy along y, and only shifts along x, as chroma does
 * when 4:2:0 is halved onto whole pixels. No columns are needed. */
static void
slide_rows (const Work *w)
{
  const CtsGroupedSource *source = w->source;
  const CtsSlide *slide = &source->slide;
  const int start = w->sums->x + slide->first;
  const int count = w->sums->width + CTS_SLIDE_TAPS - 1;
  const int lo = MAX (start, slide->picture.lo),
            hi = MIN (start + count, slide->picture.hi);
  const gsize stride = cts_round_up (count, CTS_SLIDE_STEP) + CTS_SLIDE_STEP;

  for (int top = 0; top < w->sums->height; top += SLIDE_ROWS) {
    const int n_rows = MIN (SLIDE_ROWS, w->sums->height - top);
    w->dsp->unpack (&(CtsUnpackArgs){
        .color = w->color,
        .frame = w->src,
        .components = source->components,
        .n_components = source->count,
        .x = lo,
        .y = source->y.runs[w->y->first_run].sample + top,
        .width = hi - lo,
        .height = n_rows,
        .out = w->unpacked + (lo - start),
        .row_stride = source->count * stride,
        .component_stride = stride,
    });
    for (int i = 0; i < n_rows * source->count; i++) {
      float *line = w->unpacked + i * stride;
      cts_clamp_line (line, start, count, slide->picture);
      w->dsp->slide (line, slide->weights, w->sums->width,
          sums_of (w, i % source->count) +
              (top + i / source->count) * w->sums->row_stride);
    }
  }
}

/* For a tile that is a copy along both axes. */
static void
copy_samples (const Work *w)
{
  w->dsp->unpack (&(CtsUnpackArgs){
      .color = w->color,
      .frame = w->src,
      .components = w->source->components,
      .n_components = w->source->count,
      .x = w->source->x.runs[w->x->first_run].sample,
      .y = w->source->y.runs[w->y->first_run].sample,
      .width = w->sums->width,
      .height = w->sums->height,
      .out = sums_of (w, 0),
      .row_stride = w->sums->row_stride,
      .component_stride = w->sums->component_stride,
  });
}

static void
filter_source (const CtsSeparable *self, const CtsTile *tile,
    const CtsGroupedSource *source, const CtsSums *sums)
{
  const Work w = {
    .dsp = self->parent.dsp,
    .color = &self->parent.step->color,
    .src = tile->src,
    .source = source,
    .sums = sums,
    .x = &source->x.sections[sums->x / self->size[0]],
    .y = &source->y.sections[sums->y / self->size[1]],
    .columns = tile->scratch + self->columns_at,
    .unpacked = tile->scratch + self->unpacked_at,
    .narrow = tile->scratch + self->narrow_at,
  };

  const bool from_planes =
      source->element != CTS_ELEMENT_FLOAT && w.x->shortest_run >= CTS_BLOCK;
  if (!w.x->n_slots || !w.y->n_slots)
    memset (sums_of (&w, 0), 0,
        sizeof (float) * source->count * sums->component_stride);
  else if (w.x->copies && w.y->copies)
    copy_samples (&w);
  else if (w.y->copies && slides (&w))
    slide_rows (&w);
  else if (self->x_first)
    filter_x_first (&w);
  else if (w.x->copies)
    filter_y_only (&w);
  else if (from_planes)
    filter_y_first_from_planes (&w);
  else
    filter_y_first (&w);
}

/* The same rectangle with x and y swapped, in rows of @row_stride. */
static CtsSums
swap_axes (CtsSums sums, gsize row_stride)
{
  CtsSums swapped = sums;
  swapped.x = sums.y;
  swapped.y = sums.x;
  swapped.width = sums.height;
  swapped.height = sums.width;
  swapped.row_stride = row_stride;
  memcpy (swapped.coverage_x, sums.coverage_y, sizeof sums.coverage_y);
  memcpy (swapped.coverage_y, sums.coverage_x, sizeof sums.coverage_x);
  return swapped;
}

/* Each block of rows becomes a strip of the output's columns. */
static void
finish_transposed (
    const CtsSeparable *self, const CtsTile *tile, const CtsSums *sums)
{
  const CtsCpuKernel *kernel = &self->parent;
  CtsSums strip = swap_axes (*sums, CTS_BLOCK);
  strip.values = tile->scratch + self->turned_at;
  strip.component_stride = (gsize) self->size[0] * CTS_BLOCK;

  for (int top = 0; top < sums->height; top += CTS_BLOCK) {
    strip.x = sums->y + top;
    strip.width = MIN (CTS_BLOCK, sums->height - top);
    for (int s = 0; s < CTS_N_SOURCES; s++) {
      const CtsGroupedSource *source = &self->sources[s];
      strip.coverage_x[s] = sums->coverage_y[s] + top;
      for (int c = source->first; c < source->first + source->count; c++)
        kernel->dsp->transpose (
            sums->values + c * sums->component_stride + top * sums->row_stride,
            sums->row_stride, sums->width,
            strip.values + c * strip.component_stride);
    }
    cts_kernel_finish (kernel, &strip, tile->dst);
  }
}

static void
finish_in_parts (
    const CtsCpuKernel *kernel, const CtsTile *tile, const CtsSums *sums)
{
  for (int left = 0; left < sums->width; left += CTS_STORED_WIDTH) {
    CtsSums part = *sums;
    part.x += left;
    part.width = MIN (CTS_STORED_WIDTH, sums->width - left);
    part.values += left;
    for (int s = 0; s < CTS_N_SOURCES; s++)
      part.coverage_x[s] += left;
    cts_kernel_finish (kernel, &part, tile->dst);
  }
}

void
cts_separable_fill (const CtsCpuKernel *kernel, const CtsTile *tile)
{
  const CtsSeparable *self = (const CtsSeparable *) kernel;
  CtsSums sums = cts_tile_sums (kernel, tile);
  if (kernel->step->transposed)
    sums = swap_axes (sums, self->size[0]);

  for (int s = 0; s < CTS_N_SOURCES; s++) {
    const CtsGroupedSource *covering =
        &self->sources[cts_source_or_other (kernel->pass, s)];
    sums.coverage_x[s] = covering->x.coverage + sums.x;
    sums.coverage_y[s] = covering->y.coverage + sums.y;
    if (self->sources[s].count)
      filter_source (self, tile, &self->sources[s], &sums);
  }
  if (kernel->step->transposed)
    finish_transposed (self, tile, &sums);
  else
    finish_in_parts (kernel, tile, &sums);
}
