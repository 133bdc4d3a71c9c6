/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes a band of a level, in loops left to the compiler's vectoriser. It
 * defines LOOPS, and is compiled once for each instruction set. */
#include "host/warp/pyramid/base-tmpl.h"
#include "host/warp/pyramid/loops.h"

CTS_INLINE gint16 *
find_row (const CtsLevels *levels, const CtsLevel *level, int c, int y)
{
  return levels->samples + c * levels->component_stride + level->start +
      (gsize) y * level->stride;
}

/* Roots */

static void
quantize (const CtsLevels *levels, int c, const float *in, int n, gint16 *out)
{
  const float gain = 1.f / levels->steps[c], zero = levels->zeros[c];
  for (int i = 0; i < n; i++)
    out[i] = (gint16) ((int) (cts_clampf ((in[i] - zero) * gain,
                                  -CTS_LEVEL_MOST, CTS_LEVEL_MOST) +
                           (CTS_LEVEL_MOST + .5f)) -
        CTS_LEVEL_MOST);
}

/* Both fill component @c of @n_rows of the base from @top, which are in @rows.
 */

static void
copy_rows (const CtsLevels *levels, const CtsLevel *level, int c, int top,
    int n_rows, const gint16 *rows)
{
  const CtsBase *base = &levels->bases[level->name.octave];
  const gsize width = base->grid.size[0];

  for (int x = 0; x < level->size[0]; x += CTS_LEVEL_COLUMNS) {
    const int n = MIN (CTS_LEVEL_COLUMNS, level->size[0] - x);
    const int first = level->first[0] + x;
    const bool is_inside = first >= 0 && first + n <= (int) width;
    int columns[CTS_LEVEL_COLUMNS];

    for (int i = 0; !is_inside && i < n; i++)
      columns[i] = cts_base_fold (base, 0, first + i);
    for (int y = 0; y < n_rows; y++) {
      gint16 *out = find_row (levels, level, c, top + y) + x;
      if (is_inside)
        memcpy (out, rows + y * width + first, n * sizeof *out);
      for (int i = 0; !is_inside && i < n; i++)
        out[i] = rows[y * width + columns[i]];
    }
  }
}

/* It writes a whole band, for which the level's rows have room. */
static void
transpose_rows (const CtsLevels *levels, const CtsLevel *level, int c, int top,
    const gint16 *rows, gint16 *restrict columns)
{
  const CtsBase *base = &levels->bases[level->name.octave];
  const gsize width = base->grid.size[0];

  CTS_INDEPENDENT
  for (gsize x = 0; x < width; x++) {
    _Pragma ("GCC unroll 16") for (gsize y = 0; y < CTS_LEVEL_BAND; y++)
        columns[x * CTS_LEVEL_BAND + y] = rows[y * width + x];
  }
  for (int y = 0; y < level->size[1]; y++)
    memcpy (find_row (levels, level, c, y) + top,
        columns +
            (gsize) cts_base_fold (base, 0, level->first[1] + y) *
                CTS_LEVEL_BAND,
        CTS_LEVEL_BAND * sizeof *columns);
}

static void
make_root (const CtsDsp *dsp, const CtsLevels *levels, const CtsLevel *level,
    const CtsFrame *src, int band, float *scratch)
{
  const CtsBase *base = &levels->bases[level->name.octave];
  const int a = !level->name.is_transposed, top = band * CTS_LEVEL_BAND;
  const int n_rows = MIN (CTS_LEVEL_BAND, level->size[a] - top);
  const gsize width = base->grid.size[0], area = CTS_LEVEL_BAND * width;
  gint16 *rows = (gint16 *) (scratch + cts_base_count_in_row (base));

  for (int y = 0; y < n_rows; y++) {
    const float *in =
        cts_base_read (base, dsp, src, level->first[a] + top + y, scratch);
    for (int c = 0; c < base->count; c++)
      quantize (
          levels, c, in + c * width, (int) width, rows + c * area + y * width);
  }
  for (int c = 0; c < base->count; c++)
    if (level->name.is_transposed)
      transpose_rows (
          levels, level, c, top, rows + c * area, rows + base->count * area);
    else
      copy_rows (levels, level, c, top, n_rows, rows + c * area);
}

/* The others */

#define MOST_PIECES 64 /* of a row, at a time */

/* Of @x and a weight in 15 bits, rounded. */
CTS_INLINE gint16
multiply (gint16 x, gint16 weight)
{
  return (gint16) (((x * weight >> 14) + 1) >> 1);
}

CTS_INLINE gint16
mean_of (gint16 a, gint16 b)
{
  return (gint16) ((gint16) (a + b) >> 1);
}

/* Sets @out to what lies midway between pairs of @taps, the nearest first. Flat
 * input stays exact. */
CTS_INLINE void
interpolate (const CtsLevels *levels, const gint16 *taps[CTS_LOWPASS_RADIUS][2],
    int n, gint16 *restrict out)
{
  gint16 weights[CTS_LOWPASS_RADIUS];
  memcpy (weights, levels->halving, sizeof weights);

  CTS_NO_UNROLL
  for (int i = 0; i < n; i++) {
    const gint16 nearest = mean_of (taps[0][0][i], taps[0][1][i]);
    gint16 sum = nearest;
    CTS_UNROLL
    for (int k = 1; k < CTS_LOWPASS_RADIUS; k++)
      sum = (gint16) (sum +
          multiply ((gint16) (mean_of (taps[k][0][i], taps[k][1][i]) - nearest),
              weights[k]));
    out[i] = CLAMP (sum, -CTS_LEVEL_MOST, CTS_LEVEL_MOST);
  }
}

/* Of a piece of a row: how far the parent's rows around it have slid. */
typedef struct {
  int centre, taps[CTS_LOWPASS_RADIUS][2];
} Offsets;

/* With an odd slide, the rows between those kept are read half a column off,
 * and their sum is interpolated across. */
static Offsets
find_offsets (const CtsLevel *level, int x)
{
  const CtsLevel *parent = level->parent;
  const int slide = level->name.slide;
  const int lead = slide % 2 ? CTS_LOWPASS_RADIUS - 1 : 0;
  Offsets offsets;

  x += level->first[0] - parent->first[0];
  offsets.centre = parent->period ? cts_mod (x, parent->period) : x;
  for (int k = 0; k < 2 * CTS_LOWPASS_RADIUS; k++) {
    const int dy = (k | 1) * (k % 2 ? 1 : -1);
    const int at = x + (dy * slide >> 1) - lead;
    offsets.taps[k / 2][k % 2] = dy * parent->stride +
        (parent->period ? cts_mod (at, parent->period) : at);
  }
  return offsets;
}

static void
halve_piece (const CtsLevels *levels, const Offsets *offsets, bool is_odd,
    const gint16 *in, gint16 *restrict out)
{
  const gint16 *taps[CTS_LOWPASS_RADIUS][2];
  gint16 down[CTS_LEVEL_READ], between[CTS_LEVEL_COLUMNS];

  for (int k = 0; k < 2 * CTS_LOWPASS_RADIUS; k++)
    taps[k / 2][k % 2] = in + offsets->taps[k / 2][k % 2];
  if (is_odd) {
    interpolate (levels, taps, CTS_LEVEL_READ, down);
    for (int k = 0; k < CTS_LOWPASS_RADIUS; k++) {
      taps[k][0] = down + CTS_LOWPASS_RADIUS - 1 - k;
      taps[k][1] = down + CTS_LOWPASS_RADIUS + k;
    }
  }
  interpolate (levels, taps, CTS_LEVEL_COLUMNS, between);
  CTS_NO_UNROLL
  for (int i = 0; i < CTS_LEVEL_COLUMNS; i++)
    out[i] =
        (gint16) ((gint16) (in[offsets->centre + i] + between[i] + 1) >> 1);
}

/* Along the rows, which is the order that the processor fetches ahead in. */
static void
halve (const CtsLevels *levels, const CtsLevel *level, int band)
{
  const int top = band * CTS_LEVEL_BAND;
  const int bottom = MIN (top + CTS_LEVEL_BAND, level->size[1]);
  const int skipped = 2 * level->first[1] - level->parent->first[1];
  const int n_pieces = cts_div_up (level->size[0], CTS_LEVEL_COLUMNS);

  for (int first = 0; first < n_pieces; first += MOST_PIECES) {
    const int n = MIN (MOST_PIECES, n_pieces - first);
    Offsets offsets[MOST_PIECES];

    for (int i = 0; i < n; i++)
      offsets[i] = find_offsets (level, (first + i) * CTS_LEVEL_COLUMNS);
    for (int c = 0; c < levels->source->count; c++)
      for (int y = top; y < bottom; y++) {
        const gint16 *in = find_row (levels, level->parent, c, 2 * y + skipped);
        gint16 *out = find_row (levels, level, c, y);
        for (int i = 0; i < n; i++)
          halve_piece (levels, &offsets[i], level->name.slide % 2, in,
              out + (gsize) (first + i) * CTS_LEVEL_COLUMNS);
      }
  }
}

static void
make_level (const CtsDsp *dsp, const CtsLevels *levels, const CtsLevel *level,
    const CtsFrame *src, int band, float *scratch)
{
  if (level->parent)
    halve (levels, level, band);
  else
    make_root (dsp, levels, level, src, band, scratch);
}

const CtsPyramidMakers LOOPS = { make_base, make_level };
