/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* NPP as a peer, loaded at run time. It is timed as bare library calls, one
 * for each plane, queued on one stream with no wait between frames. */
#include "bench/gpu.h"
#include "npp-abi.h"

#include <dlfcn.h>
#include <string.h>

typedef struct {
  guint8 *data;
  size_t pitch;
  NppSize size;
} Plane;

typedef struct {
  Plane planes[GST_VIDEO_MAX_PLANES];
} Frame;

typedef struct NppRunner NppRunner;

/* One of NPP's functions. */
typedef struct {
  const char *symbol;
  int pixel_bytes; /* of the planes that it takes */
  /* Reads what else it needs from the job; may be NULL. */
  gboolean (*prepare) (NppRunner *self, GError **error);
  int (*call) (const NppRunner *self, const Plane *in, const Plane *out);
} Operation;

struct NppRunner {
  BenchRunner runner;
  const BenchWork *work;
  const Operation *operation;
  void *function;
  int filter;
  double matrix[3][3];
  float *map; /* on the device: every x, then every y */
  NppContext context;
  Frame *ring, outputs[BENCH_OUTPUTS];
  guint64 frame;
};

/* The operations */

static NppRect
whole (const Plane *plane)
{
  return (NppRect){ 0, 0, plane->size.width, plane->size.height };
}

static int
call_resize (const NppRunner *self, const Plane *in, const Plane *out)
{
  return ((NppResize) self->function) (in->data, (int) in->pitch, in->size,
      whole (in), out->data, (int) out->pitch, out->size, whole (out),
      self->filter, self->context);
}

static int
call_warp (const NppRunner *self, const Plane *in, const Plane *out)
{
  return ((NppWarpPerspective) self->function) (in->data, in->size,
      (int) in->pitch, whole (in), out->data, (int) out->pitch, whole (out),
      self->matrix, self->filter, self->context);
}

/* NPP's matrix means what ours does, so it takes the job's own. */
static gboolean
read_matrix (NppRunner *self, GError **error)
{
  const char *property = strstr (self->work->job->properties, "matrix=");
  char *cursor = property ? strchr (property, '<') : NULL;

  for (int i = 0; cursor && i < 9; i++) {
    self->matrix[i / 3][i % 3] = g_ascii_strtod (cursor + 1, &cursor);
    if (*cursor != (i < 8 ? ',' : '>'))
      cursor = NULL;
  }
  if (!cursor)
    g_set_error (error, BENCH_ERROR, BENCH_ERROR_FAILED,
        "the job has no matrix of 9 numbers");
  return cursor != NULL;
}

static int
call_remap (const NppRunner *self, const Plane *in, const Plane *out)
{
  gsize pixels = (gsize) out->size.width * out->size.height;
  int pitch = out->size.width * (int) sizeof (float);

  return ((NppRemap) self->function) (in->data, in->size, (int) in->pitch,
      whole (in), self->map, pitch, self->map + pixels, pitch, out->data,
      (int) out->pitch, out->size, self->filter, self->context);
}

static gboolean
upload_lens_map (NppRunner *self, GError **error)
{
  int width = self->work->out.width, height = self->work->out.height;
  gsize pixels = (gsize) width * height, bytes = 2 * pixels * sizeof (float);
  g_autofree float *map = g_malloc (bytes);

  for (gsize i = 0; i < pixels; i++)
    bench_lens_map (&self->work->in, (int) (i % width), (int) (i / width),
        &map[i], &map[pixels + i]);
  return CHECK (cudaMalloc ((void **) &self->map, bytes), error) &&
      CHECK (cudaMemcpy (self->map, map, bytes, cudaMemcpyHostToDevice), error);
}

static const Operation remap = { "nppiRemap_8u_C4R_Ctx", 4, upload_lens_map,
  call_remap };
static const Operation resize = { "nppiResize_8u_C1R_Ctx", 1, NULL,
  call_resize };
static const Operation warp = { "nppiWarpPerspective_8u_C4R_Ctx", 4,
  read_matrix, call_warp };

/* Loading */

/* Outside the loader's path, libnppig finds libnppc only if that is loaded
 * already. Neither is ever unloaded. */
static void *
load_from (const char *folder, int version)
{
  g_autofree char *core = g_strdup_printf ("%slibnppc.so.%d", folder, version);
  g_autofree char *geometry =
      g_strdup_printf ("%slibnppig.so.%d", folder, version);

  return dlopen (core, RTLD_NOW) ? dlopen (geometry, RTLD_NOW) : NULL;
}

static gboolean
load_function (NppRunner *self, GError **error)
{
  static void *library;

  for (int version = 13; !library && version >= 12; version--) {
    library = load_from ("", version);
    if (!library)
      library = load_from ("/usr/local/cuda/lib64/", version);
  }
  if (library && (self->function = dlsym (library, self->operation->symbol)))
    return TRUE;
  g_set_error (error, BENCH_ERROR, BENCH_ERROR_UNAVAILABLE,
      "could not load NPP 13 or 12: %s", dlerror ());
  return FALSE;
}

/* Setting up */

static gboolean
choose_filter (NppRunner *self, const char *name, GError **error)
{
  if (g_str_equal (name, "linear"))
    self->filter = NPP_FILTER_LINEAR;
  else if (g_str_equal (name, "cubic"))
    self->filter = NPP_FILTER_CUBIC;
  else if (g_str_equal (name, "super"))
    self->filter = NPP_FILTER_SUPER;
  else if (g_str_equal (name, "lanczos"))
    self->filter = NPP_FILTER_LANCZOS;
  else
    g_set_error (
        error, BENCH_ERROR, BENCH_ERROR_FAILED, "no such filter: %s", name);
  return self->filter != 0;
}

static gboolean
make_context (NppContext *context, GError **error)
{
  struct cudaDeviceProp device;

  if (!CHECK (cudaGetDevice (&context->device), error) ||
      !CHECK (cudaGetDeviceProperties (&device, context->device), error))
    return FALSE;
  context->multiprocessors = device.multiProcessorCount;
  context->threads_per_multiprocessor = device.maxThreadsPerMultiProcessor;
  context->threads_per_block = device.maxThreadsPerBlock;
  context->shared_bytes_per_block = device.sharedMemPerBlock;
  context->major = device.major;
  context->minor = device.minor;
  return CHECK (cudaStreamCreate (&context->stream), error) &&
      CHECK (
          cudaStreamGetFlags (context->stream, &context->stream_flags), error);
}

/* @pixels, unless NULL, holds a frame's bytes to fill it with. */
static gboolean
allocate_frame (const NppRunner *self, Frame *frame, const GstVideoInfo *info,
    const guint8 *pixels, GError **error)
{
  /* In the formats that pass the check, plane p has component p's size. */
  for (guint p = 0; p < GST_VIDEO_INFO_N_PLANES (info); p++) {
    Plane *plane = &frame->planes[p];
    NppSize size = { GST_VIDEO_INFO_COMP_WIDTH (info, p),
      GST_VIDEO_INFO_COMP_HEIGHT (info, p) };
    size_t row_bytes = (size_t) size.width * self->operation->pixel_bytes;

    if (GST_VIDEO_INFO_COMP_PSTRIDE (info, p) != self->operation->pixel_bytes) {
      g_set_error (error, BENCH_ERROR, BENCH_ERROR_FAILED, "%s cannot take %s",
          self->operation->symbol, GST_VIDEO_INFO_NAME (info));
      return FALSE;
    }
    plane->size = size;
    if (!CHECK (cudaMallocPitch ((void **) &plane->data, &plane->pitch,
                    row_bytes, size.height),
            error))
      return FALSE;
    if (pixels &&
        !CHECK (cudaMemcpy2D (plane->data, plane->pitch,
                    pixels + info->offset[p], info->stride[p], row_bytes,
                    size.height, cudaMemcpyHostToDevice),
            error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
allocate_frames (NppRunner *self, GError **error)
{
  const BenchWork *work = self->work;
  g_autofree guint8 *noise = bench_noise_new (work, work->in.size);

  for (gsize i = 0; i < work->ring_frames; i++) {
    if (!allocate_frame (self, &self->ring[i], &work->in,
            noise + i * BENCH_NOISE_STEP_BYTES, error))
      return FALSE;
  }
  for (int i = 0; i < BENCH_OUTPUTS; i++) {
    if (!allocate_frame (self, &self->outputs[i], &work->out, NULL, error))
      return FALSE;
  }
  return CHECK (cudaDeviceSynchronize (), error);
}

/* Running */

static gboolean
queue_frame (NppRunner *self, GError **error)
{
  guint64 frame = self->frame++;
  const Frame *in = &self->ring[frame % self->work->ring_frames];
  const Frame *out = &self->outputs[frame % BENCH_OUTPUTS];

  for (guint p = 0; p < GST_VIDEO_INFO_N_PLANES (&self->work->in); p++) {
    int status = self->operation->call (self, &in->planes[p], &out->planes[p]);

    /* Warnings count too: most mean that it did nothing. */
    if (status != 0) {
      g_set_error (error, BENCH_ERROR, BENCH_ERROR_FAILED,
          "%s returned %d for plane %u", self->operation->symbol, status, p);
      return FALSE;
    }
  }
  return TRUE;
}

static gboolean
npp_run (BenchRunner *runner, guint frames, GError **error)
{
  gboolean ok = TRUE;

  bench_gpu_push ();
  for (guint i = 0; ok && i < frames; i++)
    ok = queue_frame ((NppRunner *) runner, error);
  bench_gpu_pop ();
  return ok && bench_gpu_wait (error);
}

gboolean
bench_npp_scale_luma (
    BenchRunner *runner, const guint8 *in, guint8 *out, GError **error)
{
  NppRunner *self = (NppRunner *) runner;
  const Plane *from = &self->ring[0].planes[0];
  const Plane *to = &self->outputs[0].planes[0];
  gboolean ok;

  bench_gpu_push ();
  ok = CHECK (cudaMemcpy2D (from->data, from->pitch, in, from->size.width,
                  from->size.width, from->size.height, cudaMemcpyHostToDevice),
           error) &&
      CHECK (cudaDeviceSynchronize (), error) && queue_frame (self, error) &&
      CHECK (cudaDeviceSynchronize (), error) &&
      CHECK (cudaMemcpy2D (out, to->size.width, to->data, to->pitch,
                 to->size.width, to->size.height, cudaMemcpyDeviceToHost),
          error);
  bench_gpu_pop ();
  return ok;
}

static void
free_frames (Frame *frames, guint count)
{
  for (guint i = 0; i < count; i++) {
    for (int p = 0; p < GST_VIDEO_MAX_PLANES; p++)
      cudaFree (frames[i].planes[p].data);
  }
}

static void
npp_free (BenchRunner *runner)
{
  NppRunner *self = (NppRunner *) runner;

  bench_gpu_push ();
  if (self->context.stream)
    cudaStreamDestroy (self->context.stream);
  free_frames (self->ring, self->work->ring_frames);
  free_frames (self->outputs, BENCH_OUTPUTS);
  cudaFree (self->map);
  bench_gpu_pop ();
  g_free (self->ring);
  g_free (self);
}

static BenchRunner *
npp_open (const BenchWork *work, const Operation *operation, const char *filter,
    GError **error)
{
  NppRunner *self = g_new0 (NppRunner, 1);
  gboolean ok;

  self->runner = (BenchRunner){ npp_run, npp_free, NULL };
  self->work = work;
  self->operation = operation;
  self->ring = g_new0 (Frame, work->ring_frames);

  bench_gpu_push ();
  ok = load_function (self, error) && choose_filter (self, filter, error) &&
      make_context (&self->context, error) &&
      (!operation->prepare || operation->prepare (self, error)) &&
      allocate_frames (self, error);
  bench_gpu_pop ();
  if (ok)
    return &self->runner;
  npp_free (&self->runner);
  return NULL;
}

BenchRunner *
bench_npp_resize_open (
    const BenchWork *work, const char *filter, GError **error)
{
  return npp_open (work, &resize, filter, error);
}

BenchRunner *
bench_npp_warp_open (const BenchWork *work, const char *filter, GError **error)
{
  return npp_open (work, &warp, filter, error);
}

BenchRunner *
bench_npp_remap_open (const BenchWork *work, const char *filter, GError **error)
{
  return npp_open (work, &remap, filter, error);
}
