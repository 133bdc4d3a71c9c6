/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "sides.h"

#include "rig/rig.h"
#include "support/program.h"

void
side_open (Side *side, GstCudaContext *context, const GstVideoInfo *info,
    Streams streams, GstMiniObject *shared)
{
  g_autoptr (GstCaps) caps = cuda_caps (info);

  side->pool = gst_cuda_buffer_pool_new (context);
  GstStructure *config = gst_buffer_pool_get_config (side->pool);
  gst_buffer_pool_config_set_params (
      config, caps, info->size, 2, side->pool_grows ? 0 : 2);
  if (streams == STREAMS_PRIVATE)
    CUDA (cudaStreamCreateWithFlags (&side->stream, cudaStreamNonBlocking));
#if HAVE_STREAMS
  if (streams != STREAMS_PRIVATE) {
    side->named = streams == STREAMS_SHARED && shared
        ? gst_mini_object_ref (shared)
        : GST_MINI_OBJECT (gst_cuda_stream_new (context));
    side->stream = gst_cuda_stream_get_handle (GST_CUDA_STREAM (side->named));
    gst_buffer_pool_config_set_cuda_stream (
        config, GST_CUDA_STREAM (side->named));
  }
#endif
  g_assert_true (gst_buffer_pool_set_config (side->pool, config));
}

void
side_close (Side *side)
{
  CUDA (cudaStreamSynchronize (side->stream));
  gst_buffer_pool_set_active (side->pool, FALSE);
  gst_object_unref (side->pool);
  if (!side->named)
    CUDA (cudaStreamDestroy (side->stream));
  gst_clear_mini_object (&side->named);
}

static void
stall (void *unused)
{
  g_usleep (200);
}

void
side_dawdle (const Side *side, int number)
{
  if (side->slow && number % 7 == 0)
    CUDA (cudaLaunchHostFunc (side->stream, stall, NULL));
}

static int
code_of (int number, int plane)
{
  return plane ? 100 + number / 256 : number % 256;
}

GstBuffer *
side_produce (const Side *side, int number, gboolean may_wait)
{
  GstBufferPoolAcquireParams now = {
    .flags = GST_BUFFER_POOL_ACQUIRE_FLAG_DONTWAIT
  };
  GstBuffer *buffer = NULL;
  GstMapInfo map;

  if (gst_buffer_pool_acquire_buffer (
          side->pool, &buffer, may_wait ? NULL : &now) != GST_FLOW_OK ||
      !gst_buffer_map (buffer, &map, GST_MAP_WRITE | GST_MAP_CUDA)) {
    fail_test ("the producer has no buffer for frame %d", number);
    return NULL;
  }
  const gsize luma_bytes = gst_buffer_get_video_meta (buffer)->offset[1];
  CUDA (cudaMemsetAsync (
      map.data, code_of (number, 0), luma_bytes, side->stream));
  side_dawdle (side, number);
  CUDA (cudaMemsetAsync (map.data + luma_bytes, code_of (number, 1),
      map.size - luma_bytes, side->stream));
  if (!side->named)
    CUDA (cudaStreamSynchronize (side->stream));
  gst_buffer_unmap (buffer, &map);
  return buffer;
}

void
side_consume (const Side *side, int number, GstBuffer *buffer,
    const GstVideoInfo *info, guint8 *to)
{
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
  GstMapInfo map;

  g_assert_true (!side->pool || buffer->pool == side->pool);
  if (!gst_buffer_map (buffer, &map, GST_MAP_READ | GST_MAP_CUDA)) {
    fail_test ("frame %d cannot be mapped", number);
    return;
  }
#if HAVE_STREAMS
  if (!side->named)
    gst_cuda_memory_sync (GST_CUDA_MEMORY_CAST (map.memory));
#endif
  for (int p = 0; p < 2; p++) {
    CUDA (cudaMemcpy2DAsync (to + info->offset[p], info->stride[p],
        map.data + meta->offset[p], meta->stride[p], info->width,
        info->height >> p, cudaMemcpyDeviceToHost, side->stream));
    if (p == 0)
      side_dawdle (side, number);
  }
  if (!side->named)
    CUDA (cudaStreamSynchronize (side->stream));
  gst_buffer_unmap (buffer, &map);
}

void
check_ring (const guint8 *ring, const GstVideoInfo *info, int first)
{
  for (int n = 0; n < RING; n++)
    for (gsize i = 0; i < info->size; i++) {
      const int want = code_of (first + n, i >= info->offset[1]);

      if (ring[n * info->size + i] != want) {
        fail_test ("byte %zu of frame %d is %d, not %d", i, first + n,
            ring[n * info->size + i], want);
        return;
      }
    }
}
