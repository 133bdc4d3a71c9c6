/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A warp that shrinks the whole picture reads a reduced copy, which bounds its
 * samples' taps. @plain is the job as one step. */
#pragma once

#include "plan/request.h"
#include "plan/step.h"

/* The least by which the map shrinks any direction anywhere, or 0 if that is
 * under @enough or not known. */
float cts_reduction_find_least (const CtsStep *step, float enough);

/* By how much the picture can be reduced, or 0. */
double cts_reduction_find_ratio (
    const CtsStepRequest *job, const CtsStep *plain);

/* Gives @rest an input that is @ratio times smaller, and returns the request
 * that makes it. */
CtsStepRequest cts_reduction_split (
    CtsStepRequest *rest, const CtsStep *plain, double ratio);
