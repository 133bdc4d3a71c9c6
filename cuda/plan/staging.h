/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A step reads each sample several times. If those reads are slow, it reads a
 * staged copy: the same samples, in words that suit it. @plain is the job as
 * one step. */
#pragma once

#include "plan/request.h"
#include "plan/step.h"

gboolean cts_staging_pays (const CtsStep *plain);

/* Gives @rest the copy as its input, and returns the request that makes it. */
CtsStepRequest cts_staging_split (CtsStepRequest *rest, const CtsStep *plain);
