/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The GPU's kernels, and the choice among them. */
#pragma once

#include "device/kernel.h"

/* NULL past the last. */
const char *cts_kernel_table_nth (guint index);

/* Prepares the kernel for @step, and returns its name. @preferred is as for
 * cts_backend_prefer_kernel(). */
const char *cts_kernel_table_choose (const CtsStep *step,
    const CtsCapabilities *gpu, const char *preferred, CtsPrepared *prepared);

cudaError_t cts_kernel_launch (const CtsLaunch *launch);
