/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What is asked of one step. */
#pragma once

#include "plan/geometry/placement.h"

typedef struct {
  CtsSettings settings; /* but not their placement or dither */
  CtsGeometry geometry;
  CtsLayout in, out;
  /* The plan's own input and output. The border is whole in the latter's codes.
   */
  CtsLayout source, shown;
  gboolean dither;
  gboolean isolates; /* a later step mixes the border in */
  gboolean is_batch; /* see CtsStep */
  /* The colour operations. Unless it is a batch, a step that has any must not
   * move pixels. */
  gboolean to_linear, from_linear;
  gboolean recolors; /* by the table, or else to the output's colour space */
} CtsStepRequest;

static inline gboolean
cts_request_keeps_alpha (const CtsStepRequest *request)
{
  return request->source.format->components[3].bits &&
      request->shown.format->components[3].bits;
}
