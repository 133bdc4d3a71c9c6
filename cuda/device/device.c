/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The GPU back end: picks a kernel for each plan, and takes each frame through
 * upload, binding, launch and download. */
#include "backend.h"
#include "device/arrays.h"
#include "device/looks.h"
#include "device/memory.h"
#include "device/textures.h"
#include "device/upload.h"

typedef struct {
  const char *name;
  cudaError_t (*launch) (const CtsLaunch *launch);
  CtsView view;
  gboolean has_tables;
} Kernel;

typedef struct {
  CtsBackend base;
  CtsCard gpu;
  cudaStream_t stream, own_stream;
  cudaEvent_t event; /* made when streams are first ordered */

  Kernel kernel;
  CtsIo io;
  CtsTables tables;
  CtsBlock table_memory;
  guint64 n_placings;
  int table_half; /* the one in use; the other is built while it is read */

  CtsLayout in, out; /* what the staging and the textures are for */
  CtsStaging upload, download;
  CtsUploader uploader;
  CtsTextures textures;
  CtsArrays arrays;
  CtsLooks looks;
} Device;

static gboolean
device_wait (CtsBackend *base, GError **error)
{
  return CTS_CUDA (error, cudaStreamSynchronize, ((Device *) base)->stream);
}

static gboolean
device_set_stream (CtsBackend *base, gpointer stream, GError **error)
{
  Device *self = (Device *) base;
  cudaStream_t next = stream ? stream : self->own_stream;
  if (next == self->stream)
    return TRUE;
  gboolean ok = device_wait (base, error);
  self->stream = next;
  for (int side = 0; side < CTS_N_NEIGHBOURS; side++)
    if (base->neighbours[side].backend)
      ((Device *) base->neighbours[side].backend)->stream = next;
  return ok;
}

/* A wait is for the event as it is at that call, so one event serves all. */
static gboolean
device_order_streams (
    CtsBackend *base, gpointer earlier, gpointer later, GError **error)
{
  Device *self = (Device *) base;
  return (self->event ||
             CTS_CUDA (error, cudaEventCreateWithFlags, &self->event,
                 cudaEventDisableTiming)) &&
      CTS_CUDA (error, cudaEventRecord, self->event, earlier) &&
      CTS_CUDA (error, cudaStreamWaitEvent, later, self->event, 0);
}

static void
update_stats (Device *self)
{
  CtsStats *stats = &self->base.stats;
  stats->textures_created = self->textures.created +
      self->arrays.textures_created + self->looks.textures_created;
  stats->textures_live = self->textures.live + self->arrays.textures_live +
      self->looks.textures_live;
  stats->device_bytes = self->upload.bytes + self->download.bytes +
      self->table_memory.bytes + self->arrays.bytes + self->looks.lut_bytes +
      self->looks.curve_memory.bytes + self->looks.map_memory.bytes;
}

static void
device_forget_frames (CtsBackend *base)
{
  cts_textures_clear (&((Device *) base)->textures);
  update_stats ((Device *) base);
}

static gboolean
launch (Device *self, const CtsFrame *src, GError **error)
{
  const CtsLaunch job = {
    .plan = self->base.plan,
    .src = src,
    .io = &self->io,
    .tables = &self->tables,
    .mipmaps = self->arrays.mipmaps,
    .grade_tables = &self->looks.tables,
    .map = (const float *) self->looks.map_memory.data,
    .stream = self->stream,
    .stats = &self->base.stats,
    .loops = self->base.loops,
    .multiprocessors = self->gpu.multiprocessors,
    .overlap = self->gpu.overlaps &&
        self->base.plan->choices.texture_memory == CTS_TEXTURE_PITCH,
  };
  return cts_cuda_check (
      self->kernel.launch (&job), "cudaLaunchKernelExC", error);
}

/* Drops what was made for frames of another shape. */
static gboolean
follow_layouts (Device *self, GError **error)
{
  const CtsPlan *plan = self->base.plan;
  gboolean new_in = !cts_layout_is_like (&self->in, &plan->in);
  gboolean new_out = !cts_layout_is_like (&self->out, &plan->out);
  if ((new_in || new_out) && !device_wait (&self->base, error))
    return FALSE;
  if (new_in) {
    cts_textures_clear (&self->textures);
    cts_staging_clear (&self->upload);
  }
  if (new_out)
    cts_staging_clear (&self->download);
  self->in = plan->in;
  self->out = plan->out;
  return TRUE;
}

/* Gives the tables the half of their memory that the last frame does not read.
 */
static gboolean
place_tables (Device *self, GError **error)
{
  const CtsPlan *plan = self->base.plan;
  CtsBlock *memory = &self->table_memory;
  gsize bytes = cts_tables_place (&self->tables, plan, memory->data);

  /* With room to spare, an animated map seldom waits here. */
  if (2 * bytes > memory->bytes || bytes < memory->bytes / 32) {
    if (!device_wait (&self->base, error) ||
        !cts_block_resize (memory, 3 * bytes + 256, error))
      return FALSE;
    /* Tables are built without waiting for what is before in the stream. */
    if (!CTS_CUDA (error, cudaMemsetAsync, memory->data, 0, memory->bytes,
            self->stream) ||
        !device_wait (&self->base, error)) {
      cts_block_clear (memory);
      return FALSE;
    }
  }
  cts_tables_place (&self->tables, plan,
      memory->data + !self->table_half * (memory->bytes / 256 * 128));
  /* Its high word is negative as an integer, and NaN as a float or halves. */
  self->tables.stamp = ~++self->n_placings;
  return TRUE;
}

static gboolean
gathers (const Device *self)
{
  const CtsPlan *plan = self->base.plan;
  const CtsField field = plan->in.format->fields[0];
  return self->gpu.can_gather && (self->base.fast & CTS_FAST_WARP) &&
      plan->choices.read_mode == CTS_READ_ELEMENT_TYPE &&
      field.word_bytes != 3 && !cts_field_is_float (field);
}

static Kernel
choose_warp_kernel (const Device *self, CtsView view)
{
  const CtsPlan *plan = self->base.plan;
  const gboolean fast = self->base.fast & CTS_FAST_WARP;
  if (fast && cts_warp_linear_accepts (plan))
    return (Kernel){ "warp-linear", cts_warp_linear_launch, CTS_VIEW_LINEAR,
      FALSE };
  if (gathers (self) && cts_warp_cubic_accepts (plan))
    return (Kernel){ "warp-cubic", cts_warp_cubic_launch, view, FALSE };
  return (Kernel){ "warp", cts_warp_launch, view, FALSE };
}

static Kernel
choose_kernel (Device *self)
{
  const CtsPlan *plan = self->base.plan;
  const CtsView view = plan->choices.read_mode == CTS_READ_NORMALIZED_FLOAT
      ? CTS_VIEW_NORMALIZED
      : CTS_VIEW_WORDS;

  self->tables = (CtsTables){ 0 };
  if (plan->choices.texture_memory == CTS_TEXTURE_MIPMAP)
    return (Kernel){ "mipmap", cts_mipmap_launch, CTS_VIEW_WORDS, FALSE };
  if (!plan->choices.separable)
    return choose_warp_kernel (self, view);
  if (gathers (self) && cts_unscaled_accepts (plan)) {
    cts_unscaled_prepare (plan, &self->tables);
    return (Kernel){ "unscaled", cts_unscaled_launch, view, FALSE };
  }
  if (plan->interpolate)
    return (Kernel){ "bilinear", cts_bilinear_launch, CTS_VIEW_LINEAR, FALSE };
  if (view == CTS_VIEW_WORDS && (self->base.fast & CTS_FAST_TENSOR) &&
      cts_banded_accept (plan, &self->gpu, &self->tables))
    return (Kernel){ "banded", cts_banded_launch, CTS_VIEW_WIDE, TRUE };
  return (Kernel){ "separable", cts_separable_launch, view, TRUE };
}

static void
init_reader (CtsReader *reader, const CtsFormat *format)
{
  const int bits = cts_field_channel_bits (format->fields[0]);
  reader->channel_scale =
      (float) ((1 << bits) - 1) / (float) (1 << format->fields[0].shift % bits);
  for (int c = 0; c < 4; c++) {
    reader->fields[c] = format->fields[c];
    reader->channels[c] = format->fields[c].shift / bits;
  }
}

/* Fills in all of self->io that does not depend on the frames. */
static void
init_io (Device *self)
{
  const CtsPlan *plan = self->base.plan;
  self->io = (CtsIo){ .reader.view = self->kernel.view,
    .reader.gathers = gathers (self),
    .color = plan->color };
  init_reader (&self->io.reader, plan->in.format);
  for (int p = 0; p < plan->n_passes; p++) {
    const CtsPass *pass = &plan->passes[p];
    CtsWriter *writer = &self->io.writers[p];
    *writer = (CtsWriter){ .kind = pass->kind,
      .width = pass->width,
      .height = pass->height,
      .has_border = pass->has_border,
      .n_targets = pass->n_stores };
    for (int s = 0; s < pass->n_stores; s++)
      writer->targets[s].store = pass->stores[s];
  }
}

static gboolean
device_prepare (CtsBackend *base, GError **error)
{
  Device *self = (Device *) base;
  self->kernel = choose_kernel (self);
  base->stats.kernel = self->kernel.name;
  base->stats.variant = "";
  init_io (self);
  gboolean ok = follow_layouts (self, error) &&
      cts_looks_prepare (&self->looks, base->plan, self->stream, error) &&
      cts_arrays_prepare (
          &self->arrays, base->plan, self->kernel.view, self->stream, error);
  update_stats (self);
  return ok;
}

static void
aim_at (Device *self, const CtsFrame *dst)
{
  for (int p = 0; p < self->base.plan->n_passes; p++) {
    CtsWriter *writer = &self->io.writers[p];
    for (int t = 0; t < writer->n_targets; t++) {
      CtsTarget *target = &writer->targets[t];
      const CtsStore *store = &target->store;
      target->data = dst->data[store->plane] + store->offset_bytes;
      target->stride_bytes = (int) dst->stride_bytes[store->plane];

      guintptr bits = (guintptr) target->data | target->stride_bytes;
      guintptr alignment = store->size_bytes == 4 ? 16 : 8;
      gboolean wide =
          store->size_bytes == store->step_bytes && !(bits & (alignment - 1));
      target->wide_bytes = wide ? store->size_bytes : 0;
    }
  }
}

/* Points the reader at @src, or at a copy of it. Returns the frame that the
 * textures show or were filled from. */
static const CtsFrame *
bind_input (Device *self, const CtsFrame *src, GError **error)
{
  const gboolean arrays =
      self->base.plan->choices.texture_memory == CTS_TEXTURE_ARRAY;
  if (arrays ? !cts_arrays_can_fill (&self->arrays, &self->gpu, src)
             : !cts_textures_can_bind (&self->gpu, src, &self->in)) {
    if (!cts_staging_ensure (&self->upload, &self->in, error) ||
        !cts_uploader_copy (&self->uploader, &self->upload.frame, src,
            &self->in, self->base.n_threads, self->stream, error))
      return NULL;
    src = &self->upload.frame;
  }

  const cudaTextureObject_t *textures = self->arrays.textures;
  if (arrays) {
    if (!cts_arrays_fill (&self->arrays, src, self->stream, error))
      return NULL;
  } else {
    const CtsBinding *binding = cts_textures_bind (&self->textures, src,
        &self->in, self->kernel.view, self->stream, error);
    if (!binding)
      return NULL;
    textures = binding->textures;
  }
  for (int c = 0; c < 4; c++)
    self->io.reader.textures[c] = textures[c];
  if (self->in.format->fields[0].word_bytes == 3)
    self->io.reader.stride_bytes = (int) src->stride_bytes[0];
  return src;
}

static gboolean
queue_frame (
    Device *self, const CtsFrame *src, const CtsFrame *dst, GError **error)
{
  const gboolean builds = self->kernel.has_tables && !self->tables.are_built;
  if (builds && !place_tables (self, error))
    return FALSE;
  src = bind_input (self, src, error);
  if (!src ||
      (!dst->on_device &&
          !cts_staging_ensure (&self->download, &self->out, error)))
    return FALSE;
  aim_at (self, dst->on_device ? dst : &self->download.frame);

  if (!launch (self, src, error))
    return FALSE;
  self->tables.are_built = TRUE;
  self->table_half ^= builds;

  return dst->on_device ||
      cts_frame_copy (
          dst, &self->download.frame, &self->out, self->stream, error);
}

static gboolean
device_run (
    CtsBackend *base, const CtsFrame *src, const CtsFrame *dst, GError **error)
{
  Device *self = (Device *) base;
  gboolean ok = queue_frame (self, src, dst, error);
  update_stats (self);
  if (ok && src->on_device && dst->on_device)
    return TRUE;
  /* After a failure too: a queued copy must not outlive the caller's memory. */
  return device_wait (base, ok ? error : NULL) && ok;
}

static void
device_free (CtsBackend *base)
{
  Device *self = (Device *) base;
  device_wait (base, NULL);
  cts_textures_clear (&self->textures);
  cts_staging_clear (&self->upload);
  cts_staging_clear (&self->download);
  cts_block_clear (&self->table_memory);
  cts_arrays_clear (&self->arrays);
  cts_looks_clear (&self->looks);
  cts_uploader_clear (&self->uploader);
  if (self->event)
    CTS_CUDA (NULL, cudaEventDestroy, self->event);
  if (self->own_stream)
    CTS_CUDA (NULL, cudaStreamDestroy, self->own_stream);
  g_free (self);
}

static Device *
new_device (const CtsBackendClass *klass, CtsFastPaths fast, const CtsCard *gpu,
    cudaStream_t stream)
{
  Device *self = g_new0 (Device, 1);
  cts_backend_init (&self->base, klass, fast);
  self->gpu = *gpu;
  self->stream = stream;
  return self;
}

static CtsBackend *
device_new_neighbour (CtsBackend *base, GError **error)
{
  const Device *self = (Device *) base;
  return &new_device (base->klass, base->fast, &self->gpu, self->stream)->base;
}

CtsBackend *
cts_backend_new_cuda (CtsFastPaths fast, GError **error)
{
  static const CtsBackendClass klass = {
    .prepare = device_prepare,
    .run = device_run,
    .free = device_free,
    .new_neighbour = device_new_neighbour,
    .alloc_frame = cts_frame_alloc,
    .free_frame = cts_frame_free,
    .forget_frames = device_forget_frames,
    .wait = device_wait,
    .set_stream = device_set_stream,
    .order_streams = device_order_streams,
    .name = "cuda",
    .takes_device_frames = TRUE,
  };
  CtsCard gpu;
  cudaStream_t stream = NULL;
  if (!cts_card_query (&gpu, error) ||
      !CTS_CUDA (error, cudaStreamCreate, &stream))
    return NULL;

  Device *self = new_device (&klass, fast, &gpu, stream);
  self->own_stream = stream;
  if (cts_card_probe (&self->gpu, stream, error))
    return &self->base;
  device_free (&self->base);
  return NULL;
}
