/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "device/memory/upload.h"

#include <string.h>

#include "plan/portable.h"

/* Below this, waking threads costs more than they save. */
#define MIN_SHARED_BYTES (2 << 20)
/* The bus takes one part while the threads copy the next. */
#define PART_BYTES (4 << 20)
#define TASK_BYTES (256 << 10)
/* More than this only compete for the memory. */
#define MAX_THREADS 6

typedef struct {
  const guint8 *from;
  guint8 *to; /* with no padding */
  gsize stride_bytes, row_bytes;
  int rows, task_rows;
} Part;

static void
copy_rows (gpointer data, int task, int worker)
{
  const Part *part = data;
  const int end = MIN ((task + 1) * part->task_rows, part->rows);
  for (int row = task * part->task_rows; row < end; row++)
    memcpy (part->to + row * part->row_bytes,
        part->from + row * part->stride_bytes, part->row_bytes);
}

static gboolean
is_pageable (const CtsFrame *frame)
{
  struct cudaPointerAttributes attributes;
  return !frame->on_device &&
      CTS_CUDA (NULL, cudaPointerGetAttributes, &attributes, frame->data[0]) &&
      attributes.type == cudaMemoryTypeUnregistered;
}

/* The system limits locked pages. A size that was refused is not asked for
 * again, and the driver does the copy. */
static gboolean
reserve (CtsUploader *self, gsize bytes)
{
  if (bytes != self->bytes) {
    cts_pinned_free (self->pinned);
    self->pinned = cts_pinned_alloc (bytes, NULL);
    self->bytes = bytes;
  }
  return self->pinned != NULL;
}

gboolean
cts_uploader_copy (CtsUploader *self, const CtsFrame *dst, const CtsFrame *src,
    const CtsLayout *layout, guint n_threads, cudaStream_t stream,
    GError **error)
{
  gsize bytes = 0;
  for (int p = 0; p < CTS_MAX_PLANES; p++)
    bytes +=
        (gsize) cts_layout_row_bytes (layout, p) * cts_layout_rows (layout, p);
  if (!self->pool || self->n_threads != n_threads) {
    g_clear_pointer (&self->pool, cts_thread_pool_release);
    self->pool = cts_thread_pool_acquire (n_threads);
    self->n_threads = n_threads;
  }
  const int workers = MIN (cts_thread_pool_size (self->pool), MAX_THREADS);
  if (bytes < MIN_SHARED_BYTES || workers < 2 || !is_pageable (src) ||
      !reserve (self, bytes))
    return cts_frame_copy (dst, src, layout, stream, error);

  Part part = { .to = self->pinned };
  for (int p = 0; p < cts_layout_n_planes (layout); p++) {
    const int rows = cts_layout_rows (layout, p);
    const int row_bytes = cts_layout_row_bytes (layout, p);
    part.stride_bytes = src->stride_bytes[p];
    part.row_bytes = row_bytes;
    part.task_rows = cts_div_up (TASK_BYTES, row_bytes);
    const int part_rows =
        cts_div_up (rows, MAX (rows / (PART_BYTES / row_bytes), 1));

    for (int top = 0; top < rows; top += part.rows) {
      part.from = src->data[p] + top * part.stride_bytes;
      part.rows = MIN (part_rows, rows - top);
      if (!cts_thread_pool_run (self->pool,
              cts_div_up (part.rows, part.task_rows), workers, copy_rows, &part,
              error) ||
          !CTS_CUDA (error, cudaMemcpy2DAsync,
              dst->data[p] + top * dst->stride_bytes[p], dst->stride_bytes[p],
              part.to, row_bytes, row_bytes, part.rows, cudaMemcpyHostToDevice,
              stream))
        return FALSE;
      part.to += part.rows * part.row_bytes;
    }
  }
  return TRUE;
}

void
cts_uploader_clear (CtsUploader *self)
{
  g_clear_pointer (&self->pool, cts_thread_pool_release);
  cts_pinned_free (self->pinned);
  *self = (CtsUploader){ 0 };
}
