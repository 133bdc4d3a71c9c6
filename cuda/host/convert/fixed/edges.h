/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a row program does at the ends of a row, as calls of their own. */
#pragma once

#include "host/convert/fixed/loops.h"

/* The taps along x reach this many pairs of lanes to either side. */
#define CTS_REACH (CTS_UP_TAPS / 2)

/* Repeats the first and last chroma beyond the lines that @filter reads, which
 * are the call's first and, if it halves, second. Its count is of pixels. */
CtsRowLoop cts_edges_find_clamp (const CtsLineFilter *filter);

/* After a shuffle, with its arguments: clears what belongs to no pixel. */
CtsAhead cts_edges_trim (const CtsRowArgs *args, gssize row, CtsAhead ahead);
