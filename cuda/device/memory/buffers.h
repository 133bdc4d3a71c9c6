/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Device memory that the back end owns. Zeroed structures are empty. Nothing
 * here may be freed or regrown while the GPU still uses it. */
#pragma once

#include "device/check.h"

/* Gives an empty @frame pitched planes, and leaves any other as it is. */
gboolean cts_frame_alloc (
    CtsFrame *frame, const CtsLayout *layout, GError **error);
void cts_frame_free (CtsFrame *frame);
/* Of a frame that is empty, or was allocated for @layout. */
gsize cts_frame_count_bytes (const CtsFrame *frame, const CtsLayout *layout);

/* Queues a copy of the samples. At least one frame is on the device. */
gboolean cts_frame_copy (const CtsFrame *dst, const CtsFrame *src,
    const CtsLayout *layout, cudaStream_t stream, GError **error);

typedef struct {
  guint8 *data;
  gsize bytes;
} CtsDeviceBuffer;

/* Replaces the memory; the contents are lost. */
gboolean cts_device_buffer_resize (
    CtsDeviceBuffer *self, gsize bytes, GError **error);
void cts_device_buffer_clear (CtsDeviceBuffer *self);
