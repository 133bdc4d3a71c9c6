/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns a buffer into checked plane pointers. */
#pragma once

#include "gpu/gpu.h"
#include "caps/video-info.h"

typedef struct {
  CtsFrame frame;
  CtsGpuAccess access;
  GstBuffer *buffer; /* not owned */
  GstMapInfo maps[CTS_MAX_PLANES];
  int n_maps;
} CtsMappedFrame;

/* Maps @buffer with @flags, GST_MAP_READ for the input or GST_MAP_WRITE for the
 * output: in place if it is CUDA memory on @gpu's context, and otherwise on
 * the host. Fails, with nothing left mapped, unless every row of @video lies
 * inside the buffer. */
gboolean cts_mapped_frame_map (CtsMappedFrame *self, GstBuffer *buffer,
    const CtsVideo *video, CtsGpu *gpu, GstMapFlags flags, GError **error);

/* GStreamer rounds the chroma of interlaced 4:2:0 up to an even number of rows,
 * and reads the added one for the bottom field's last line. Where a finished
 * frame on the host has such a row, this repeats that field's last in it. */
void cts_mapped_frame_pad_fields (
    const CtsMappedFrame *self, const CtsVideo *video);

void cts_mapped_frame_unmap (CtsMappedFrame *self);

/* Makes the checks that mapping an input makes, and maps nothing. */
gboolean cts_frame_check (
    GstBuffer *buffer, const CtsVideo *video, CtsGpu *gpu, GError **error);
