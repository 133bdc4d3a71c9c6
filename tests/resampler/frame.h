/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Frames for the resampler, on the host or the GPU, in a block whose
 * padding is watched. */
#pragma once

#include "reference/reference.h"

typedef enum {
  PACKING_PITCHED, /* one generous, aligned pitch; cudaMallocPitch on the GPU */
  PACKING_TIGHT, /* no byte between rows or planes */
  PACKING_SKEWED, /* bases and strides aligned to one texel and no more */
  PACKING_BYTES, /* odd bases and strides, whatever the texel */
} Packing;

typedef struct {
  Packing packing;
  gboolean on_device;
  gboolean
      is_output; /* inputs end with their last sample, for the sanitizers */
} FramePlace;

typedef struct {
  GstVideoInfo layout; /* offsets and strides in the block */
  guint8 *host; /* the block, or its copy */
  guint8 *device;
  guint8 dirt;
  CtsFrame planes;
} Frame;

CtsLayout resampler_layout (const GstVideoInfo *info);
CtsRemapTable *resampler_map_new (const RefPoints *points);
CtsPlan *resampler_plan_new (const RefJob *job, GError **error);

Frame *frame_new (const GstVideoInfo *info, FramePlace place, GError **error);
void frame_free (Frame *frame);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Frame, frame_free)

/* Fills the whole block with a byte that differs from the last one, then the
 * samples with @image's unless that is NULL. */
gboolean frame_fill (Frame *frame, const RefImage *image, GError **error);

/* Brings @host up to date. Fails if any padding has been written. */
gboolean frame_fetch (Frame *frame, GError **error);
