/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A step reads each sample several times. If those reads are slow, it reads a
 * staged copy: the same pixels, in a form that suits it. */
#pragma once

#include "plan/request.h"
#include "plan/step.h"

typedef enum {
  CTS_STAGING_NONE,
  CTS_STAGING_WORDS, /* the same codes, in words that are quicker to read */
  /* The output's components, so that each is filtered once: the colour matrix
   * comes first. */
  CTS_STAGING_PLANES,
} CtsStaging;

/* @plain is the @job as one step. */
CtsStaging cts_staging_choose (const CtsStepRequest *job, const CtsStep *plain);

/* Gives @rest the copy as its input, and returns the request that makes it. */
CtsStepRequest cts_staging_split (
    CtsStepRequest *rest, const CtsStep *plain, CtsStaging staging);
