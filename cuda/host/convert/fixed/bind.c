/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "host/convert/fixed/bind.h"

#include "host/convert/fixed/edges.h"

typedef struct {
  CtsBinding *binding;
  const CtsFixedKernel *kernel;
  const CtsRowLoops *loops;
  const CtsTile *tile;
  CtsRange own, wide; /* the tile's pixels, and those in its lines */
  gsize line_stride;
  CtsRowCall *next;
  guint streamed; /* a bit for each buffer */
} Binder;

/* Rows of a buffer, from some pixel on. */
typedef struct {
  guint8 *start;
  gssize stride;
  gssize size; /* from @start to the end of the plane */
} Strip;

static guint8 *
find_line (const Binder *b, int line)
{
  return b->binding->scratch->lines + CTS_CACHE_LINE_BYTES +
      (line - CTS_LINE_FIRST) * b->line_stride;
}

/* For the pixels @x, which @stage has a use for. */
static Strip
find_strip (
    Binder *b, CtsBuffer buffer, CtsUnit unit, CtsRange x, CtsStage stage)
{
  if (buffer >= CTS_LINE_FIRST)
    return (Strip){ .start = find_line (b, buffer) +
          cts_unit_span (unit, x.lo - b->wide.lo) };

  const CtsFixedJob *job = &b->kernel->program.job;
  const bool is_in = buffer < CTS_BUFFER_OUT;
  const CtsFrame *frame = is_in ? b->tile->src : b->tile->dst;
  const CtsLayout *layout = is_in ? job->in : job->out;
  const int p = (int) buffer % CTS_MAX_PLANES;
  const int offset = cts_unit_span (unit, x.lo);
  const gssize stride = (gssize) frame->stride_bytes[p];
  const Strip strip = { frame->data[p] + offset, stride,
    (cts_layout_rows (layout, p) - 1) * stride +
        cts_layout_row_bytes (layout, p) - offset };

  if (!(b->streamed >> buffer & 1))
    b->binding->streams[b->binding->n_streams++] = (CtsStream){ strip.start,
      stride, cts_unit_span (unit, x.hi - x.lo), .stage = stage };
  b->streamed |= 1u << buffer;
  return strip;
}

static CtsRowCall *
add_call (Binder *b, CtsRowLoop loop, const CtsRowOp *op)
{
  CtsRowCall *call = b->next++;
  *call = (CtsRowCall){ loop, .args = { .op = op } };
  return call;
}

static CtsRowCall *
bind_shuffle (Binder *b, CtsRowLoop loop, const CtsRowOp *op)
{
  const CtsShuffle *shuffle = &op->shuffle;
  const CtsRange x = op->out < CTS_LINE_FIRST ? b->own : b->wide;
  const Strip out = find_strip (b, op->out, shuffle->unit, x, op->stage);
  const int count = cts_unit_span (shuffle->unit, x.hi - x.lo);
  const int n_chunks = b->loops->vector_bytes / b->loops->chunk_bytes;
  const int n_vectors = cts_div_up (count, n_chunks * shuffle->step);
  int *safe_rows = &b->binding->stages[op->stage].safe_rows;
  CtsRowCall *call = add_call (b, loop, op);

  call->args.out[0] = out.start;
  call->args.out_stride = out.stride;
  call->args.count = count;
  call->turns = cts_div_up (n_vectors, CTS_TURN_VECTORS);
  call->cost = CTS_TURN_VECTORS * (1 + 2 * shuffle->n_loads);
  for (int i = 0; i < shuffle->n_loads; i++) {
    const CtsLoad *load = &shuffle->loads[i];
    const Strip in = find_strip (b, load->buffer, load->unit, x, op->stage);
    call->args.in[i] = in.start + load->offset;
    call->args.in_strides[i] = in.stride;
    call->sizes[i] = in.size - load->offset;
    call->reaches[i] =
        (n_vectors * n_chunks - 1) * load->step + b->loops->chunk_bytes;
    if (in.stride)
      *safe_rows = MIN (*safe_rows,
          (call->sizes[i] - call->reaches[i] + in.stride) / in.stride);
  }
  if (shuffle->ends_inside_unit && out.stride &&
      x.hi == b->kernel->pixels.width)
    add_call (b, cts_edges_trim, op)->args = call->args;
  return call;
}

static CtsRowCall *
add_line_call (Binder *b, CtsRowLoop loop, const CtsRowOp *op)
{
  const int pixels = b->wide.hi - b->wide.lo;
  CtsRowCall *call = add_call (b, loop, op);

  call->args.out[0] = find_line (b, op->out);
  call->args.out[1] = find_line (b, CTS_LINE_EVEN);
  call->args.out[2] = find_line (b, CTS_LINE_ODD);
  call->args.count =
      op->out == CTS_LINE_PIXELS ? 4 * pixels : pixels + pixels % 2;
  return call;
}

/* The lanes that the tap of @op at @place reads. */
static guint8 *
find_tap (const Binder *b, const CtsRowOp *op, int place)
{
  const int pair = op->filter.taps[0][0].form == CTS_TAPS_BYTES ? 2 : 4;

  if (op->filter.along == CTS_ALONG_X_DOUBLING)
    return find_line (b, CTS_LINE_HALF) +
        pair * (place + (op->out == CTS_LINE_ODD) - CTS_REACH);
  if (op->filter.along == CTS_ALONG_X_HALVING)
    return find_line (b, CTS_LINE_ODD - place % 2) +
        pair * ((place + 1) / 2 - CTS_REACH);
  return find_line (b, op->out);
}

static CtsRowCall *
bind_filter (Binder *b, CtsRowLoop loop, const CtsRowOp *op)
{
  const CtsLineFilter *filter = &op->filter;
  const CtsFixedTaps *taps = &filter->taps[0][0];
  const bool halves = filter->along == CTS_ALONG_X_HALVING;

  if (halves ||
      (filter->along == CTS_ALONG_X_DOUBLING && op->out == CTS_LINE_EVEN)) {
    CtsRowArgs *clamp = &add_call (b, cts_edges_find_clamp (filter), op)->args;
    clamp->out[0] = find_line (b, halves ? CTS_LINE_EVEN : CTS_LINE_HALF);
    clamp->out[1] = find_line (b, CTS_LINE_ODD);
    clamp->count = b->wide.hi - b->wide.lo;
  }

  CtsRowCall *call = add_line_call (b, loop, op);
  call->args.taps = taps;
  call->args.lines = call->lines;
  call->args.count += filter->mirrors ? 2 : 0;
  for (int place = 0; place < CTS_DOWN_TAPS; place++)
    call->lines[place] = find_tap (b, op, place);
  call->turns = cts_div_up (
      2 * call->args.count, CTS_TURN_VECTORS * b->loops->vector_bytes);
  call->cost = CTS_TURN_VECTORS *
      (2 + (3 + taps->folds + 3 * filter->mirrors) * taps->n_terms);
  if (filter->along == CTS_ALONG_Y)
    b->binding->ring_reader = call;
  return call;
}

static CtsRowCall *
bind_matrix (Binder *b, CtsRowLoop loop, const CtsRowOp *op)
{
  const CtsLineMatrix *matrix = &op->matrix;
  CtsRowCall *call = add_line_call (b, loop, op);

  call->turns = cts_div_up (call->args.count, CTS_TURN_LANES);
  call->cost = 2 * CTS_TURN_LANES / b->loops->vector_bytes *
      (6 * matrix->n_in + (6 + 2 * matrix->n_in) * matrix->n_out);
  return call;
}

static void
bind_stage (Binder *b, CtsStage s)
{
  const CtsRowProgram *program = &b->kernel->program;
  const CtsLayout *side =
      s == CTS_STAGE_IN ? program->job.in : program->job.out;
  CtsStageCalls *stage = &b->binding->stages[s];

  *stage = (CtsStageCalls){ b->next, .safe_rows = G_MAXINT,
    .halved = s == CTS_STAGE_PIXELS ? 0 : side->format->sub_y - 1 };
  for (int i = 0; i < program->n_ops; i++) {
    const CtsRowOp *op = &program->ops[i];
    const CtsRowLoop loop = b->kernel->loops[i][0][0];
    if (op->stage != s)
      continue;
    CtsRowCall *call = op->kind == CTS_ROW_SHUFFLE
        ? bind_shuffle (b, loop, op)
        : (op->kind == CTS_ROW_FILTER ? bind_filter : bind_matrix) (
              b, loop, op);
    if (op->out == CTS_LINE_RING)
      b->binding->ring_writer = call;
  }
  stage->end = b->next;
}

/* The planes take turns, which keeps the processor's own prefetching of each
 * going. */
static void
list_pieces (CtsBinding *self)
{
  int counts[CTS_LINE_FIRST], done[CTS_LINE_FIRST] = { 0 }, most = 0;

  for (int i = 0; i < self->n_streams; i++) {
    const CtsStream *stream = &self->streams[i];
    counts[i] = cts_div_up (stream->bytes, CTS_PIECE_BYTES) *
        (CTS_WALK_PERIOD >> self->stages[stream->stage].halved);
    most = MAX (most, counts[i]);
  }
  for (int turn = 0; turn < most; turn++)
    for (int i = 0; i < self->n_streams; i++) {
      const CtsStream *stream = &self->streams[i];
      const int per_row = cts_div_up (stream->bytes, CTS_PIECE_BYTES);
      const bool is_second = done[i] >= per_row;
      if (done[i] * most >= (turn + 1) * counts[i])
        continue;
      self->scratch->pieces[self->n_pieces++] = (CtsPiece){
        &stream->rows[is_second + self->stages[stream->stage].halved],
        (done[i] - is_second * per_row) * CTS_PIECE_BYTES,
      };
      done[i]++;
    }
}

/* Together the calls of a period ask for no more than all the pieces. */
static void
set_paces (CtsBinding *self)
{
  gint64 total = 0;

  for (const CtsStageCalls *s = self->stages; s < self->stages + CTS_N_STAGES;
       s++)
    for (const CtsRowCall *call = s->first; call < s->end; call++)
      total += call->turns * call->cost * (CTS_WALK_PERIOD >> s->halved);
  for (CtsRowCall *call = self->stages[0].first;
       call < self->stages[CTS_N_STAGES - 1].end; call++)
    call->args.pace = ((gint64) self->n_pieces << CTS_PACE_BITS) * call->cost /
        MAX (total, 1);
}

void
cts_binding_init (
    CtsBinding *self, const CtsFixedKernel *kernel, const CtsTile *tile)
{
  const CtsRowProgram *program = &kernel->program;
  const CtsSums area = cts_tile_sums (&kernel->parent, tile);
  const int margin = program->filters_x ? CTS_WALK_STEP : 0;

  *self = (CtsBinding){ .scratch = (CtsWalkScratch *) tile->scratch };
  Binder b = { self, kernel, kernel->parent.dsp->rows, tile,
    .own = { area.x, area.x + area.width },
    .wide = { MAX (area.x - margin, 0),
        MIN (area.x + area.width + margin, kernel->pixels.width) },
    .line_stride = cts_odd_stride (CTS_LINE_BYTES (kernel->parent.size[0])),
    .next = self->scratch->calls };

  for (int k = 0; k < program->ring_rows; k++)
    self->ring[k] = self->ring[program->ring_rows + k] =
        find_line (&b, CTS_LINE_RING + k);
  for (CtsStage s = 0; s < CTS_N_STAGES; s++)
    bind_stage (&b, s);
  list_pieces (self);
  set_paces (self);
}
