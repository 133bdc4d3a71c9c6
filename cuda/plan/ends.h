/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The steps that go before and after all others: deinterlacing, and those for
 * formats that the other steps cannot read or write. */
#pragma once

#include "plan/append.h"

typedef gboolean (*CtsAddSteps) (
    CtsPlan *plan, CtsStepRequest *job, GError **error);

gboolean cts_request_needs_ends (const CtsStepRequest *job);

/* Adds a step that takes the last one's NV16 to the output's words. */
void cts_plan_add_packing (CtsPlan *plan);

/* Adds them around what @add_middle adds, and says in the plan's choices if it
 * is the identity. */
gboolean cts_plan_add_with_ends (CtsPlan *plan, const CtsStepRequest *job,
    gboolean is_batch, CtsAddSteps add_middle, GError **error);
