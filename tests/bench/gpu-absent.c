/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Stands in for gpu.c and bench/peers/npp.c in builds without CUDA. */
#include "bench.h"

static gboolean
refuse (GError **error)
{
  g_set_error (
      error, BENCH_ERROR, BENCH_ERROR_UNAVAILABLE, "built without CUDA");
  return FALSE;
}

const BenchGpu *
bench_gpu_get (GError **error)
{
  refuse (error);
  return NULL;
}

gboolean
bench_gpu_wait (GError **error)
{
  return refuse (error);
}

GstBufferPool *
bench_gpu_new_pool (const BenchWork *work)
{
  return NULL;
}

gboolean
bench_gpu_fill (
    GstBuffer *buffer, const guint8 *data, gsize bytes, GError **error)
{
  return refuse (error);
}

gboolean
bench_gpu_copy (GstBuffer *to, GstBuffer *from, GError **error)
{
  return refuse (error);
}

gboolean
bench_gpu_copy_rate (double *rate, GError **error)
{
  return refuse (error);
}

gboolean
bench_gpu_check_pinned (gconstpointer data, gboolean pinned, GError **error)
{
  return refuse (error);
}

BenchRunner *
bench_gpu_floor_open (const BenchWork *work, GError **error)
{
  refuse (error);
  return NULL;
}

BenchRunner *
bench_npp_resize_open (
    const BenchWork *work, const char *filter, GError **error)
{
  refuse (error);
  return NULL;
}

BenchRunner *
bench_npp_warp_open (const BenchWork *work, const char *filter, GError **error)
{
  refuse (error);
  return NULL;
}

BenchRunner *
bench_npp_remap_open (const BenchWork *work, const char *filter, GError **error)
{
  refuse (error);
  return NULL;
}

gboolean
bench_npp_scale_luma (
    BenchRunner *runner, const guint8 *in, guint8 *out, GError **error)
{
  return refuse (error);
}
