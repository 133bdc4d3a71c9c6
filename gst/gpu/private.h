/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What context.c and memory.c share. */
#pragma once

#include "gpu/gpu.h"
#include "gpu/gst-cuda.h"
#include "gpu/held-inputs.h"

struct CtsGpu {
  GstElement *element;
  int device_id;

  /* Guards the next three against other threads. The streaming and state
   * threads, which take turns to write @context, read it freely. */
  GMutex lock;
  GstCudaContext *context;
  GThread *searcher; /* the thread inside cts_gpu_open() */
  GstCudaContext *found; /* what its search has been offered */

  gboolean was_given; /* @context had been set on the element beforehand */
  GstMiniObject *pool_stream, *backend_stream; /* GstCudaStream, or NULL */
  gboolean made_stream; /* no neighbour has named @pool_stream */
  CtsHeldInputs *held;
};
