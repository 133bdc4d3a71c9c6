/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Works out, from the table of formats, where each byte comes from. */
#include "host/convert/move.h"

#include <string.h>

#define NO_PICK 0x80

/* Where input component @c is taken from. */
static CtsComponent
source_of (const CtsMover *self, const CtsStep *step, int c)
{
  if (!self->filters || c == 0 || c == 3)
    return step->in.format->components[c];
  if (self->changes[0] == CTS_CHROMA_DOUBLED)
    return (CtsComponent){ CTS_FILTERED + c - 1, 1, 0, 8, CTS_TYPE_INTEGER };
  return (CtsComponent){ CTS_FILTERED, 2, 8 * (c - 1), 8, CTS_TYPE_INTEGER };
}

/* Adds the samples of @to in a unit. Where the input has no @from, they are
 * @absent. Fails unless whole bytes can take them across. */
static bool
add_component (
    CtsShuffle *shuffle, CtsComponent to, CtsComponent from, guint absent)
{
  const int per_unit = shuffle->unit_bytes / to.word_bytes;
  const int shift = to.shift % 8;
  if (cts_component_is_float (to) ||
      (from.bits && (from.bits != to.bits || from.shift % 8 != shift)))
    return false;

  const guint mask = ((1u << to.bits) - 1) << shift;
  for (int k = 0; k < per_unit; k++)
    for (int b = 0; 8 * b < shift + to.bits; b++) {
      CtsByteMove *byte = &shuffle->bytes[k * to.word_bytes + to.shift / 8 + b];
      if (byte->keep)
        return false;
      *byte = (CtsByteMove){
        .from = { from.plane, per_unit * from.word_bytes,
            k * from.word_bytes + from.shift / 8 + b },
        .keep = from.bits ? (guint8) (mask >> 8 * b) : 0,
        .flip = from.bits ? 0 : (guint8) (absent << shift >> 8 * b),
        .pixel = k,
      };
    }
  return true;
}

/* The load that holds @place, counted from a chunk's first unit. */
static int
find_load (CtsShuffle *shuffle, CtsBytePlace place)
{
  place.offset &= -CTS_CHUNK_BYTES;
  for (int i = 0; i < shuffle->n_loads; i++)
    if (!memcmp (&shuffle->loads[i], &place, sizeof place))
      return i;

  g_assert (shuffle->n_loads < CTS_MAX_LOADS);
  const int reach = cts_div_up (place.offset + CTS_CHUNK_BYTES, place.step);
  shuffle->overreach = MAX (shuffle->overreach, reach - shuffle->chunk_units);
  shuffle->loads[shuffle->n_loads] = place;
  return shuffle->n_loads++;
}

static void
init_chunks (CtsShuffle *shuffle)
{
  const int size = shuffle->unit_bytes;
  shuffle->chunk_units = CTS_CHUNK_BYTES / size;
  shuffle->overreach = CTS_CHUNK_BYTES % size > 0;
  memset (shuffle->picks, NO_PICK, sizeof shuffle->picks);
  for (int i = 0; i < shuffle->chunk_units * size; i++) {
    const CtsByteMove *byte = &shuffle->bytes[i % size];
    CtsBytePlace place = byte->from;
    place.offset += i / size * place.step;
    shuffle->keep[i] = byte->keep;
    shuffle->flip[i] = byte->flip;
    if (byte->keep)
      shuffle->picks[find_load (shuffle, place)][i] =
          place.offset % CTS_CHUNK_BYTES;
  }
}

static bool
init_plane (CtsMover *self, const CtsStep *step, int p)
{
  const CtsFormat *format = step->out.format;
  const CtsComponent *to = format->components;
  CtsShuffle *shuffle = &self->planes[p];

  self->rows[p] = cts_layout_rows (&step->out, p);
  for (int c = 0; c < 4; c++)
    if (to[c].bits && to[c].plane == p &&
        to[c].word_bytes > shuffle->unit_bytes) {
      shuffle->unit_bytes = to[c].word_bytes;
      shuffle->unit_pixels = cts_format_sub (format, c, 0);
      self->sub_y[p] = cts_format_sub (format, c, 1);
    }
  /* A spare byte is written as opaque. */
  for (int i = 0; i < shuffle->unit_bytes; i++)
    shuffle->bytes[i].flip = 0xff;
  for (int c = 0; c < 4; c++) {
    const float absent = c < 3 ? step->color.absent[c] : step->color.max[c];
    if (to[c].bits && to[c].plane == p &&
        !add_component (
            shuffle, to[c], source_of (self, step, c), (guint) absent))
      return false;
  }
  init_chunks (shuffle);
  return true;
}

static CtsMoveTaps
quantize_taps (const float *weights, int n)
{
  CtsMoveTaps taps = { 0 };
  for (int t = 0; t < n; t++)
    if (weights[t] != 0) {
      taps.places[taps.count] = t;
      taps.weights[taps.count++] =
          (gint16) lrintf (ldexpf (weights[t], CTS_MOVE_WEIGHT_BITS));
    }
  return taps;
}

static void
init_filter (CtsMover *self, const CtsStep *step, int a)
{
  const CtsConvertAxis *axis = &step->convert.axes[a];
  const int from = cts_format_sub (step->in.format, 1, a),
            to = cts_format_sub (step->out.format, 1, a);
  if (from == to)
    return;

  self->filters = true;
  self->changes[a] = to > from ? CTS_CHROMA_HALVED : CTS_CHROMA_DOUBLED;
  for (int field = 0; field < 2; field++)
    for (int parity = 0; parity < 2; parity++)
      self->taps[a][field][parity] = to > from
          ? quantize_taps (axis->down[field], CTS_DOWN_TAPS)
          : quantize_taps (axis->up[field][parity], CTS_UP_TAPS);
}

bool
cts_mover_init (CtsMover *self, const CtsStep *step)
{
  const CtsFormat *in = step->in.format, *out = step->out.format;
  const bool has_chroma = in->components[1].bits && out->components[1].bits;
  if (step->ops.count || step->color.converts)
    return false;
  for (int a = 0; a < 2 && has_chroma; a++)
    init_filter (self, step, a);
  if (self->filters && in->components[1].bits != 8)
    return false;

  self->n_planes = cts_layout_n_planes (&step->out);
  for (int p = 0; p < self->n_planes; p++)
    if (!init_plane (self, step, p))
      return false;
  return true;
}
