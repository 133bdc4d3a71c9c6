/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* zimg as a peer, loaded at run time, and timed as bare library calls. */
#include "bench/bench.h"

#ifdef HAVE_ZIMG

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <zimg.h>

#define ALIGNMENT 64

/* Calls a function of the library, with the type that its header gives. */
#define ZIMG(name) ((__typeof__ (zimg_##name) *) dlsym (library, "zimg_" #name))

static void *library;

typedef struct {
  BenchRunner runner;
  const BenchWork *work;
  zimg_filter_graph *graph;
  guint8 *in, *out; /* rings of frames */
  void *scratch;
  guint64 frame;
} ZimgRunner;

static gboolean
fail (GError **error)
{
  char message[256];

  ZIMG (get_last_error) (message, sizeof message);
  g_set_error (error, BENCH_ERROR, BENCH_ERROR_FAILED, "zimg: %s", message);
  return FALSE;
}

static gboolean
zimg_run (BenchRunner *runner, guint frames, GError **error)
{
  ZimgRunner *self = (ZimgRunner *) runner;
  const GstVideoInfo *in = &self->work->in, *out = &self->work->out;
  zimg_image_buffer_const src = { .version = ZIMG_API_VERSION };
  zimg_image_buffer dst = { .version = ZIMG_API_VERSION };

  for (guint i = 0; i < frames; i++, self->frame++) {
    guint8 *from = self->in + self->frame % self->work->ring_frames * in->size;
    guint8 *to = self->out + self->frame % BENCH_OUTPUTS * out->size;

    for (int p = 0; p < 3; p++) {
      src.plane[p].data = from + in->offset[p];
      src.plane[p].stride = in->stride[p];
      dst.plane[p].data = to + out->offset[p];
      dst.plane[p].stride = out->stride[p];
      src.plane[p].mask = dst.plane[p].mask = ZIMG_BUFFER_MAX;
    }
    if (ZIMG (filter_graph_process) (self->graph, &src, &dst, self->scratch,
            NULL, NULL, NULL, NULL) != ZIMG_ERROR_SUCCESS)
      return fail (error);
  }
  return TRUE;
}

static void
zimg_free (BenchRunner *runner)
{
  ZimgRunner *self = (ZimgRunner *) runner;

  ZIMG (filter_graph_free) (self->graph);
  free (self->in);
  free (self->out);
  free (self->scratch);
  g_free (self);
}

static gboolean
suits (const GstVideoInfo *info)
{
  return GST_VIDEO_INFO_FORMAT (info) == GST_VIDEO_FORMAT_I420 &&
      info->stride[1] % ALIGNMENT == 0;
}

static zimg_image_format
format_of (const GstVideoInfo *info)
{
  zimg_image_format format;

  ZIMG (image_format_default) (&format, ZIMG_API_VERSION);
  format.width = info->width;
  format.height = info->height;
  format.pixel_type = ZIMG_PIXEL_BYTE;
  format.color_family = ZIMG_COLOR_YUV;
  format.subsample_w = format.subsample_h = 1;
  return format;
}

static gboolean
prepare (ZimgRunner *self, GError **error)
{
  const BenchWork *work = self->work;
  zimg_image_format in = format_of (&work->in), out = format_of (&work->out);
  g_autofree guint8 *noise = bench_noise_new (work, work->in.size);
  zimg_graph_builder_params params;
  size_t scratch_bytes = 0;

  ZIMG (graph_builder_params_default) (&params, ZIMG_API_VERSION);
  params.resample_filter = params.resample_filter_uv = ZIMG_RESIZE_LANCZOS;
  /* Its default leaves AVX-512 unused. */
  params.cpu_type = ZIMG_CPU_AUTO_64B;
  self->graph = ZIMG (filter_graph_build) (&in, &out, &params);
  if (!self->graph ||
      ZIMG (filter_graph_get_tmp_size) (self->graph, &scratch_bytes))
    return fail (error);

  self->scratch =
      aligned_alloc (ALIGNMENT, GST_ROUND_UP_64 (scratch_bytes + 1));
  self->in = aligned_alloc (ALIGNMENT, work->in.size * work->ring_frames);
  self->out = aligned_alloc (ALIGNMENT, work->out.size * BENCH_OUTPUTS);
  if (!self->scratch || !self->in || !self->out) {
    g_set_error (error, BENCH_ERROR, BENCH_ERROR_FAILED, "out of memory");
    return FALSE;
  }
  for (gsize i = 0; i < work->ring_frames; i++)
    memcpy (self->in + i * work->in.size, noise + i * BENCH_NOISE_STEP_BYTES,
        work->in.size);
  return TRUE;
}

BenchRunner *
bench_zimg_open (const BenchWork *work, const char *argument, GError **error)
{
  ZimgRunner *self;

  if (!library && !(library = dlopen ("libzimg.so.2", RTLD_NOW))) {
    g_set_error_literal (
        error, BENCH_ERROR, BENCH_ERROR_UNAVAILABLE, dlerror ());
    return NULL;
  }
  if (!suits (&work->in) || !suits (&work->out)) {
    g_set_error (error, BENCH_ERROR, BENCH_ERROR_FAILED,
        "zimg is given only I420 with rows aligned to %d bytes", ALIGNMENT);
    return NULL;
  }
  self = g_new0 (ZimgRunner, 1);
  self->runner = (BenchRunner){ zimg_run, zimg_free, NULL };
  self->work = work;
  if (prepare (self, error))
    return &self->runner;
  zimg_free (&self->runner);
  return NULL;
}

#else

BenchRunner *
bench_zimg_open (const BenchWork *work, const char *argument, GError **error)
{
  g_set_error (error, BENCH_ERROR, BENCH_ERROR_UNAVAILABLE,
      "built without zimg's header");
  return NULL;
}

#endif
