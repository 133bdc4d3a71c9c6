/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The tables that a step refers to, on the GPU: LUTs and a map. */
#pragma once

#include "device/kernel.h"
#include "device/memory/buffers.h"

/* A zeroed structure is empty. */
typedef struct {
  /* What the copies were made from. The references keep the addresses unique.
   */

  CtsLut *lut;
  CtsRemapTable *map;

  CtsDeviceBuffer lut_memory[CTS_N_LUTS], map_memory;
  cudaArray_t cube;
  CtsColorTables tables;
  guint64 textures_created;
} CtsLookupTables;

/* Copies what @step needs, which may be nothing, unless it is there. Waits for
 * @stream before it destroys anything. */
gboolean cts_lookup_tables_prepare (CtsLookupTables *self, const CtsStep *step,
    cudaStream_t stream, GError **error);

/* The GPU must be done with them. */
void cts_lookup_tables_clear (CtsLookupTables *self);

gsize cts_lookup_tables_count_bytes (const CtsLookupTables *self);
