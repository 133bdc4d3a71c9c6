/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "host/convert/fixed/edges.h"

#include "host/pixel/word.h"

CTS_INLINE void
repeat_pair (guint8 *to, uint32_t pair, gssize size)
{
  CTS_UNROLL
  for (int i = 0; i <= CTS_REACH; i++)
    cts_word_write (to + i * size, size, pair);
}

/* For @n lines, whose pairs of @size take turns. */
CTS_INLINE CtsAhead
clamp_as (
    const CtsRowArgs *args, gssize row, CtsAhead ahead, int n, gssize size)
{
  const gsize count = (args->count * n + 1) / 2;
  const uint32_t first = cts_word_read (args->out[0], size);
  const uint32_t last = cts_word_read (
      args->out[(count - 1) % n] + size * ((count - 1) / n), size);

  CTS_UNROLL
  for (int i = 0; i < n; i++) {
    repeat_pair (args->out[i] - size * (CTS_REACH + 1), first, size);
    repeat_pair (args->out[i] + size * ((count + n - 1 - i) / n), last, size);
  }
  return ahead;
}

CTS_ROW_LOOP (clamp_half_bytes, clamp_as, 1, 2)
CTS_ROW_LOOP (clamp_half_words, clamp_as, 1, 4)
CTS_ROW_LOOP (clamp_bytes, clamp_as, 2, 2)
CTS_ROW_LOOP (clamp_words, clamp_as, 2, 4)

CtsRowLoop
cts_edges_find_clamp (const CtsLineFilter *filter)
{
  const bool in_bytes = filter->taps[0][0].form == CTS_TAPS_BYTES;
  if (filter->along == CTS_ALONG_X_HALVING)
    return in_bytes ? clamp_bytes : clamp_words;
  return in_bytes ? clamp_half_bytes : clamp_half_words;
}

CtsAhead
cts_edges_trim (const CtsRowArgs *args, gssize row, CtsAhead ahead)
{
  const CtsShuffle *shuffle = &args->op->shuffle;
  guint8 *last =
      args->out[0] + row * args->out_stride + args->count - shuffle->unit.bytes;

  for (int i = 0; i < shuffle->unit.bytes; i++)
    last[i] &= ~shuffle->beyond[i];
  return ahead;
}
