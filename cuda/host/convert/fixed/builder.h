/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Adds operations to a row program, and keeps track of what its lines hold. */
#pragma once

#include "host/convert/fixed/job.h"
#include "host/convert/fixed/op.h"

/* Fine lines are rounded to no more bits. With fewer after the point, dither
 * would lack levels, and the rounding of products would leave a bias. */
#define CTS_MOST_ROUNDED_BITS 10

/* Components that share lines, and what those hold so far. */
typedef struct {
  int first, count;
  CtsStage stage;
  CtsBuffer line;
  int shift, zero; /* a lane is a code shifted up, plus this */
  CtsTapsForm form; /* of the filter that can read them */
  bool is_recoded; /* the codes are the output's */
  CtsBounds bounds;
  CtsLineFilter *filters[2]; /* that wrote the lines last */
} CtsGroup;

typedef struct {
  CtsRowOp *ops;
  int n_ops, n_fields;
  const CtsFixedJob *job;
  const CtsFormat *in, *out;
  int chunk_bytes;
  int changes[2]; /* of the pixels for each chroma sample, along x and y */
  CtsMove moves[8]; /* to the output */
  int n_moves;
  bool ok; /* so far all can be done, within the tolerance */
} CtsBuilder;

/* Grey has the depth of its luma for chroma too. */
CTS_INLINE int
cts_group_depth (const CtsFormat *format, const CtsGroup *g)
{
  return format->components[g->first == CTS_ALPHA ? CTS_ALPHA : 0].bits;
}

/* The line for subsampled chroma that has yet to be filtered along y. */
CTS_INLINE CtsBuffer
cts_builder_subsampled_line (const CtsBuilder *b)
{
  return b->changes[1] ? CTS_LINE_RING : CTS_LINE_HALF;
}

/* Has the lines hold @g's codes of the input, shifted up or down, plus @zero.
 */
void cts_group_unpack (CtsBuilder *b, CtsGroup *g, int shift, int zero);
void cts_group_unpack_fine (CtsBuilder *b, CtsGroup *g);
/* Halves or doubles chroma, in the order that gives the filter along y the
 * shorter rows. */
void cts_group_filter (CtsBuilder *b, CtsGroup *g);
/* To the output's codes. Ties that a filter makes go to the even code, which
 * leaves no bias; but those of flat input must all go one way. */
void cts_group_round_to_codes (CtsBuilder *b, CtsGroup *g);
/* After quick filters. */
void cts_group_round_to_bytes (CtsGroup *g);
/* As a frame of 16 bits between two steps would. */
void cts_group_clip (CtsBuilder *b, CtsGroup *g);
/* A range or a depth that no shift gives. */
void cts_group_rescale (CtsBuilder *b, CtsGroup *g);
/* To the output's codes, but chroma that is yet to be halved stays fine. */
void cts_group_mix (CtsBuilder *b, const CtsGroup *first, CtsGroup *chroma);
/* Hands the codes in @g's lines to the output. */
void cts_group_pack (CtsBuilder *b, const CtsGroup *g);
/* Adds the shuffles that make the output from @moves. */
void cts_builder_finish (CtsBuilder *b);
