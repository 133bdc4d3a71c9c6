/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Adding steps to a plan that is being made. */
#pragma once

#include "plan/plan.h"
#include "plan/request.h"

/* Returns a new scratch slot. */
int cts_plan_add_slot (CtsPlan *plan, const CtsLayout *layout);

/* The slot that the next step reads. */
int cts_plan_last_slot (const CtsPlan *plan);

/* Appends a step that reads the frame of the one before. Unless it @is_last, it
 * writes a new scratch frame. */
CtsStep *cts_plan_add_step (CtsPlan *plan, const CtsStepRequest *request,
    gboolean is_last, GError **error);

/* Makes @request one in which pixels stay where they are. It sees the picture
 * from @lo to @hi, widened to whole pixels. */
void cts_request_hold_still (CtsStepRequest *request, const double lo[2],
    const double hi[2], CtsAddress address);

gboolean cts_request_needs_recoloring (const CtsStepRequest *request);
