/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The loops for any processor, on the compiler's generic 128-bit vectors. */
#include <string.h>

#include "host/convert/convert.h"
#include "host/convert/fixed/loops.h"
#include "host/warp/pyramid/loops.h"
#include "host/words/words.h"

#define LANES 4
typedef float Vector __attribute__ ((vector_size (4 * LANES)));

CTS_INLINE Vector
vector_load (const guint8 *at, CtsElement element, int mask)
{
  Vector v;
  memcpy (&v, at, sizeof v);
  return v;
}

CTS_INLINE void
vector_store_transposed (
    float *out, gsize stride, Vector a, Vector b, Vector c, Vector d)
{
  CTS_UNROLL
  for (int i = 0; i < LANES; i++) {
    Vector column = { a[i], b[i], c[i], d[i] };
    memcpy (out + i * stride, &column, sizeof column);
  }
}

#include "host/scale/filter-tmpl.h"
#include "host/scale/slide-tmpl.h"
#include "host/pixel/complete-tmpl.h"
#include "host/pixel/store-tmpl.h"
#include "host/pixel/unpack-tmpl.h"

static void
filter_transposed (const CtsFilterArgs *args)
{
  filter_groups (args, CTS_ELEMENT_FLOAT, true);
}

const CtsDsp cts_dsp_c = {
  .name = "c",
  .filter = filter,
  .filter_transposed = filter_transposed,
  .transpose = transpose,
  .slide = slide,
  .unpack = unpack,
  .complete = complete,
  .store = store_planes,
  .convert = cts_convert_fill_c,
  .rows = &cts_row_loops_c,
  .deinterlace = cts_deinterlace_fill_c,
  .repack = cts_repack_fill_c,
  .makers = &cts_pyramid_makers_c,
  .readers = &cts_pyramid_readers_c,
};
