/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The sensor of an input-projection. */
#pragma once

#include "plan/geometry/cameras/lens.h"

/* How many circles `input-circle` may give for @projection. */
int cts_sensor_count_circles (CtsInputProjection projection);

/* Sets all of @camera but its view and its turn. */
gboolean cts_sensor_init (CtsCamera *camera, const CtsSettings *settings,
    const CtsPicture *picture, GError **error);
