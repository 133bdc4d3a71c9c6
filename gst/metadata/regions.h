/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A frame's regions, from the properties or from its buffer's metas. */
#pragma once

#include "properties/table.h"

/* A zeroed structure is empty. */
typedef struct {
  GArray *boxes; /* of CtsRegion */
  GArray *ids; /* of int */
} CtsRegions;

void cts_regions_clear (CtsRegions *self);

/* Fails if the properties' own regions cannot be used on any frame. */
gboolean cts_regions_check (const CtsProperties *properties, GError **error);

/* Replaces @self. The properties count from @window, the frame after its crop
 * meta. Fails past CTS_MAX_ITEMS. */
gboolean cts_regions_collect (CtsRegions *self, const CtsProperties *properties,
    CtsRect window, GstBuffer *buffer, GError **error);
