/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Lays one step out as passes, and settles its `auto` values. */
#pragma once

#include "plan/request.h"
#include "plan/step.h"

/* Fills in all of @step but its slots. */
gboolean cts_step_build (
    CtsStep *step, const CtsStepRequest *request, GError **error);

/* Whether the output would equal the input. */
gboolean cts_step_is_identity (const CtsStep *step);
