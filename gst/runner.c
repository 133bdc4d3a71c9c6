/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "runner.h"

#include "properties/enums.h"
#include "memory/map-buffer.h"

struct CtsRunner {
  CtsGpu *gpu;
  gboolean cuda;
  CtsBackend *backend; /* made when a frame needs it */
  guint n_threads;

  GMutex lock; /* guards the rest */
  CtsStats stats; /* of the latest back end */
  CtsStats earlier; /* the counts of those before it, since opening */
  CtsChoices choices;
};

static void
reset_stats (CtsRunner *self, const char *backend)
{
  g_mutex_lock (&self->lock);
  self->stats = (CtsStats){ .backend = backend, .kernel = "none" };
  self->earlier = (CtsStats){ 0 };
  self->choices = (CtsChoices){ 0 };
  g_mutex_unlock (&self->lock);
}

CtsRunner *
cts_runner_new (CtsGpu *gpu)
{
  CtsRunner *self = g_new0 (CtsRunner, 1);
  self->gpu = gpu;
  g_mutex_init (&self->lock);
  reset_stats (self, "none");
  return self;
}

void
cts_runner_free (CtsRunner *self)
{
  cts_runner_close (self);
  g_mutex_clear (&self->lock);
  g_free (self);
}

/* Needs the context pushed. */
static gboolean
ensure_backend (CtsRunner *self, GError **error)
{
  if (self->backend)
    return TRUE;
  self->backend = self->cuda ? cts_backend_new_cuda (error)
                             : cts_backend_new_cpu (CTS_CPU_BEST);
  if (self->backend)
    cts_backend_set_threads (self->backend, self->n_threads);
  return self->backend != NULL;
}

static void
drop_backend (CtsRunner *self)
{
  if (!self->backend)
    return;
  /* Even on a dead context there is host memory to free. */
  gboolean pushed = cts_gpu_push (self->gpu, NULL);
  g_clear_pointer (&self->backend, cts_backend_free);
  if (pushed)
    cts_gpu_pop (self->gpu);
  cts_gpu_forget_backend (self->gpu);

  g_mutex_lock (&self->lock);
  self->earlier.frames += self->stats.frames;
  self->earlier.launches += self->stats.launches;
  self->earlier.textures_created += self->stats.textures_created;
  self->stats = (CtsStats){ .backend = self->stats.backend,
    .kernel = self->stats.kernel };
  g_mutex_unlock (&self->lock);
}

gboolean
cts_runner_open_cuda (CtsRunner *self, int device_id, GError **error)
{
  self->cuda = TRUE;
  /* Only a back end can tell whether this GPU runs our kernels. */
  if (cts_gpu_open (self->gpu, device_id, error) &&
      cts_gpu_push (self->gpu, error)) {
    ensure_backend (self, error);
    cts_gpu_pop (self->gpu);
  }
  reset_stats (self, self->backend ? "cuda" : "none");
  if (self->backend)
    return TRUE;
  cts_runner_close (self);
  return FALSE;
}

void
cts_runner_open_cpu (CtsRunner *self)
{
  self->cuda = FALSE;
  reset_stats (self, "cpu");
}

void
cts_runner_close (CtsRunner *self)
{
  cts_runner_stop (self);
  cts_gpu_close (self->gpu);
}

static gboolean
move_to (CtsRunner *self, GstObject *context)
{
  if (!context)
    return FALSE;
  drop_backend (self);
  cts_gpu_adopt_context (self->gpu, context);
  return TRUE;
}

void
cts_runner_start (CtsRunner *self)
{
  move_to (self, cts_gpu_find_later_context (self->gpu));
}

void
cts_runner_stop (CtsRunner *self)
{
  drop_backend (self);
}

gboolean
cts_runner_follow_buffer (CtsRunner *self, GstBuffer *buffer)
{
  return move_to (self, cts_gpu_find_buffer_context (self->gpu, buffer)) ||
      cts_gpu_adopt_buffer_stream (self->gpu, buffer);
}

gboolean
cts_runner_would_move (CtsRunner *self, GstBuffer *buffer)
{
  g_autoptr (GstObject) context =
      cts_gpu_find_buffer_context (self->gpu, buffer);
  return context != NULL;
}

void
cts_runner_configure (CtsRunner *self, const CtsPlan *plan, guint n_threads)
{
  self->n_threads = n_threads;
  if (self->backend)
    cts_backend_set_threads (self->backend, n_threads);

  g_mutex_lock (&self->lock);
  self->choices = *cts_plan_get_choices (plan);
  /* Such frames may never reach the back end. */
  if (self->choices.identity)
    self->stats.kernel = "none";
  g_mutex_unlock (&self->lock);
}

/* The buffers are about to be released, perhaps with work still queued. */
static gboolean
finish (CtsRunner *self, gboolean done)
{
  if (!done)
    cts_backend_wait (self->backend, NULL);
  g_mutex_lock (&self->lock);
  cts_backend_get_stats (self->backend, &self->stats);
  g_mutex_unlock (&self->lock);
  return done;
}

const CtsFrame *
cts_runner_keep (CtsRunner *self, GstBuffer *buffer, const CtsVideo *video,
    int place, GError **error)
{
  CtsGpu *gpu = self->gpu;
  const CtsFrame *kept = NULL;
  gboolean done = FALSE;
  CtsMappedFrame src;

  if (!cts_mapped_frame_map (&src, buffer, video, gpu, GST_MAP_READ, error))
    return NULL;
  if (cts_gpu_push (gpu, error)) {
    done = ensure_backend (self, error) &&
        finish (self,
            cts_gpu_begin_frame (
                gpu, self->backend, &src.access, NULL, error) &&
                (kept = cts_backend_keep (self->backend, place, &src.frame,
                     &video->layout, error)) &&
                cts_gpu_end_frame (
                    gpu, self->backend, &src.access, NULL, error));
    cts_gpu_pop (gpu);
  }
  cts_mapped_frame_unmap (&src);
  return done ? kept : NULL;
}

/* Needs the context pushed. */
static gboolean
resample (CtsRunner *self, const CtsOutput *output, const CtsMappedFrame *src,
    const CtsMappedFrame *dst, GError **error)
{
  if (!ensure_backend (self, error))
    return FALSE;
  CtsBackend *backend = self->backend;

  const CtsGpuAccess *in = output->kept ? NULL : &src->access;
  gboolean done = (output->kept || cts_backend_drop_kept (backend, error)) &&
      cts_gpu_begin_frame (self->gpu, backend, in, &dst->access, error);
  if (output->out->is_tensor)
    done = done &&
        cts_backend_run_tensor (
            backend, output->batch, &src->frame, &dst->frame, error);
  else
    done = done && cts_backend_set_plan (backend, output->plan, error) &&
        cts_backend_run (backend, &src->frame, &dst->frame, error) &&
        cts_gpu_end_frame (self->gpu, backend, in, &dst->access, error);
  return finish (self, done);
}

gboolean
cts_runner_run (CtsRunner *self, CtsOutput *output, GError **error)
{
  CtsGpu *gpu = self->gpu;
  const CtsVideo *out = output->out;
  CtsMappedFrame src, dst;
  gboolean done = FALSE;

  if (output->kept)
    src = (CtsMappedFrame){ .frame = *output->kept };
  else if (!cts_mapped_frame_map (
               &src, output->in_buffer, output->in, gpu, GST_MAP_READ, error))
    return FALSE;
  src.frame.is_repeat = output->is_repeat;
  if (cts_mapped_frame_map (
          &dst, output->out_buffer, out, gpu, GST_MAP_WRITE, error)) {
    if (cts_gpu_push (gpu, error)) {
      done = resample (self, output, &src, &dst, error);
      cts_gpu_pop (gpu);
    }
    output->is_pending =
        done && out->is_tensor && src.frame.on_device && dst.frame.on_device;
    if (done)
      cts_mapped_frame_pad_fields (&dst, out);
    if (out->is_tensor && dst.frame.on_device)
      output->device_pointer = (guintptr) dst.frame.data[0];
    cts_mapped_frame_unmap (&dst);
  }
  cts_mapped_frame_unmap (&src);
  return done;
}

gboolean
cts_runner_wait (CtsRunner *self, GError **error)
{
  if (!cts_gpu_push (self->gpu, error))
    return FALSE;
  const gboolean done = cts_backend_wait (self->backend, error);
  cts_gpu_pop (self->gpu);
  return done;
}

GstStructure *
cts_runner_get_stats (CtsRunner *self)
{
  g_mutex_lock (&self->lock);
  const CtsStats now = self->stats, earlier = self->earlier;
  const CtsChoices choices = self->choices;
  g_mutex_unlock (&self->lock);

  /* clang-format off */
  return gst_structure_new ("application/x-cudatexscale-stats",
      "backend", G_TYPE_STRING, now.backend,
      "kernel", G_TYPE_STRING, now.kernel,
      "filter", G_TYPE_STRING, cts_enum_nick (&cts_filters, choices.filter),
      "read-mode", G_TYPE_STRING,
          cts_enum_nick (&cts_read_modes, choices.read_mode),
      "texture-memory", G_TYPE_STRING,
          cts_enum_nick (&cts_texture_memories, choices.texture_memory),
      "frames", G_TYPE_UINT64, earlier.frames + now.frames,
      "launches", G_TYPE_UINT64, earlier.launches + now.launches,
      "textures-created", G_TYPE_UINT64,
          earlier.textures_created + now.textures_created,
      "textures-live", G_TYPE_UINT64, now.textures_live,
      "device-bytes", G_TYPE_UINT64, now.device_bytes,
      NULL);
  /* clang-format on */
}
