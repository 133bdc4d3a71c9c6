/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Jobs whose input is interlaced and whose output is not. */
#pragma once

#include "reference.h"

/* One field of a stream of interleaved frames. */
typedef struct {
  const RefImage *before, *own, *after; /* NULL past an end of the stream */
  int parity; /* 0 for the top field */
  gboolean is_second; /* of its frame, in time */
} RefField;

/* The output that @job makes for @field. */
RefImage *ref_deinterlace (const RefJob *job, RefField field);
