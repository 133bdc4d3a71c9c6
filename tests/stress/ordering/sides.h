/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A producer and a consumer that work on the GPU without waiting, one of them
 * slowly, and each recycle a pool of two buffers at once. Every frame carries
 * its number in every sample, and must arrive whole and in order. */
#pragma once

#include "gpu/gst-cuda.h"

#include <cuda_runtime_api.h>

#define JOB "NV12 256x144 full -> 128x72"
/* The consumer's copies that may be under way. */
#define RING 50

#define CUDA(call) g_assert_cmpint (call, ==, cudaSuccess)

typedef enum {
  STREAMS_PRIVATE, /* the memory names none, so each side waits for its own */
  STREAMS_APART,
  STREAMS_SHARED,
} Streams;

typedef struct {
  GstBufferPool *pool;
  GstMiniObject *named; /* the GstCudaStream of its memory, or NULL */
  cudaStream_t stream;
  gboolean slow;
  gboolean pool_grows; /* past its two buffers, while they are in use */
} Side;

/* All of these need the context pushed. */

void side_open (Side *side, GstCudaContext *context, const GstVideoInfo *info,
    Streams streams, GstMiniObject *shared);
void side_close (Side *side);

/* Holds up the stream, and not the caller. */
void side_dawdle (const Side *side, int number);

/* Unless it @may_wait, the pool must have a buffer free. */
GstBuffer *side_produce (const Side *side, int number, gboolean may_wait);

/* Copies the frame to @to, in the default layout. */
void side_consume (const Side *side, int number, GstBuffer *buffer,
    const GstVideoInfo *info, guint8 *to);

/* Checks RING such copies, of frame @first and those after it. */
void check_ring (const guint8 *ring, const GstVideoInfo *info, int first);
