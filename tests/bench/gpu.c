/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* All that the benchmark itself asks of CUDA. */
#include "gpu.h"

#include <string.h>

#include "bench/floor/floor.h"
#include "gpu/gst-cuda.h"

static GstCudaContext *context;

void
bench_gpu_push (void)
{
  gst_cuda_context_push (context);
}

void
bench_gpu_pop (void)
{
  gst_cuda_context_pop (NULL);
}

gboolean
bench_gpu_check (cudaError_t status, const char *call, GError **error)
{
  if (status != cudaSuccess)
    g_set_error (error, BENCH_ERROR, BENCH_ERROR_FAILED, "%s: %s", call,
        cudaGetErrorString (status));
  return status == cudaSuccess;
}

static gboolean
open_gpu (BenchGpu *gpu, GError **error)
{
  struct cudaDeviceProp device;
  int driver = 0;
  gboolean ok;

  if (!gst_cuda_load_library ()) {
    g_set_error (
        error, BENCH_ERROR, BENCH_ERROR_UNAVAILABLE, "no NVIDIA driver");
    return FALSE;
  }
  /* GStreamer leaves this to its nvcodec plugin, which may not be loaded. */
  if (CuInit (0) != CUDA_SUCCESS || !(context = gst_cuda_context_new (0))) {
    g_set_error (error, BENCH_ERROR, BENCH_ERROR_UNAVAILABLE,
        "the NVIDIA driver found no usable GPU");
    return FALSE;
  }

  bench_gpu_push ();
  ok = CHECK (cudaGetDeviceProperties (&device, 0), error) &&
      CHECK (cudaDriverGetVersion (&driver), error);
  bench_gpu_pop ();
  if (!ok)
    return FALSE;

  gpu->l2_bytes = device.l2CacheSize;
  gpu->context = gst_context_new_cuda_context (context);
  gpu->description = g_strdup_printf ("%s (%d MiB L2), CUDA %d.%d, driver API "
                                      "%d.%d",
      device.name, device.l2CacheSize >> 20, CUDART_VERSION / 1000,
      CUDART_VERSION % 1000 / 10, driver / 1000, driver % 1000 / 10);
  return TRUE;
}

const BenchGpu *
bench_gpu_get (GError **error)
{
  static BenchGpu gpu;
  static GError *failure;

  if (!failure && (gpu.context || open_gpu (&gpu, &failure)))
    return &gpu;
  g_propagate_error (error, g_error_copy (failure));
  return NULL;
}

gboolean
bench_gpu_wait (GError **error)
{
  gboolean ok;

  bench_gpu_push ();
  ok = CHECK (cudaDeviceSynchronize (), error);
  bench_gpu_pop ();
  return ok;
}

GstBufferPool *
bench_gpu_new_pool (const BenchWork *work)
{
  GstBufferPool *pool = gst_cuda_buffer_pool_new (context);
  GstStructure *config = gst_buffer_pool_get_config (pool);

  gst_buffer_pool_config_set_params (
      config, work->in_caps, work->in.size, 0, 0);
#if HAVE_STREAMS
  if (work->job->source_names_stream) {
    GstCudaStream *stream = gst_cuda_stream_new (context);
    gst_buffer_pool_config_set_cuda_stream (config, stream);
    gst_cuda_stream_unref (stream);
  }
#endif
  gst_buffer_pool_set_config (pool, config);
  return pool;
}

static gboolean
map_on_device (
    GstBuffer *buffer, GstMapInfo *map, GstMapFlags access, GError **error)
{
  GstMemory *memory = gst_buffer_peek_memory (buffer, 0);

  if (gst_is_cuda_memory (memory) &&
      gst_memory_map (memory, map, access | GST_MAP_CUDA))
    return TRUE;
  g_set_error (error, BENCH_ERROR, BENCH_ERROR_FAILED,
      "the proposed pool does not give writable CUDA memory");
  return FALSE;
}

/* @data may be on the host or on the device. */
gboolean
bench_gpu_fill (
    GstBuffer *buffer, const guint8 *data, gsize bytes, GError **error)
{
  GstMapInfo map;
  gboolean ok;

  if (!map_on_device (buffer, &map, GST_MAP_WRITE, error))
    return FALSE;
  bench_gpu_push ();
  ok = CHECK (
      cudaMemcpy (map.data, data, MIN (bytes, map.size), cudaMemcpyDefault),
      error);
  for (gsize done = bytes; ok && done < map.size; done *= 2)
    ok = CHECK (cudaMemcpy (map.data + done, map.data,
                    MIN (done, map.size - done), cudaMemcpyDeviceToDevice),
        error);
  ok = ok && CHECK (cudaDeviceSynchronize (), error);
  bench_gpu_pop ();
  gst_memory_unmap (map.memory, &map);
  return ok;
}

gboolean
bench_gpu_copy (GstBuffer *to, GstBuffer *from, GError **error)
{
  GstMapInfo map;
  gboolean ok;

  if (!map_on_device (from, &map, GST_MAP_READ, error))
    return FALSE;
  ok = bench_gpu_fill (to, map.data, map.size, error);
  gst_memory_unmap (map.memory, &map);
  return ok;
}

/* The best of several rounds, of which the first raise the clocks. */
static gboolean
time_copies (char *block, gsize bytes, double *rate, GError **error)
{
  const int rounds = 8, copies = 4;

  *rate = 0;
  for (int round = 0; round < rounds; round++) {
    GstClockTime begin = gst_util_get_timestamp ();
    double us;

    for (int i = 0; i < copies; i++) {
      if (!CHECK (cudaMemcpyAsync (block + bytes, block, bytes,
                      cudaMemcpyDeviceToDevice, NULL),
              error))
        return FALSE;
    }
    if (!CHECK (cudaDeviceSynchronize (), error))
      return FALSE;
    us = (double) (gst_util_get_timestamp () - begin) / GST_USECOND;
    *rate = MAX (*rate, 2.0 * copies * (double) bytes / us);
  }
  return TRUE;
}

gboolean
bench_gpu_copy_rate (double *rate, GError **error)
{
  size_t spare = 0, total = 0, bytes;
  void *block = NULL;
  gboolean ok;

  bench_gpu_push ();
  ok = CHECK (cudaMemGetInfo (&spare, &total), error);
  bytes = MIN (spare >> 22, 1024) << 20;
  ok = ok && CHECK (cudaMalloc (&block, 2 * bytes), error) &&
      CHECK (cudaMemset (block, 0x5a, bytes), error) &&
      time_copies (block, bytes, rate, error);
  cudaFree (block);
  bench_gpu_pop ();
  return ok;
}

gboolean
bench_gpu_check_pinned (gconstpointer data, gboolean pinned, GError **error)
{
  struct cudaPointerAttributes attributes;
  gboolean ok;

  bench_gpu_push ();
  ok = CHECK (cudaPointerGetAttributes (&attributes, data), error);
  bench_gpu_pop ();
  if (ok && (attributes.type == cudaMemoryTypeHost) != pinned) {
    g_set_error (error, BENCH_ERROR, BENCH_ERROR_FAILED,
        "the input should be %s, and is not", pinned ? "pinned" : "pageable");
    return FALSE;
  }
  return ok;
}

/* The floor */

typedef struct {
  BenchRunner runner;
  const BenchWork *work;
  cudaStream_t stream;
  void *in, *out; /* rings of frames, on the device */
  void *host_in, *host_out; /* a ring and one frame; NULL for CUDA memory */
  gsize in_bytes, out_bytes;
  guint64 frame;
} GpuFloor;

static gboolean
move_frame (GpuFloor *self, GError **error)
{
  guint64 frame = self->frame++;
  gsize offset = frame % self->work->ring_frames * self->in_bytes;
  char *in = (char *) self->in + offset;
  char *out = (char *) self->out + frame % BENCH_OUTPUTS * self->out_bytes;
  cudaStream_t stream = self->stream;

  if (!self->host_in && !self->host_out)
    return CHECK (
        bench_floor_launch (in, self->in_bytes, out, self->out_bytes, stream),
        error);

  if (self->host_in &&
      !CHECK (cudaMemcpyAsync (in, (char *) self->host_in + offset,
                  self->in_bytes, cudaMemcpyHostToDevice, stream),
          error))
    return FALSE;
  return !self->host_out ||
      CHECK (cudaMemcpyAsync (self->host_out, out, self->out_bytes,
                 cudaMemcpyDeviceToHost, stream),
          error);
}

static gboolean
gpu_floor_run (BenchRunner *runner, guint frames, GError **error)
{
  gboolean ok = TRUE;

  bench_gpu_push ();
  for (guint i = 0; ok && i < frames; i++)
    ok = move_frame ((GpuFloor *) runner, error);
  bench_gpu_pop ();
  return ok && bench_gpu_wait (error);
}

static void
gpu_floor_free (BenchRunner *runner)
{
  GpuFloor *self = (GpuFloor *) runner;

  bench_gpu_push ();
  if (self->stream)
    cudaStreamDestroy (self->stream);
  if (!self->work->job->takes_pool)
    g_free (self->host_in);
  else if (self->host_in)
    cudaFreeHost (self->host_in);
  if (self->host_out)
    cudaFreeHost (self->host_out);
  cudaFree (self->in);
  cudaFree (self->out);
  bench_gpu_pop ();
  g_free (self);
}

static gboolean
allocate_floor (GpuFloor *self, GError **error)
{
  gsize ring_bytes = self->in_bytes * self->work->ring_frames;

  if (!self->work->in_cuda) {
    if (!self->work->job->takes_pool)
      self->host_in = g_malloc (ring_bytes);
    else if (!CHECK (cudaMallocHost (&self->host_in, ring_bytes), error))
      return FALSE;
    /* Untouched pages would all be the kernel's one page of zeros. */
    memset (self->host_in, 0x5a, ring_bytes);
  }
  if (!self->work->out_cuda &&
      !CHECK (cudaMallocHost (&self->host_out, self->out_bytes), error))
    return FALSE;
  return CHECK (cudaStreamCreate (&self->stream), error) &&
      CHECK (cudaMalloc (&self->in, ring_bytes), error) &&
      CHECK (cudaMalloc (&self->out, self->out_bytes * BENCH_OUTPUTS), error) &&
      CHECK (cudaMemset (self->in, 0x5a, ring_bytes), error) &&
      CHECK (cudaDeviceSynchronize (), error);
}

BenchRunner *
bench_gpu_floor_open (const BenchWork *work, GError **error)
{
  GpuFloor *self = g_new0 (GpuFloor, 1);
  gboolean ok;

  self->runner = (BenchRunner){ gpu_floor_run, gpu_floor_free, NULL };
  self->work = work;
  /* Whole cache lines, so that every frame of a ring is aligned. */
  self->in_bytes = GST_ROUND_UP_128 (work->in.size);
  self->out_bytes = GST_ROUND_UP_128 (work->out.size);

  bench_gpu_push ();
  ok = allocate_floor (self, error);
  bench_gpu_pop ();
  if (ok)
    return &self->runner;
  gpu_floor_free (&self->runner);
  return NULL;
}
