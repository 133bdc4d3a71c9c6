/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads the metas that describe an input buffer, and takes the others through
 * the map. */
#pragma once

#include "caps/video-info.h"

/* The crop meta; all zero where there is none. */
CtsRect cts_metas_get_crop (GstBuffer *buffer);

/* Consumes @buffer, and returns one on the same memory with no crop meta. */
GstBuffer *cts_metas_remove_crop (GstBuffer *buffer);

/* The size of the frame that @crop_meta is cut from. Beside a crop meta, @caps
 * may give the cropped size, and only the video meta the frame's. */
void cts_metas_get_frame_size (GstBuffer *buffer, const CtsVideo *caps,
    const CtsRect *crop_meta, int size[2]);

/* Whether the video meta describes no larger a frame than @caps do and, with
 * @in_layout, puts the planes where @caps alone would. */
gboolean cts_metas_agree_with_caps (
    GstBuffer *buffer, const CtsVideo *caps, gboolean in_layout);

typedef struct {
  const CtsPlan *plan; /* not needed for a tensor */
  const CtsVideo *in, *out;
  GstBuffer *in_buffer, *out_buffer;
  gboolean recolored; /* the plan applies a LUT */
} CtsMetaRoute;

/* Returns TRUE if @meta holds for the output as it is, and should be copied.
 * Otherwise adds what it becomes, if anything, to the output buffer. */
gboolean cts_metas_carry (const CtsMetaRoute *route, GstMeta *meta);
