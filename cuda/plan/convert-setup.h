/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the separable steps that only convert, and their weights. */
#pragma once

#include "plan/step.h"

/* Whether every pixel of @step is the input's at the same place. */
gboolean cts_step_is_still (const CtsStep *step);

/* For a separable step that is still or has colour operations. FALSE if its
 * chroma must move to other sites, which takes a filter. */
gboolean cts_convert_init (CtsStep *step, const CtsSettings *settings);
