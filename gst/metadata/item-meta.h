/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* CudaTexScaleMeta, which says where each item of a buffer came from. Its
 * structure is for applications. A second, private meta holds the batch itself,
 * since a structure cannot describe a lens. */
#pragma once

#include <gst/gst.h>

#include "cts.h"

void cts_item_meta_register (void);

/* Whether @meta is one of the two, from any instance of the element. */
gboolean cts_item_meta_is (const GstMeta *meta);

typedef struct {
  guint64 maker; /* differs between instances of the element */
  CtsBatch *batch;
  const CtsPlan *plan; /* the batch's */
  const int *ids; /* of its regions; NULL if it has none */
  guint64 device_pointer; /* or 0 */
} CtsItemMeta;

/* If the metas @stay, they go back to the buffer's pool with it, and the next
 * call has only to change their numbers. */
void cts_item_meta_write (
    GstBuffer *buffer, const CtsItemMeta *items, gboolean stay);

/* Borrowed. NULL unless @maker made @buffer. */
const CtsBatch *cts_item_meta_get_batch (GstBuffer *buffer, guint64 maker);
