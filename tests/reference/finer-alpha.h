/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Jobs in which subsampled chroma meets alpha, and goes by way of 4:4:4. */
#pragma once

#include "reference.h"

gboolean ref_has_finer_alpha (const GstVideoInfo *info);
gboolean ref_needs_regridding (const RefJob *job);
RefImage *ref_resample_regridded (const RefJob *job, const RefImage *input);
