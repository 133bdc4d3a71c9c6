/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Uploads from pageable memory. The driver would copy it into pinned memory on
 * one thread, which takes several times as long as the bus does. */
#pragma once

#include "device/memory/buffers.h"
#include "thread-pool.h"

/* A zeroed structure is empty. */
typedef struct {
  CtsThreadPool *pool;
  guint n_threads; /* that @pool was acquired for */
  guint8 *pinned;
  gsize bytes;
} CtsUploader;

/* As cts_frame_copy(), with up to @n_threads helping (0: the shared pool). Wait
 * for @stream before the next call. */
gboolean cts_uploader_copy (CtsUploader *self, const CtsFrame *dst,
    const CtsFrame *src, const CtsLayout *layout, guint n_threads,
    cudaStream_t stream, GError **error);

/* The GPU must be done with it. */
void cts_uploader_clear (CtsUploader *self);
