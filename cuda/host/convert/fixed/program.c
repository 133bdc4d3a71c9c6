/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Chooses the way that each component takes. */
#include "host/convert/fixed/program.h"

#include "host/convert/fixed/builder.h"

/* In codes, before rounding. So flat input stays exact. */
#define MOST_QUICK_ERROR (1. / 3)

/* For components that the input lacks. */
static void
route_constants (CtsBuilder *b, const CtsGroup *g)
{
  const CtsFixedJob *job = b->job;
  for (int c = g->first; c < g->first + g->count; c++) {
    const float value = c == CTS_ALPHA
        ? 1
        : job->matrix[c][c] * job->neutral + job->matrix[c][3];
    b->moves[b->n_moves++] = (CtsMove){
      .to = cts_samples_in_frame (b->out, c, CTS_BUFFER_OUT),
      .constant = cts_pixel_round (value, job->scales[c]) - CTS_CODE_BIAS,
    };
  }
}

/* Returns whether whole bytes of the input will do: the same bits, at the top
 * of the output's, and for 8 bits that become 16 perhaps again below. */
static bool
route_bytes (CtsBuilder *b, const CtsGroup *g)
{
  const int bits = cts_group_depth (b->in, g),
            spare = cts_group_depth (b->out, g) - bits;
  const bool repeats = spare == 8 && bits == 8 &&
      cts_fixed_job_multiplies (b->job, g->first, 257);
  const bool shares_bytes = cts_format_get_lanes (b->out).bytes == 4;
  int n = b->n_moves;

  if (shares_bytes || spare < 0 ||
      !(repeats || cts_fixed_job_shifts (b->job, g->first)))
    return false;
  for (int c = g->first; c < g->first + g->count; c++)
    for (int copy = 0; copy <= repeats; copy++) {
      b->moves[n] = (CtsMove){
        .from = cts_samples_in_frame (b->in, c, CTS_BUFFER_IN),
        .to =
            cts_samples_part (cts_samples_in_frame (b->out, c, CTS_BUFFER_OUT),
                copy ? 0 : spare, bits),
      };
      if (!cts_move_is_aligned (&b->moves[n++]))
        return false;
    }
  b->n_moves = n;
  return true;
}

/* For chroma of 8 bits that stays so. Returns whether quick filters will do. */
static bool
route_quickly (CtsBuilder *b, CtsGroup g)
{
  const int n_ops = b->n_ops;

  g.form = CTS_TAPS_BYTES;
  cts_group_unpack (b, &g, 0, 0);
  g.bounds = (CtsBounds){ -CTS_WORD_CENTRE, CTS_WORD_CENTRE, 0 };
  cts_group_filter (b, &g);
  if (ldexp (g.bounds.error, -CTS_WORD_SHIFT) > MOST_QUICK_ERROR) {
    b->n_ops = n_ops;
    return false;
  }
  cts_group_round_to_bytes (&g);
  cts_group_pack (b, &g);
  return true;
}

/* For components that are made from themselves alone. */
static void
route_apart (CtsBuilder *b, CtsGroup *g)
{
  const bool filters = g->count == 2 && (b->changes[0] || b->changes[1]);
  const int bits = cts_group_depth (b->in, g),
            spare = cts_group_depth (b->out, g) - bits;

  if (!b->out->components[g->first].bits)
    return;
  if (!b->in->components[g->first].bits) {
    route_constants (b, g);
    return;
  }
  if (!filters && route_bytes (b, g))
    return;

  const bool shifts = cts_fixed_job_shifts (b->job, g->first) &&
      (spare >= 0 || bits + spare <= CTS_MOST_ROUNDED_BITS);
  if (filters && shifts && bits == 8 && spare == 0 && route_quickly (b, *g))
    return;

  const bool is_fine = filters || (shifts && spare < 0);
  if (is_fine)
    cts_group_unpack_fine (b, g);
  else
    cts_group_unpack (b, g, shifts ? spare : 0, 0);
  if (filters)
    cts_group_filter (b, g);
  if (filters && !shifts && b->job->clips && b->changes[0] < 0)
    cts_group_clip (b, g);
  if (!shifts)
    cts_group_rescale (b, g);
  else if (is_fine)
    cts_group_round_to_codes (b, g);
  cts_group_pack (b, g);
}

/* For a matrix that mixes components, which it does at the pixels. */
static void
route_mixed (CtsBuilder *b, CtsGroup *first, CtsGroup *chroma)
{
  const bool doubles = b->changes[0] < 0;
  const bool halves = b->changes[0] > 0;

  first->stage = doubles ? CTS_STAGE_OUT : CTS_STAGE_IN;
  if (doubles) {
    cts_group_unpack_fine (b, chroma);
    cts_group_filter (b, chroma);
    if (b->job->clips)
      cts_group_clip (b, chroma);
  } else {
    cts_group_unpack (b, chroma, 0, 0);
  }
  cts_group_unpack (b, first, 0, 0);

  cts_group_mix (b, first, chroma);
  cts_group_pack (b, first);
  if (halves) {
    cts_group_filter (b, chroma);
    cts_group_round_to_codes (b, chroma);
  }
  if (b->out->components[1].bits)
    cts_group_pack (b, chroma);
}

/* Long pixels take many loads to pull apart. Returns how many of their
 * components can stay together, since they lose bits alike. */
static int
count_alike (const CtsBuilder *b)
{
  const double gain = cts_component_max (b->out->components[0]) /
      cts_component_max (b->in->components[0]);
  int n = 0;

  if (!cts_format_get_packing (b->in) || b->in->sub_x > 1 ||
      b->out->components[0].bits != 8 || cts_layout_n_planes (b->job->out) > 1)
    return 0;
  while (n < 4 && b->out->components[n].bits &&
      cts_fixed_job_multiplies (b->job, n, gain))
    n++;
  return n < 3 ? 0 : n;
}

bool
cts_row_program_build (
    CtsRowProgram *self, const CtsFixedJob *job, int chunk_bytes)
{
  const CtsFormat *in = job->in->format, *out = job->out->format;
  CtsBuilder b = { self->ops, 0, 1, job, in, out, chunk_bytes, .ok = true };

  if (in->components[1].bits && (out->components[1].bits || job->mixes)) {
    b.changes[0] = out->sub_x - in->sub_x;
    b.changes[1] = out->sub_y - in->sub_y;
  }
  self->job = *job;
  self->n_fields = b.n_fields = b.changes[1] ? job->convert->n_fields : 1;
  self->filters_x = b.changes[0] != 0;
  self->ring_rows =
      b.changes[1] > 0 ? CTS_DOWN_TAPS : (b.changes[1] ? CTS_UP_TAPS : 0);
  /* Chroma that is deep on both sides deserves finer filters. And a matrix
   * between two subsampled formats needs chroma on both grids. */
  if (G_BYTE_ORDER != G_LITTLE_ENDIAN ||
      ((b.changes[0] || b.changes[1]) && in->components[0].bits > 8 &&
          out->components[0].bits > 8) ||
      (job->mixes && out->sub_x > 1 && b.changes[0] <= 0))
    return false;

  CtsGroup first = { 0, 1, CTS_STAGE_PIXELS, .line = CTS_LINE_FIRST },
           chroma = { 1, 2, CTS_STAGE_IN,
             .line = in->sub_x > 1 ? cts_builder_subsampled_line (&b)
                                   : CTS_LINE_EVEN },
           alpha = { CTS_ALPHA, 1, CTS_STAGE_PIXELS, .line = CTS_LINE_ALPHA };
  CtsGroup pixels = { 0, count_alike (&b), CTS_STAGE_PIXELS,
    .line = CTS_LINE_PIXELS };
  if (pixels.count) {
    route_apart (&b, &pixels);
  } else if (job->mixes) {
    route_mixed (&b, &first, &chroma);
  } else {
    route_apart (&b, &first);
    route_apart (&b, &chroma);
  }
  if (pixels.count <= CTS_ALPHA)
    route_apart (&b, &alpha);
  if (b.ok)
    cts_builder_finish (&b);
  self->n_ops = b.n_ops;
  return b.ok;
}
