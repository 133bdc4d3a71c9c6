/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A change of format, as a short list of operations on rows. Samples that keep
 * their codes go straight from the input to the output. The others are unpacked
 * into lines of 16-bit lanes, filtered and recoded there, and packed. */
#pragma once

#include "host/convert/fixed/job.h"
#include "host/convert/fixed/op.h"

typedef struct {
  CtsFixedJob job;
  int ring_rows; /* 0 unless chroma is filtered along y */
  int n_fields; /* 1 unless that filter keeps them apart */
  bool filters_x;
  int n_ops;
  CtsRowOp ops[CTS_MAX_ROW_OPS];
} CtsRowProgram;

/* Fails unless every result is sure to be within the tolerance. */
bool cts_row_program_build (
    CtsRowProgram *self, const CtsFixedJob *job, int chunk_bytes);
