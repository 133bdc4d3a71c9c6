/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The kernel for steps that change only the format. It runs a row program down
 * each tile, so a sample passes through memory once on each side. */
#pragma once

#include "host/kernel.h"
#include "plan/plan.h"

/* Whether one kernel can run the @n steps of @plan from @first. If so it is
 * returned in @kernel, which is NULL when memory runs out. */
bool cts_cpu_kernel_try_fixed (const CtsDsp *dsp, const CtsPlan *plan,
    const CtsStep *first, int n, CtsCpuKernel **kernel);
