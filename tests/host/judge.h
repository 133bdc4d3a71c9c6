/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Jobs on the CPU against the reference, with every instruction set. */
#pragma once

#include "resampler/frame.h"
#include "support/pattern.h"

Frame *source_new (const RefImage *image, Packing packing);

Frame *run_job (const RefJob *job, CtsPlan *plan, CtsCpuLevel level,
    guint n_threads, const Frame *src);

/* Neither the threads nor the input's padding may change a byte. */
void check_job (const char *text, Pattern pattern);
