/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The first step of the geometry: the view that a lens, a map or a projection
 * makes of the picture. Turning and placement then treat it as the picture. */
#pragma once

#include "plan/geometry/cameras/lens.h"
#include "plan/geometry/remap-table.h"

G_BEGIN_DECLS

/* The view's shape before turning. FALSE for settings that exclude each other.
 */
gboolean cts_projection_get_shape (const CtsSettings *settings,
    const CtsLayout *in, const CtsPicture *picture, CtsShape *shape,
    GError **error);

/* For a view of @shape, sets up @camera, and gives the map to its positions
 * from the view's unit square. With no camera those are the input's pixels. */
gboolean cts_projection_init (CtsCamera *camera, CtsMatrix *from_square,
    const CtsSettings *settings, const CtsPicture *picture,
    const CtsShape *shape, GError **error);

G_END_DECLS
