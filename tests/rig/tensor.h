/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A rig whose output is a tensor. It is read here from the caps' own words. */
#pragma once

#include "rig.h"
#include "support/pattern.h"

typedef struct {
  const char *type;
  gboolean interleaved;
  int n_items;
} TensorSpec;

/* Nothing follows the element, so that a tensor in CUDA memory stays there. */
Rig *tensor_rig_new (const Route *route);

/* @fields follow the media type, as in "types=uint8,dimensions=8:8:3:1". */
GstCaps *tensor_caps (const Route *route, const char *fields);

/* The output of @text, RGBP or GRAY8, gives each item's size and channels. */
void tensor_rig_set_job (Rig *rig, const char *text, TensorSpec spec);

/* Whether @buffer holds what the job makes of each of @regions, and then zeros.
 * With no @regions, the one item is the whole picture. */
gboolean tensor_check (Rig *rig, TensorSpec spec, const RefImage *input,
    const CtsRegion *regions, int count, GstBuffer *buffer);

/* The structure of CudaTexScaleMeta, or NULL. */
const GstStructure *item_meta_of (GstBuffer *buffer);

void add_region_meta (GstBuffer *buffer, int id, CtsRect box);
void set_regions (GstElement *scaler, const CtsRegion *regions, int count);
