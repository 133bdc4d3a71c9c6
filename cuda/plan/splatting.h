/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* When a warp that reduces is quicker to splat than to filter. */
#pragma once

#include "plan/step.h"

/* In input samples for each output. Filtering is faster at bytes that are
 * halved or less, unless alpha weighs a kernel wider than `linear`. */
static inline float
cts_splatting_repaying_area (const CtsStep *warp)
{
  return warp->color.has_alpha && warp->warp.radius > 1 ? 3 : 4.5f;
}

/* Whether filtering is so slow that any reduction repays splatting. */
static inline bool
cts_splatting_always_repays (const CtsStep *warp)
{
  return warp->warp.radius > 2 || warp->in.format->components[0].bits > 8;
}
