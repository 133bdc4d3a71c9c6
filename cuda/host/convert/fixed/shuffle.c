/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "host/convert/fixed/shuffle.h"

#include <string.h>

/* One sample of a chunk. */
typedef struct {
  const CtsMove *move;
  CtsPlace from;
  int to; /* the bit */
} Sample;

bool
cts_move_is_aligned (const CtsMove *self)
{
  for (int x = 0; x < CTS_MAX_UNIT_PIXELS && self->from.bits; x++)
    if (cts_samples_find (&self->from, x).bit % 8 !=
        cts_samples_find (&self->to, x).bit % 8)
      return false;
  return true;
}

static bool
writes (const CtsMove *move, CtsBuffer buffer)
{
  return cts_samples_find (&move->to, 0).buffer == buffer ||
      cts_samples_find (&move->to, 1).buffer == buffer;
}

static void
put_bits (guint8 *bytes, int bit, int count, guint value)
{
  const guint mask = ((1u << count) - 1) << bit % 8;
  for (int b = 0; mask >> 8 * b; b++) {
    guint8 *byte = &bytes[bit / 8 + b];
    *byte ^= (*byte ^ value << bit % 8 >> 8 * b) & mask >> 8 * b;
  }
}

/* A load that has byte @from of @sample's source, and nothing yet for @to. */
static CtsLoad *
find_load (
    CtsShuffle *self, const Sample *sample, int from, int to, int chunk_bytes)
{
  const int offset = from - from % chunk_bytes;
  const int pixels = self->step / self->unit.bytes * self->unit.pixels;
  CtsLoad *load = self->loads;

  for (; load < self->loads + self->n_loads; load++)
    if (load->buffer == sample->from.buffer && load->offset == offset &&
        load->picks[to] == CTS_NO_PICK)
      return load;
  if (self->n_loads == CTS_MAX_LOADS)
    return NULL;

  self->n_loads++;
  load->buffer = sample->from.buffer;
  load->unit = sample->move->from.unit;
  load->offset = offset;
  load->step = cts_unit_span (load->unit, pixels);
  memset (load->picks, CTS_NO_PICK, sizeof load->picks);
  for (guint lane = 0; lane < G_N_ELEMENTS (load->factors); lane++)
    load->factors[lane] = 1;
  return load;
}

static bool
add_sample (CtsShuffle *self, const Sample *sample, int chunk_bytes)
{
  const CtsMove *move = sample->move;
  const int bits = move->to.bits;
  put_bits (self->set, sample->to, bits, move->constant);
  if (!move->from.bits)
    return true;
  put_bits (self->keep, sample->to, bits, ~0u);

  /* Where the sample lies in its bytes while they are picked. */
  const int shift =
      (self->kind == CTS_SHUFFLE_PACKS ? sample->to : sample->from.bit) % 8;
  const int n_bytes = cts_div_up (shift + bits, 8);
  int to = sample->to / 8;
  if (self->kind == CTS_SHUFFLE_UNPACKS) {
    const int lane = sample->to / 16;
    to = 2 * lane + 2 - n_bytes;
    self->factors[lane] = 1 << (8 * n_bytes - shift - bits);
    self->shift = 16 - bits - sample->to % 16;
  }

  for (int b = 0; b < n_bytes; b++) {
    const int from = sample->from.bit / 8 + b;
    CtsLoad *load = find_load (self, sample, from, to + b, chunk_bytes);
    if (!load)
      return false;
    load->picks[to + b] = from - load->offset;
    self->loads_halves &= from - load->offset < chunk_bytes / 2;
    load->factors[(from - load->offset) / 2] = 1
        << (shift - sample->from.bit % 8);
  }
  return true;
}

/* Returns the pixels of a chunk, which are whole units of every row. */
static int
init_chunk (CtsShuffle *self, const CtsShuffleRequest *request, int chunk_bytes)
{
  int period = 1;
  for (int i = 0; i < request->n_moves; i++) {
    const CtsMove *move = &request->moves[i];
    if (!writes (move, request->buffer))
      continue;
    if (move->to.unit.pixels > self->unit.pixels)
      self->unit = move->to.unit;
    /* Each size of unit divides the larger ones. */
    period = MAX (period, MAX (self->unit.pixels, move->from.unit.pixels));
    if (move->from.bits % 8 && self->kind == CTS_SHUFFLE_BYTES)
      self->kind = CTS_SHUFFLE_BITS;
    if (!cts_move_is_aligned (move))
      self->kind = request->buffer >= CTS_LINE_FIRST ? CTS_SHUFFLE_UNPACKS
                                                     : CTS_SHUFFLE_PACKS;
  }
  g_assert (self->unit.pixels > 0);

  const int pixels = chunk_bytes / cts_unit_span (self->unit, period) * period;
  self->step = cts_unit_span (self->unit, pixels);
  return pixels;
}

bool
cts_shuffle_init (
    CtsShuffle *self, const CtsShuffleRequest *request, int chunk_bytes)
{
  *self = (CtsShuffle){ .kind = CTS_SHUFFLE_BYTES, .loads_halves = true };
  const int pixels = init_chunk (self, request, chunk_bytes);
  const int n_last = (request->width - 1) % self->unit.pixels + 1;

  for (int b = 0; b < chunk_bytes; b++)
    self->set[b] = (guint8) (request->spare >> b % 2 * 8);
  for (int i = 0; i < request->n_moves; i++) {
    const CtsMove *move = &request->moves[i];
    for (int x = 0; x < pixels; x += move->to.sub) {
      const CtsPlace to = cts_samples_find (&move->to, x);
      Sample sample = { move, .to = to.bit };
      if (to.buffer != request->buffer)
        continue;
      if (move->from.bits)
        sample.from = cts_samples_find (&move->from, x);
      if (!add_sample (self, &sample, chunk_bytes))
        return false;
      if (x >= n_last && x < self->unit.pixels) {
        put_bits (self->beyond, to.bit, move->to.bits, ~0u);
        self->ends_inside_unit = true;
      }
    }
  }
  return true;
}
