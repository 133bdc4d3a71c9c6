/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "host/convert/fixed/builder.h"

#include <string.h>

static CtsRowOp *
add_op (CtsBuilder *b, CtsRowOpKind kind, CtsStage stage, CtsBuffer out)
{
  g_assert (b->n_ops < CTS_MAX_ROW_OPS);
  CtsRowOp *op = &b->ops[b->n_ops++];
  memset (op, 0, sizeof *op);
  op->kind = kind;
  op->stage = stage;
  op->out = out;
  return op;
}

static void
add_shuffle (CtsBuilder *b, CtsStage stage, CtsShuffleRequest request)
{
  CtsRowOp *op = add_op (b, CTS_ROW_SHUFFLE, stage, request.buffer);
  request.width = b->job->out->width;
  b->ok &= cts_shuffle_init (&op->shuffle, &request, b->chunk_bytes);
}

static int
count_lines (const CtsGroup *g)
{
  return g->line == CTS_LINE_EVEN ? 2 : 1;
}

static CtsSamples
samples_of (const CtsGroup *g, int c, int bits)
{
  return cts_samples_in_line (
      g->line, g->form == CTS_TAPS_BYTES ? 1 : 2, c, bits);
}

void
cts_group_unpack (CtsBuilder *b, CtsGroup *g, int shift, int zero)
{
  const int dropped = MAX (-shift, 0);
  const int bits = cts_group_depth (b->in, g) - dropped;
  CtsMove moves[4];

  g->shift = shift;
  g->zero = zero;
  g->bounds =
      (CtsBounds){ 0, ((1 << bits) - 1) << (shift + dropped), dropped > 0 };
  for (int i = 0; i < g->count; i++) {
    const int c = g->first + i;
    moves[i] = (CtsMove){
      .to = cts_samples_part (samples_of (g, c, bits), shift + dropped, bits),
    };
    if (b->in->components[c].bits)
      moves[i].from = cts_samples_part (
          cts_samples_in_frame (b->in, c, CTS_BUFFER_IN), dropped, bits);
    else
      moves[i].constant = (guint) b->job->neutral;
  }
  for (int i = 0; i < count_lines (g); i++)
    add_shuffle (b, g->stage,
        (CtsShuffleRequest){
            g->line + i, .spare = zero, .moves = moves, .n_moves = g->count });
}

void
cts_group_unpack_fine (CtsBuilder *b, CtsGroup *g)
{
  const int shift = CTS_FINE_BITS - cts_group_depth (b->in, g);

  /* Bits below the line's change no rounding of flat input, if it is shifted.
   */
  b->ok &= shift >= 0 || cts_fixed_job_shifts (b->job, g->first);
  cts_group_unpack (b, g, shift, CTS_FINE_ZERO);
}

static CtsLineFilter *
add_filter (CtsBuilder *b, const CtsGroup *g, CtsAlong along, CtsBuffer out)
{
  CtsLineFilter *filter = &add_op (b, CTS_ROW_FILTER, g->stage, out)->filter;
  filter->along = along;
  return filter;
}

static void
widen_bounds (CtsBounds *all, CtsBounds one)
{
  *all = (CtsBounds){ MIN (all->lo, one.lo), MAX (all->hi, one.hi),
    MAX (all->error, one.error) };
}

/* Halves or doubles chroma along axis @a, into @line. */
static void
filter_axis (CtsBuilder *b, CtsGroup *g, int a, CtsBuffer line)
{
  const CtsConvertAxis *axis = &b->job->convert->axes[a];
  const bool halves = b->changes[a] > 0;
  const CtsAlong along_x = halves ? CTS_ALONG_X_HALVING : CTS_ALONG_X_DOUBLING;
  const CtsBounds before = g->bounds;
  CtsBounds after = { G_MAXFLOAT, -G_MAXFLOAT, 0 };

  g->line = line;
  const bool mirrors = line == CTS_LINE_EVEN && g->form != CTS_TAPS_FINE &&
      cts_fixed_taps_mirror (axis->up[0]);
  for (int i = 0; i < (mirrors ? 1 : count_lines (g)); i++) {
    g->filters[i] = add_filter (b, g, a ? CTS_ALONG_Y : along_x, line + i);
    g->filters[i]->mirrors = mirrors;
    for (int field = 0; field < b->n_fields; field++)
      for (int parity = 0; parity < 2; parity++) {
        const int f = a ? field : 0;
        CtsBounds bounds = before;
        const float *weights =
            halves ? axis->down[f] : axis->up[f][a ? parity : i];
        const int n = halves ? CTS_DOWN_TAPS : CTS_UP_TAPS;
        g->filters[i]->taps[field][parity] =
            cts_fixed_taps_of (g->form, weights, n, mirrors, &bounds);
        widen_bounds (&after, bounds);
      }
  }
  g->bounds = after;
  if (mirrors)
    g->filters[1] = g->filters[0];
  if (g->form == CTS_TAPS_BYTES)
    g->form = CTS_TAPS_WORDS;
}

void
cts_group_filter (CtsBuilder *b, CtsGroup *g)
{
  if (b->changes[0] > 0)
    filter_axis (b, g, 0, cts_builder_subsampled_line (b));
  g->stage = CTS_STAGE_OUT;
  if (b->changes[1])
    filter_axis (b, g, 1, CTS_LINE_HALF);
  if (b->changes[0] < 0)
    filter_axis (b, g, 0, CTS_LINE_EVEN);
}

static bool
dithers (const CtsBuilder *b, const CtsGroup *g)
{
  return b->job->dithers && g->first != CTS_ALPHA;
}

/* In codes, for @lane of @line in row @y. */
static float
find_dither (CtsBuffer line, int lane, int y)
{
  const CtsColor color = { .dither_step = 1.f / 64 };
  return cts_pixel_dither (&color, line == CTS_LINE_PIXELS ? lane % 4 : 0,
      cts_dither_rank (cts_line_find_sample (line, lane), y));
}

/* Takes fine lines to codes of @bits. The last filter does it, if that has left
 * them as they are. */
static void
add_rounding (CtsBuilder *b, CtsGroup *g, int bits, bool to_even, bool dithered)
{
  const int shift = CTS_FINE_BITS - bits;

  for (int i = 0; i < count_lines (g); i++) {
    CtsLineFilter *filter = g->filters[i];
    if (!filter) {
      filter = add_filter (b, g, CTS_ALONG_NONE, g->line + i);
      for (int k = 0; k < 4; k++)
        filter->taps[k / 2][k % 2].n_terms = 1;
    }
    filter->rounds = true;
    filter->rounding.shift = shift;
    filter->rounding.max = (1 << bits) - 1;
    filter->rounding.to_even = to_even;
    for (int y = 0; y < CTS_DITHER_ROWS; y++)
      for (int lane = 0; lane < CTS_DITHER_LANES; lane++) {
        const float dither = dithered ? find_dither (g->line + i, lane, y) : 0;
        filter->rounding.floors[y][lane] =
            CTS_FINE_ZERO + to_even - (int) ((.5f + dither) * (1 << shift));
      }
    g->filters[i] = NULL;
  }
  g->zero = 0;
}

void
cts_group_round_to_codes (CtsBuilder *b, CtsGroup *g)
{
  const int bits = cts_group_depth (b->out, g), shift = CTS_FINE_BITS - bits;

  b->ok &=
      bits <= CTS_MOST_ROUNDED_BITS && ldexp (g->bounds.error, -shift) <= .5;
  if (b->ok)
    add_rounding (b, g, bits,
        !g->is_recoded && bits >= cts_group_depth (b->in, g), dithers (b, g));
}

void
cts_group_round_to_bytes (CtsGroup *g)
{
  for (int i = 0; i < count_lines (g); i++)
    g->filters[i]->rounds = true;
  g->form = CTS_TAPS_BYTES;
}

void
cts_group_clip (CtsBuilder *b, CtsGroup *g)
{
  add_rounding (b, g, CTS_FINE_BITS, false, false);
  g->bounds.error++;
}

static CtsLineMatrix *
add_matrix (CtsBuilder *b, const CtsGroup *g, CtsBuffer line)
{
  CtsLineMatrix *matrix = &add_op (b, CTS_ROW_MATRIX, g->stage, line)->matrix;

  matrix->n_dithered = dithers (b, g);
  for (int y = 0; y < CTS_DITHER_ROWS && matrix->n_dithered; y++)
    for (int lane = 0; lane < CTS_DITHER_LANES; lane++)
      matrix->dither[y][lane % 2][lane / 2] =
          find_dither (line, lane, y) / b->job->scales[0];
  return matrix;
}

/* Makes component @c of the output from those in @from, or if it @stays_fine, a
 * line that cts_group_round_to_codes() takes to the same. Returns its bounds.
 */
static CtsBounds
init_recoding (CtsBuilder *b, CtsRecoding *self, int c,
    const CtsGroup *const *from, int n_from, bool stays_fine)
{
  const CtsFixedJob *job = b->job;
  const CtsComponent component = b->out->components[c];
  const float *row = job->matrix[c];
  const bool rounds_later = stays_fine && !job->dithers;
  const bool clips = !stays_fine || job->clips;

  self->scale =
      ldexpf (job->scales[c], stays_fine ? CTS_FINE_BITS - component.bits : 0);
  self->zero = stays_fine ? CTS_FINE_ZERO : 0;
  /* Rounding down here lets a later rounding be the only one. */
  self->row[3] = row[3] - (rounds_later ? .5f / self->scale : 0);
  CtsBounds bounds = { self->row[3], self->row[3], 0 };
  for (int i = 0; i < n_from; i++) {
    const float factor = self->row[i] =
        ldexpf (row[n_from > 1 ? i : c % CTS_ALPHA], -from[i]->shift);
    bounds.lo += MIN (factor * from[i]->bounds.lo, factor * from[i]->bounds.hi);
    bounds.hi += MAX (factor * from[i]->bounds.lo, factor * from[i]->bounds.hi);
    bounds.error += fabsf (factor) * from[i]->bounds.error;
  }
  self->lo = clips ? 0 : -.5f;
  self->hi = stays_fine ? (clips ? 1 : 1.5f)
                        : cts_component_max (component) / job->scales[c];
  b->ok &= stays_fine ? bounds.lo > -.5 && bounds.hi < 1.5
                      : bounds.error * self->scale <= .5;
  return (CtsBounds){ bounds.lo * self->scale, bounds.hi * self->scale,
    bounds.error * self->scale + stays_fine };
}

void
cts_group_rescale (CtsBuilder *b, CtsGroup *g)
{
  const CtsGroup *from = g;

  for (int i = 0; i < count_lines (g); i++) {
    CtsLineMatrix *matrix = add_matrix (b, g, g->line + i);
    matrix->n_in = matrix->n_out = 1;
    matrix->zeros[0] = g->zero;
    init_recoding (b, matrix->out, g->first, &from, 1, false);
  }
}

void
cts_group_mix (CtsBuilder *b, const CtsGroup *first, CtsGroup *chroma)
{
  const bool halves = b->changes[0] > 0;
  const CtsGroup *from[3] = { first, chroma, chroma };
  CtsLineMatrix *matrix = add_matrix (b, first, first->line);
  CtsBounds bounds[3] = { 0 };

  matrix->n_in = 3;
  matrix->n_out = b->out->components[1].bits ? 3 : 1;
  matrix->n_dithered *= halves ? 1 : matrix->n_out;
  for (int c = 0; c < 3; c++)
    matrix->zeros[c] = from[c]->zero;
  for (int c = 0; c < matrix->n_out; c++)
    bounds[c] = init_recoding (b, &matrix->out[c], c, from, 3, halves && c > 0);
  widen_bounds (&bounds[1], bounds[2]);
  chroma->bounds = bounds[1];
  chroma->is_recoded = true;
}

void
cts_group_pack (CtsBuilder *b, const CtsGroup *g)
{
  for (int c = g->first; c < g->first + g->count; c++)
    b->moves[b->n_moves++] = (CtsMove){
      .from = samples_of (g, c, b->out->components[c].bits),
      .to = cts_samples_in_frame (b->out, c, CTS_BUFFER_OUT),
    };
}

void
cts_builder_finish (CtsBuilder *b)
{
  const CtsComponent *components = b->out->components;
  for (int p = 0; p < cts_layout_n_planes (b->job->out); p++) {
    const bool has_pixels = components[0].plane == p ||
        (components[CTS_ALPHA].bits && components[CTS_ALPHA].plane == p);
    /* A spare byte is written as opaque. */
    add_shuffle (b, has_pixels ? CTS_STAGE_PIXELS : CTS_STAGE_OUT,
        (CtsShuffleRequest){ CTS_BUFFER_OUT + p,
            .spare = components[0].bits == 8 ? 0xffff : 0, .moves = b->moves,
            .n_moves = b->n_moves });
  }
}
