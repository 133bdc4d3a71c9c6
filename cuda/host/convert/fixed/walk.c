/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "host/convert/fixed/walk.h"

#include <string.h>

/* Which rows a stage has. They count in one field. */
typedef struct {
  int lead; /* by which it is ahead of the pixels */
  CtsRange all; /* in the tile, and for the taps around it */
  CtsRange stored; /* to which those clamp, in the frame */
} Rows;

/* One field of one tile. */
typedef struct {
  const CtsFixedKernel *kernel;
  CtsBinding *binding;
  int field, n_fields, ring_rows;
  Rows rows[CTS_N_STAGES];
  int oldest; /* in the ring */
} Walk;

/* For the field's rows from @top to before @bottom; both are even. The filter
 * along y has the input's chroma run ahead. Where it halves, so do the pixels.
 */
static Rows
find_rows (const Walk *w, CtsStage s, int top, int bottom)
{
  const CtsFixedJob *job = &w->kernel->program.job;
  const CtsLayout *side = s == CTS_STAGE_IN ? job->in : job->out;
  const bool halves = w->ring_rows == CTS_DOWN_TAPS;
  const int halved = w->binding->stages[s].halved;
  const int lead = w->ring_rows / 2 - halves;
  const CtsRange own = { top >> halved, bottom >> halved };

  if (s == CTS_STAGE_IN && w->ring_rows)
    return (Rows){ lead, { own.lo - lead, own.hi + lead },
      job->convert->rows[w->field][1] };

  const int n_stored = cts_layout_rows (
      side, side->format->components[s != CTS_STAGE_PIXELS].plane);
  return (Rows){ s == CTS_STAGE_PIXELS && halves ? lead : 0,
    { own.lo, MIN (own.hi, cts_div_up (n_stored - w->field, w->n_fields)) },
    { 0, n_stored } };
}

/* The frame's row that stage @s has for the field's row of pixels @i, or -1. */
CTS_INLINE int
find_row (const Walk *w, CtsStage s, int i)
{
  const Rows *rows = &w->rows[s];
  const int halved = w->binding->stages[s].halved;
  const int k = (i >> halved) + rows->lead;

  if ((halved & ~i) || !cts_range_holds (rows->all, k))
    return -1;
  return cts_clampi (
      k * w->n_fields + w->field, rows->stored.lo, rows->stored.hi - 1);
}

/* Ends one period's pieces, and starts on those for the pixels from row @i. */
CTS_INLINE CtsAhead
look_ahead (const Walk *w, CtsAhead ahead, int i)
{
  CtsBinding *binding = w->binding;
  const CtsPiece *first = binding->scratch->pieces;
  int rows[CTS_N_STAGES][CTS_WALK_PERIOD];

  cts_ahead_advance ((CtsAhead){ ahead.next, 0 },
      (first + binding->n_pieces - ahead.next) * (1 << CTS_PACE_BITS));
  CTS_UNROLL
  for (int k = 0; k < CTS_N_STAGES * CTS_WALK_PERIOD; k++)
    rows[k / CTS_WALK_PERIOD][k % CTS_WALK_PERIOD] =
        find_row (w, k / CTS_WALK_PERIOD, i + k % CTS_WALK_PERIOD);
  for (int k = 0; k < binding->n_streams; k++) {
    CtsStream *stream = &binding->streams[k];
    CTS_UNROLL
    for (int r = 0; r < CTS_WALK_PERIOD; r++) {
      const int row = rows[stream->stage][r];
      stream->rows[r] = row < 0 ? binding->scratch->lines
                                : stream->start + row * stream->stride;
    }
  }
  return (CtsAhead){ first, 0 };
}

/* For the last rows of a plane, whose loads read copies. */
static CtsAhead
call_safely (
    CtsWalkScratch *scratch, const CtsRowCall *call, int row, CtsAhead ahead)
{
  CtsRowArgs args = call->args;

  for (int i = 0; i < CTS_MAX_LOADS; i++) {
    const gssize offset = row * args.in_strides[i];
    if (!args.in_strides[i] || call->sizes[i] - offset >= call->reaches[i])
      continue;
    if (call->sizes[i] > offset)
      memcpy (
          scratch->last_rows[i], args.in[i] + offset, call->sizes[i] - offset);
    args.in[i] = scratch->last_rows[i];
    args.in_strides[i] = 0;
  }
  return call->loop (&args, row, ahead);
}

/* A new row takes the oldest one's place. */
CTS_INLINE void
turn_ring (Walk *w)
{
  CtsBinding *binding = w->binding;

  binding->ring_writer->args.out[0] = binding->ring[w->oldest];
  w->oldest = w->oldest + 1 < w->ring_rows ? w->oldest + 1 : 0;
  binding->ring_reader->args.lines = binding->ring + w->oldest;
}

CTS_INLINE void
choose_taps (const Walk *w, int parity)
{
  CtsRowCall *call = w->binding->ring_reader;
  const CtsRowOp *op = call->args.op;

  call->args.taps = &op->filter.taps[w->field][parity];
  call->loop = w->kernel->loops[op - w->kernel->program.ops][w->field][parity];
}

CTS_INLINE CtsAhead
run_stage (Walk *w, CtsStage s, int i, CtsAhead ahead)
{
  const CtsStageCalls *stage = &w->binding->stages[s];
  const int row = stage->first < stage->end ? find_row (w, s, i) : -1;

  if (row < 0)
    return ahead;
  if (s == CTS_STAGE_IN && w->ring_rows)
    turn_ring (w);
  if (s == CTS_STAGE_OUT && w->ring_rows)
    choose_taps (w, i & 1);
  for (const CtsRowCall *call = stage->first; call < stage->end; call++)
    ahead = G_LIKELY (row < stage->safe_rows)
        ? call->loop (&call->args, row, ahead)
        : call_safely (w->binding->scratch, call, row, ahead);
  return ahead;
}

void
cts_walk_tile (const CtsCpuKernel *kernel, const CtsTile *tile)
{
  const CtsFixedKernel *self = (const CtsFixedKernel *) kernel;
  const CtsSums area = cts_tile_sums (kernel, tile);
  const int n_fields = self->program.n_fields;
  const int top = area.y / n_fields,
            bottom = top + 2 * cts_div_up (area.height, 2 * n_fields);
  CtsBinding binding;

  cts_binding_init (&binding, self, tile);
  CtsAhead ahead = { binding.scratch->pieces + binding.n_pieces, 0 };
  for (int field = 0; field < n_fields; field++) {
    Walk w = { self, &binding, field, n_fields,
      .ring_rows = self->program.ring_rows };
    for (CtsStage s = 0; s < CTS_N_STAGES; s++)
      w.rows[s] = find_rows (&w, s, top, bottom);
    for (int i = top - (w.ring_rows ? CTS_DOWN_TAPS : 0); i < bottom; i++) {
      if (i % CTS_WALK_PERIOD == 0)
        ahead = look_ahead (&w, ahead, i + CTS_WALK_PERIOD);
      CTS_UNROLL
      for (CtsStage s = 0; s < CTS_N_STAGES; s++)
        ahead = run_stage (&w, s, i, ahead);
    }
  }
}
