/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* For processors whose vectors cannot pick bytes. They only move them, and
 * leave all else to the kernel that works in floats. */
#include "host/convert/fixed/loops.h"

#define CHUNK_BYTES 16

/* Makes each byte of a chunk in turn, all along the row. */
static CtsAhead
move_bytes (const CtsRowArgs *args, gssize row, CtsAhead ahead)
{
  const CtsShuffle *shuffle = &args->op->shuffle;
  const gssize step = shuffle->step, count = args->count;
  guint8 *out = args->out[0] + row * args->out_stride;

  for (gssize b = 0; b < step; b++) {
    const guint8 keep = shuffle->keep[b], set = shuffle->set[b], *in = &keep;
    gssize in_step = 0;
    for (int i = 0; i < shuffle->n_loads; i++) {
      const CtsLoad *load = &shuffle->loads[i];
      if (load->picks[b] == CTS_NO_PICK)
        continue;
      in = args->in[i] + row * args->in_strides[i] + load->picks[b];
      in_step = load->step;
    }
#pragma GCC unroll 4
    for (gssize at = b, from = 0; at < count; at += step, from += in_step)
      out[at] = (in[from] & keep) | set;
  }
  return ahead;
}

static CtsRowLoop
find_loop (const CtsRowOp *op, const CtsFixedTaps *taps)
{
  return op->kind == CTS_ROW_SHUFFLE && op->out < CTS_LINE_FIRST ? move_bytes
                                                                 : NULL;
}

const CtsRowLoops cts_row_loops_c = { CHUNK_BYTES, CHUNK_BYTES, find_loop };
