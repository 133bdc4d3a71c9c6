/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The memory and the textures that hold a warp's pyramids. */
#pragma once

#include "device/kernel.h"

/* A zeroed structure is empty. */
typedef struct {
  CtsAtlas each[CTS_N_SOURCES];
  guint64 textures_created;
} CtsAtlases;

/* Gives each source room for its shape in @shapes. If it has to make any anew,
 * it waits for @stream, the only one that may use them. */
gboolean cts_atlases_reserve (CtsAtlases *self, const CtsAtlasShape *shapes,
    cudaStream_t stream, GError **error);

/* Adds their bytes and textures to @stats. */
void cts_atlases_count (const CtsAtlases *self, CtsStats *stats);

/* The GPU must be done with them. */
void cts_atlases_clear (CtsAtlases *self);
