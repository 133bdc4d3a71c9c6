/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a pad's caps say, in GStreamer's terms and in the resampler's. */
#pragma once

#include <gst/video/video.h>

#include "cts.h"

#define CTS_TENSOR_CAPS "other/tensors"

typedef struct {
  GstVideoInfo info;
  CtsLayout layout;
  gboolean cuda_caps; /* the caps have memory:CUDAMemory */
  /* Of each plane. Kept so that checking a buffer costs next to nothing. */
  int row_bytes[CTS_MAX_PLANES], rows[CTS_MAX_PLANES];
  /* Of a tensor, @info has only the sides, size and rate, and the rest is zero.
   */
  gboolean is_tensor;
  CtsTensor tensor;
} CtsVideo;

/* Fails if @caps describe no frames in one of the resampler's formats, and no
 * tensor that it can make.
 * Leaves the peak at 0, since its meaning depends on the pad: see hdr.h. */
gboolean cts_video_from_caps (
    CtsVideo *self, const GstCaps *caps, GError **error);

/* Values that the resampler does not know count as unknown. */
CtsColorSpace cts_color_space_from_colorimetry (
    const GstVideoColorimetry *color);

/* Describes a frame of another size, whose planes a video meta must locate: the
 * strides and offsets in @self's info stay those of the caps. */
void cts_video_set_frame_size (CtsVideo *self, int width, int height);

/* Which rows @buffer holds, and whether they are fields. */
CtsScan cts_video_get_scan (const CtsVideo *self, GstBuffer *buffer);
