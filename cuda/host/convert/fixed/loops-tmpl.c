/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Defines LOOPS. It is compiled for AVX-512, AVX2 and NEON. Choices become
 * constant arguments, and what a loop reads is first copied to local variables.
 */
#include "host/convert/fixed/filter-tmpl.h"
#include "host/convert/fixed/matrix-tmpl.h"
#include "host/convert/fixed/shuffle-tmpl.h"

static CtsRowLoop
find_loop (const CtsRowOp *op, const CtsFixedTaps *taps)
{
  if (op->kind == CTS_ROW_SHUFFLE)
    return find_shuffle (&op->shuffle);
  return op->kind == CTS_ROW_FILTER ? find_filter (&op->filter, taps)
                                    : find_matrix (&op->matrix);
}

const CtsRowLoops LOOPS = { CHUNK_BYTES, VECTOR_BYTES, find_loop };
