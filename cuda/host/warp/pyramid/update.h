/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Deals out the making of a pyramid's bases and levels, parents first. */
#pragma once

#include "host/warp/pyramid/loops.h"

/* Makes all that has been laid out, from @src. */
gboolean cts_levels_update (CtsLevels *self, const CtsDsp *dsp,
    const CtsFrame *src, CtsCpuTasks *tasks, GError **error);
