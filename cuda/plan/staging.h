/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A warp reads each sample many times. If those reads are slow, it reads a
 * staged copy: the same samples, in words that can be gathered. @plain is the
 * job as one step. */
#pragma once

#include "plan/request.h"
#include "plan/step.h"

gboolean cts_staging_pays (const CtsStep *plain);

/* Gives @rest the copy as its input, and returns the request that makes it. */
CtsStepRequest cts_staging_split (CtsStepRequest *rest, const CtsStep *plain);
