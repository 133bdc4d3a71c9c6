/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The loops for convert/fixed/shuffle.h. */
#pragma once

#include "host/convert/fixed/lanes.h"
#include "host/convert/fixed/loops.h"

#define LONG_TURNS 2

typedef struct {
  const guint8 *in[CTS_MAX_LOADS];
  gsize steps[CTS_MAX_LOADS];
  Lanes picks[CTS_MAX_LOADS], load_factors[CTS_MAX_LOADS];
  Lanes factors, keep, set;
  int shift;
} Shuffler;

CTS_INLINE Lanes
shuffle_next (Shuffler *s, CtsShuffleKind kind, bool halves, int n_loads)
{
  const Lanes none = { 0 };
  Lanes all = kind == CTS_SHUFFLE_BYTES ? s->set : none;
  CTS_UNROLL
  for (int i = 0; i < n_loads; i++) {
    const Lanes v = halves ? chunks_load_halves (s->in[i], s->steps[i])
                           : chunks_load (s->in[i], s->steps[i]);
    all = kind == CTS_SHUFFLE_PACKS
        ? all | chunks_pick (none, v * s->load_factors[i], s->picks[i])
        : chunks_pick (all, v, s->picks[i]);
    s->in[i] += N_CHUNKS * s->steps[i];
    /* Or GCC would keep more multiples of the steps than it has registers. */
    __asm__("" : "+r"(s->in[i]));
  }
  if (kind == CTS_SHUFFLE_UNPACKS)
    all = lanes_shift_down (all * s->factors, s->shift);
  return kind == CTS_SHUFFLE_BYTES ? all : (all & s->keep) | s->set;
}

CTS_INLINE CtsAhead
shuffle_as (const CtsRowArgs *args, gssize row, CtsAhead ahead,
    CtsShuffleKind kind, bool halves, int n_loads)
{
  const CtsShuffle *shuffle = &args->op->shuffle;
  const gssize step = shuffle->step, pace = args->pace;
  guint8 *out = args->out[0] + row * args->out_stride;
  guint8 *const end = out + args->count;
  Shuffler s;

  s.factors = chunks_load (shuffle->factors, 0);
  s.keep = chunks_load (shuffle->keep, 0);
  s.set = chunks_load (shuffle->set, 0);
  s.shift = shuffle->shift;
  CTS_UNROLL
  for (int i = 0; i < n_loads; i++) {
    s.in[i] = args->in[i] + row * args->in_strides[i];
    s.steps[i] = shuffle->loads[i].step;
    s.picks[i] = chunks_load (shuffle->loads[i].picks, 0);
    s.load_factors[i] = chunks_load (shuffle->loads[i].factors, 0);
  }

  /* A turn of AVX2 has little work for its branches, so these go together. */
  while (N_CHUNKS == 2 && step == CHUNK_BYTES &&
      end - out >= LONG_TURNS * CTS_TURN_VECTORS * VECTOR_BYTES) {
    ahead = cts_ahead_advance (ahead, LONG_TURNS * pace);
    CTS_UNROLL
    for (int v = 0; v < LONG_TURNS * CTS_TURN_VECTORS; v++, out += VECTOR_BYTES)
      lanes_store (out, shuffle_next (&s, kind, halves, n_loads));
  }
  while (end - out >= CTS_TURN_VECTORS * VECTOR_BYTES) {
    ahead = cts_ahead_advance (ahead, pace);
    CTS_UNROLL
    for (int v = 0; v < CTS_TURN_VECTORS; v++, out += N_CHUNKS * step)
      chunks_store (out, step, shuffle_next (&s, kind, halves, n_loads));
  }
  if (out < end)
    ahead = cts_ahead_advance (ahead, pace);
  for (gssize left = end - out; left > 0; left -= N_CHUNKS * step)
    chunks_store_part (end - left, step,
        shuffle_next (&s, kind, halves, n_loads), MIN (left, N_CHUNKS * step));
  return ahead;
}

/* clang-format off */
#define DEFINE_SHUFFLES(name, kind, halves) \
  CTS_ROW_LOOP (name##_1, shuffle_as, kind, halves, 1) \
  CTS_ROW_LOOP (name##_2, shuffle_as, kind, halves, 2) \
  CTS_ROW_LOOP (name##_3, shuffle_as, kind, halves, 3) \
  CTS_ROW_LOOP (name##_4, shuffle_as, kind, halves, 4) \
  static const CtsRowLoop name[] = { fill, name##_1, name##_2, name##_3, name##_4 };

CTS_ROW_LOOP (fill, shuffle_as, CTS_SHUFFLE_BYTES, false, 0)
DEFINE_SHUFFLES (move_bytes, CTS_SHUFFLE_BYTES, false)
DEFINE_SHUFFLES (move_halves, CTS_SHUFFLE_BYTES, true)
DEFINE_SHUFFLES (move_bits, CTS_SHUFFLE_BITS, false)
DEFINE_SHUFFLES (unpack, CTS_SHUFFLE_UNPACKS, false)
DEFINE_SHUFFLES (pack, CTS_SHUFFLE_PACKS, false)
/* clang-format on */

static CtsRowLoop
find_shuffle (const CtsShuffle *shuffle)
{
  const int n = shuffle->n_loads;
  switch (shuffle->kind) {
    case CTS_SHUFFLE_BYTES:
      return VECTOR_BYTES == 64 && shuffle->loads_halves ? move_halves[n]
                                                         : move_bytes[n];
    case CTS_SHUFFLE_BITS:
      return move_bits[n];
    case CTS_SHUFFLE_UNPACKS:
      return unpack[n];
    default:
      return pack[n];
  }
}
