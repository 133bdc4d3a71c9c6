/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Answers to allocation queries. */
#pragma once

#include <gst/base/gstbasetransform.h>

#include "gpu/gpu.h"

/* Offers upstream a pool: CUDA memory for CUDA caps, and otherwise system
 * memory, pinned if @gpu is open. */
gboolean cts_allocation_propose (CtsGpu *gpu, GstQuery *query, GError **error);

/* Tells upstream that the video meta and the crop meta are understood. */
void cts_allocation_offer_metas (GstQuery *query);

gboolean cts_allocation_takes_video_meta (GstQuery *query);

/* Leaves the output's pool, configured, first in downstream's answer. @is_own
 * says that the element made it, so that nothing else takes buffers from it. */
gboolean cts_allocation_decide (CtsGpu *gpu, GstBaseTransform *base,
    GstQuery *query, gboolean *is_own, GError **error);

/* Says that a pool has no memory for its frames. */
void cts_allocation_set_error (GError **error, gsize size, gboolean cuda);
