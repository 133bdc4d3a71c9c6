/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Points and rectangles through a map with a camera. Such a map is known only
 * from the output back, so the way forward is searched for. */
#pragma once

#include "plan/step.h"

gboolean cts_camera_map_point (
    const CtsStep *step, const double in[2], double out[2]);
gboolean cts_camera_unmap_point (
    const CtsStep *step, const double out[2], double in[2]);
gboolean cts_camera_map_rect (
    const CtsStep *step, const CtsRect *in, double lo[2], double hi[2]);
