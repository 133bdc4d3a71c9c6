/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Fills one tile of a convert step. It is compiled once for each instruction
 * set, with FILL as the function's name. */
#define CTS_VECTOR_MATH

/* With 32 registers, there is room to interleave the formulas' steps. */
#if defined(__AVX512F__) && !defined(__clang__)
#pragma GCC optimize("schedule-insns")
#endif

#include <string.h>

#include "host/convert/curve-table.h"
#include "host/convert/ops-tmpl.h"
#include "host/pixel/word.h"

/* One field of one tile. */
typedef struct {
  const CtsDsp *dsp;
  const CtsCurveTable *table;
  const CtsStep *step;
  const CtsConvert *convert;
  const CtsTile *tile;
  CtsConvertLines *lines;
  CtsColor color; /* which does not premultiply */
  int field;
  int left, width; /* the tile's pixels */
  int start,
      count; /* the pixels in a line: with a margin, if chroma needs it */
  int loaded; /* the last row in the ring of the input's chroma */
} Walk;

/* Rows are too short for the processor to see the next ones coming. */
#define ROWS_AHEAD 2

/* Lines have room for this, which spares loops their tails. */
CTS_INLINE int
whole_vectors (int count)
{
  return (count + 15) & -16;
}

/* Terms that sum_rows() adds at once. */
#define TERMS 6

CTS_INLINE void
add_rows (float *out, const float *const *rows, const float *weights, int n,
    bool adds, int width)
{
  const float *row[TERMS];
  float weight[TERMS];
  CTS_UNROLL
  for (int t = 0; t < n; t++) {
    row[t] = rows[t];
    weight[t] = weights[t];
  }
  CTS_INDEPENDENT
  for (int x = 0; x < whole_vectors (width); x++) {
    float sum = adds ? out[x] : 0.f;
    CTS_UNROLL
    for (int t = 0; t < n; t++)
      sum += weight[t] * row[t][x];
    out[x] = sum;
  }
}

/* The weighted sum of @n @rows. It overwrites that list. */
static void
sum_rows (
    float *out, const float **rows, const float *weights, int n, int width)
{
  float used[CTS_DOWN_TAPS] = { 0 };
  int count = 0;
  for (int t = 0; t < n; t++)
    if (weights[t] != 0) {
      rows[count] = rows[t];
      used[count++] = weights[t];
    }
  for (int t = count; t < CTS_DOWN_TAPS; t++)
    rows[t] = rows[0];

  if (count == 1)
    memcpy (out, rows[0], width * sizeof *out);
  else if (count <= CTS_SHORT_DOWN_TAPS)
    add_rows (out, rows, used, CTS_SHORT_DOWN_TAPS, false, width);
  else
    add_rows (out, rows, used, TERMS, false, width);
  if (count > TERMS)
    add_rows (out, rows + TERMS, used + TERMS, TERMS, true, width);
}

/* Asks for the words of @n components from @first, some rows after @row. */
CTS_INLINE void
prefetch_line (const Walk *w, int first, int n, int x, int count, int row)
{
  const CtsComponent *components = w->step->in.format->components;
  for (int c = first; c < first + n; c++) {
    if (c > 0 && components[c].plane == components[c - 1].plane)
      continue;
    CtsPrefetch next = cts_prefetch_of (
        w->tile->src, components[c], x, row + ROWS_AHEAD, count, 1);
    cts_prefetch_lines (&next, G_MAXINT);
  }
}

/* Reads @n components from @first, as far as they are in the picture. With
 * colour operations, apply_ops() asks for the next pixels. */
static void
read_line (const Walk *w, int first, int n, CtsRange range, int start,
    int count, int row, CtsLine *to)
{
  const int lo = MAX (start, range.lo), hi = MIN (start + count, range.hi);
  if (lo >= hi)
    return;
  if (!w->step->ops.count || first > 0)
    prefetch_line (w, first, n, lo, hi - lo, row);
  w->dsp->unpack (&(CtsUnpackArgs){ .color = &w->color,
      .frame = w->tile->src,
      .components = w->step->in.format->components + first,
      .n_components = n,
      .x = lo,
      .y = row,
      .width = hi - lo,
      .height = 1,
      .out = to[0] + (lo - start),
      .component_stride = G_N_ELEMENTS (to[0]) });
}

/* A line of subsampled chroma starts this many samples before its pixels. */
#define LEAD (CTS_UP_TAPS / 2)

static void
read_chroma_row (const Walk *w, int row, CtsLine *to)
{
  const CtsConvertAxis *across = w->convert->axes;
  const int start = w->start / 2 - LEAD,
            count = (w->count + 1) / 2 + CTS_UP_TAPS;
  read_line (w, 1, 2, across->chroma, start, count,
      cts_field_row (w->convert, w->field, 1, row), to);
  for (int c = 0; c < 2; c++)
    cts_clamp_line (to[c], start, count, across->chroma);
}

/* The input's subsampled chroma, at the pixels of @row. */
static void
read_chroma (Walk *w, int row, CtsLine *to)
{
  const int first = (row + 1) / 2 - LEAD, last = first + CTS_UP_TAPS - 1;
  if (w->step->in.format->sub_y == 1) {
    read_chroma_row (w, row, to);
    return;
  }
  for (int i = MAX (w->loaded + 1, first); i <= last; i++)
    read_chroma_row (w, i, w->lines->in_rows[cts_mod (i, CTS_UP_TAPS)]);
  w->loaded = last;
  for (int c = 0; c < 2; c++) {
    const float *rows[CTS_DOWN_TAPS];
    for (int t = 0; t < CTS_UP_TAPS; t++)
      rows[t] = w->lines->in_rows[cts_mod (first + t, CTS_UP_TAPS)][c];
    sum_rows (to[c], rows, w->convert->axes[1].up[w->field][row % 2],
        CTS_UP_TAPS, (w->count + 1) / 2 + CTS_UP_TAPS);
  }
}

static void
double_chroma (const Walk *w, const float *from, float *to)
{
  const gssize half = whole_vectors ((w->count + 1) / 2);
  float weights[2][CTS_UP_TAPS];
  memcpy (weights, w->convert->axes[0].up[0], sizeof weights);
  CTS_INDEPENDENT
  for (gssize x = 0; x < half; x++) {
    CTS_UNROLL
    for (int p = 0; p < 2; p++) {
      float sum = 0;
      CTS_UNROLL
      for (int t = 0; t < CTS_UP_TAPS; t++)
        sum += weights[p][t] * from[x + p + t];
      to[2 * x + p] = sum;
    }
  }
}

/* From a line with its margins, which it clamps, to the tile's chroma. */
static void
halve_chroma (const Walk *w, float *from, float *to)
{
  CtsLine *phases = w->lines->spare;
  const float *rows[CTS_DOWN_TAPS];
  cts_clamp_line (from, w->start, w->count, w->convert->axes[0].pixels);
  CTS_INDEPENDENT
  for (gssize x = 0; x < whole_vectors ((w->count + 1) / 2); x++) {
    phases[0][x] = from[2 * x];
    phases[1][x] = from[2 * x + 1];
  }
  for (int t = 0; t < CTS_DOWN_TAPS; t++) {
    const int at = w->left - w->start + 1 - CTS_DOWN_TAPS / 2 + t;
    rows[t] = phases[at % 2] + at / 2;
  }
  sum_rows (
      to, rows, w->convert->axes[0].down[0], CTS_DOWN_TAPS, (w->width + 1) / 2);
}

static void
fill_line (float *line, int from, int to, float value)
{
  for (int x = from; x < to; x++)
    line[x] = value;
}

static void
mix_border (const Walk *w, int row)
{
  const CtsFrame *src = w->tile->src;
  const CtsColor color = w->step->color;
  const int plane = cts_layout_n_planes (&w->step->in) - 1;
  const int lo = MAX (w->start, 0),
            hi = MIN (w->start + w->count, w->step->in.width);
  const guint16 *codes =
      (const guint16 *) (src->data[plane] + row * src->stride_bytes[plane]) +
      lo;
  CtsLine *line = (CtsLine *) (w->lines->pixels[0] + (lo - w->start));
  EACH_PIXEL (line, hi - lo, 4,
      cts_pixel_rejoin (&color, cts_coverage_decode (codes[x]), pixel))
}

/* Meanwhile it asks for the first @n components of the row after @i. */
static void
apply_ops (const Walk *w, int n, int i)
{
  const CtsComponent *components = w->step->in.format->components;
  const int row = cts_field_row (w->convert, w->field, 0, i + 1);
  const int count = w->step->ops.count;
  CtsPrefetch next[4] = { 0 };
  int shares[4] = { 0 };

  for (int c = 0; c < n && count; c++)
    if (c == 0 || components[c].plane != components[c - 1].plane) {
      next[c] = cts_prefetch_of (
          w->tile->src, components[c], w->left, row, w->width, 1);
      shares[c] = cts_prefetch_share (&next[c], count);
    }
  for (int op = 0; op < count; op++) {
    for (int c = 0; c < n; c++)
      cts_prefetch_lines (&next[c], shares[c]);
#ifdef CTS_CURVE_TABLE_SERVES
    if (op == count - 1 && CTS_CURVE_TABLE_SERVES (w->table)) {
      for (int c = 0; c < 3; c++)
        cts_curve_table_apply (w->table, w->lines->pixels[c], w->count);
      break;
    }
#endif
    apply_op (w->step, op, w->lines->pixels, w->count);
  }
}

/* Makes the complete pixels of the field's @i, which is in the picture. */
static void
make_pixels (Walk *w, int i)
{
  const CtsStep *step = w->step;
  const CtsConvert *convert = w->convert;
  const int row = cts_field_row (convert, w->field, 0, i);
  const bool doubles = convert->reads_chroma && step->in.format->sub_x > 1;
  const int n =
      convert->reads_chroma && !doubles ? 3 + step->color.has_alpha : 1;
  CtsLine *pixels = w->lines->pixels;

  read_line (w, 0, n, convert->axes[0].pixels, w->start, w->count, row, pixels);
  for (int c = 1; c < 3 && !convert->reads_chroma; c++)
    fill_line (pixels[c], 0, w->count, step->color.absent[c]);
  if (n < 4 && (step->color.max[3] > 0 || step->in.has_coverage))
    fill_line (pixels[3], 0, w->count, 1);

  const bool needs_chroma = !convert->keeps_chroma || step->color.mixes;
  if (doubles &&
      (needs_chroma || step->in.format->sub_y != 2 ||
          step->out.format->sub_y != 2))
    read_chroma (w, i, w->lines->in_chroma);
  for (int c = 0; c < 2 && doubles && needs_chroma; c++)
    double_chroma (w, w->lines->in_chroma[c], pixels[1 + c]);
  apply_ops (w, n, i);
  if (step->in.has_coverage)
    mix_border (w, row);
}

/* Where luma and chroma share words, as in YUY2, both passes leave their bytes
 * in lines. Luma comes last, and then whole words are written. */
static void
store_shared (const Walk *w, int p, const CtsColor *color, CtsSums sums)
{
  const CtsComponent *components = w->step->out.format->components;
  const CtsFrame *dst = w->tile->dst;
  const CtsFrame lines = { .data = { w->lines->bytes[p] } };
  static const CtsPass apart[2] = {
    { .n_stores = 1, .stores = { { { 1 }, .size_bytes = 1 } } },
    { .n_stores = 1, .stores = { { { 0, 1, 1 << 8 }, .size_bytes = 2 } } },
  };
  guint8 *out =
      dst->data[0] + sums.y * dst->stride_bytes[0] + (gsize) 2 * w->left;
  const gsize count = cts_div_up (w->width, 2);

  G_STATIC_ASSERT (CTS_CONVERT_WIDTH % 16 == 0); /* so dither keeps its phase */
  sums.x = 0;
  w->dsp->store (color, &apart[p], &sums, &lines);
  if (p > 0)
    return;

  guint8 *luma = w->lines->bytes[0], *chroma = w->lines->bytes[1];
  luma[2 * count - 1] = luma[w->width - 1];
  const int shifts[3] = { components[0].shift, components[1].shift,
    components[2].shift };
  CTS_INDEPENDENT
  for (gsize x = 0; x < count; x++) {
    const uint32_t y = cts_word_read (luma + 2 * x, 2),
                   uv = cts_word_read (chroma + 2 * x, 2);
    cts_word_write (out + 4 * x, 4,
        ((y & 0xff) | y >> 8 << 16) << shifts[0] | (uv & 0xff) << shifts[1] |
            uv >> 8 << shifts[2]);
  }
}

/* Stores the field's row @i of pass @p, after it gives the bars their colour.
 */
static void
store_line (const Walk *w, int p, const CtsColor *color, CtsLine *line, int i)
{
  const CtsConvertAxis *axes = w->convert->axes;
  const CtsPass *pass = &w->step->passes[p];
  const int sub = cts_format_sub (w->step->out.format, p, 0);
  const CtsSums sums = { .x = w->left / sub,
    .y = i * w->convert->n_fields + w->field,
    .width = cts_div_up (w->width, sub),
    .height = 1,
    .values = line[0],
    .component_stride = G_N_ELEMENTS (line[0]) };

  if (sums.y >= pass->height)
    return;
  for (int c = 0; c < 4 && w->convert->has_bars; c++) {
    const CtsRange shown = axes[0].shown[p];
    const int lo = cts_range_holds (axes[1].shown[p], sums.y)
        ? shown.lo - sums.x
        : sums.width;
    fill_line (line[c], 0, MIN (lo, sums.width), color->border[c]);
    fill_line (
        line[c], MAX (shown.hi - sums.x, 0), sums.width, color->border[c]);
  }
  if (pass->stores[0].step_bytes > pass->stores[0].size_bytes)
    store_shared (w, p, color, sums);
  else
    w->dsp->store (color, pass, &sums, w->tile->dst);
}

/* Chroma that has been reduced is already converted, unless it was kept. */
static CtsColor
chroma_color (const Walk *w)
{
  CtsColor color = w->color;
  if (w->convert->keeps_chroma)
    return color;
  color.mixes = false;
  color.preround = 0;
  memset (color.matrix, 0, sizeof color.matrix);
  for (int c = 1; c < 3; c++) {
    color.matrix[c][c] = 1;
    color.border[c] = cts_pixel_convert (&w->color, true, c, w->color.border);
  }
  return color;
}

/* The chroma of the latest row, before it is reduced. Returns its length. */
static int
take_chroma (const Walk *w, CtsLine *to)
{
  const CtsColor color = w->color;
  const CtsLine *pixels = w->lines->pixels;
  const int half = (w->width + 1) / 2, count = w->count;
  if (w->convert->keeps_chroma) {
    for (int c = 0; c < 2; c++)
      memcpy (to[c], w->lines->in_chroma[c] + LEAD, half * sizeof (float));
    return half;
  }
  EACH_PIXEL ((CtsLine *) pixels, count, 0,
              to[0][x] = cts_pixel_convert (&color, true, 1, pixel);
              to[1][x] = cts_pixel_convert (&color, true, 2, pixel))
  return count;
}

/* Reduces the @length chroma samples of the rows up to @last, in their ring. */
static void
reduce_chroma (const Walk *w, int last, int n_taps, int length)
{
  static const float whole = 1;
  const float *weights = w->convert->axes[1].down[w->field];
  for (int c = 0; c < 2; c++) {
    float *chroma = w->lines->chroma[1 + c], *wide = w->lines->spare[2];
    const float *rows[CTS_DOWN_TAPS];
    for (int t = 0; t < n_taps; t++)
      rows[t] = w->lines->out_rows[cts_mod (last + 1 + t, n_taps)][c];
    sum_rows (w->convert->keeps_chroma ? chroma : wide, rows,
        n_taps > 1 ? weights + (CTS_DOWN_TAPS - n_taps) / 2 : &whole, n_taps,
        length);
    if (!w->convert->keeps_chroma)
      halve_chroma (w, wide, chroma);
  }
}

/* Makes the field's rows from @top to before @bottom; both are even. */
static void
walk_down (Walk *w, int top, int bottom)
{
  const CtsStep *step = w->step;
  const CtsConvert *convert = w->convert;
  const CtsColor color = chroma_color (w);
  const bool copies = convert->keeps_chroma && step->in.format->sub_y == 2 &&
      step->out.format->sub_y == 2;
  const bool halves = step->out.format->sub_y == 2 && !copies;
  const int n_taps =
      !halves ? 1 : (step->ops.count ? CTS_SHORT_DOWN_TAPS : CTS_DOWN_TAPS);
  const int halo = (n_taps - 1) / 2;

  for (int i = top - halo; i < bottom + halo; i++) {
    make_pixels (w, cts_field_clamp (convert, w->field, i));
    if (step->out.format->sub_x == 2 && (!copies || i % 2)) {
      if (copies)
        read_chroma_row (w, i / 2, w->lines->in_chroma);
      const int length =
          take_chroma (w, w->lines->out_rows[cts_mod (i, n_taps)]);
      const int own = i - halo; /* the chroma sample's last row */
      if (own >= top && (!halves || own % 2)) {
        reduce_chroma (w, i, n_taps, length);
        store_line (
            w, 1, &color, w->lines->chroma, own / step->out.format->sub_y);
      }
    }
    if (i < top || i >= bottom)
      continue;
    CtsLine *own = (CtsLine *) (w->lines->pixels[0] + (w->left - w->start));
    store_line (w, 0, &w->color, own, i);
    if (step->n_passes > 1 && step->out.format->sub_x == 1)
      store_line (w, 1, &w->color, own, i);
  }
}

void
FILL (const CtsCpuKernel *kernel, const CtsTile *tile)
{
  const CtsStep *step = kernel->step;
  const CtsSums area = cts_tile_sums (kernel, tile);
  const int n_fields = step->convert.n_fields;
  const bool has_margin =
      step->out.format->sub_x == 2 && !step->convert.keeps_chroma;
  const int margin = has_margin ? CTS_CONVERT_MARGIN : 0;

  for (int field = 0; field < n_fields; field++) {
    Walk w = { kernel->dsp, &((const CtsConverter *) kernel)->table, step,
      &step->convert, tile, (CtsConvertLines *) tile->scratch, step->color,
      field, area.x, area.width, area.x - margin, area.width + 2 * margin,
      G_MININT };
    w.color.premultiply = false;
    walk_down (&w, area.y / n_fields,
        area.y / n_fields + 2 * cts_div_up (area.height, 2 * n_fields));
  }
}
