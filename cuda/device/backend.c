/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The GPU back end: takes each step through upload, binding, launch and
 * download. */
#include "device/kernel-table.h"
#include "device/shared-memory.h"
#include "device/tensor/output.h"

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
  const gboolean ok = next == self->stream || device_wait (base, error);

  self->stream = next;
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
device_count (const CtsBackend *base, CtsStats *stats)
{
  const Device *self = (const Device *) base;

  stats->device_bytes = self->tensor.bytes +
      cts_frame_count_bytes (&self->upload, &base->layouts[CTS_SLOT_INPUT]) +
      cts_frame_count_bytes (&self->download, &base->layouts[CTS_SLOT_OUTPUT]);
  for (int slot = CTS_SLOT_OUTPUT;
       slot < CTS_MAX_SLOTS && base->layouts[slot].format; slot++)
    stats->device_bytes +=
        cts_frame_count_bytes (&base->frames[slot], &base->layouts[slot]);
  for (int place = 0; place < CTS_N_FIELDS && base->kept[place].data[0];
       place++)
    stats->device_bytes +=
        cts_frame_count_bytes (&base->kept[place], &base->kept_layouts[place]);
  for (const StepState *it = self->steps; it < self->steps + self->n_steps;
       it++) {
    stats->textures_created += it->textures.created +
        it->arrays.textures_created + it->lookup_tables.textures_created;
    stats->textures_live += it->textures.live + it->arrays.textures_live +
        (it->lookup_tables.tables.cube != 0);
    stats->device_bytes += it->table_memory.bytes + it->work_memory.bytes +
        it->arrays.bytes + cts_lookup_tables_count_bytes (&it->lookup_tables);
    cts_atlases_count (&it->atlases, stats);
  }
}

static void
device_forget_frames (CtsBackend *base)
{
  Device *self = (Device *) base;

  cts_frame_free (&self->upload);
  cts_frame_free (&self->download);
  for (StepState *it = self->steps; it < self->steps + CTS_MAX_STEPS; it++) {
    cts_textures_clear (&it->textures);
    cts_device_buffer_clear (&it->table_memory);
    cts_device_buffer_clear (&it->work_memory);
    cts_arrays_clear (&it->arrays);
    cts_atlases_clear (&it->atlases);
    cts_lookup_tables_clear (&it->lookup_tables);
  }
}

static void
init_reader (CtsReader *reader, const CtsFormat *format)
{
  const int bits = cts_component_channel_bits (format->components[0]);
  reader->channel_scale = (float) ((1 << bits) - 1) /
      (float) (1 << format->components[0].shift % bits);
  for (int c = 0; c < 4; c++) {
    reader->components[c] = format->components[c];
    reader->byte_selectors[c] = 0x4440 + format->components[c].shift / 8;
    reader->masks[c] = (guint32) ((1ull << format->components[c].bits) - 1);
    reader->channels[c] = format->components[c].shift / bits;
  }
}

/* Fills in all of @io that does not depend on the frames. */
static void
init_io (CtsIo *io, const CtsStep *step, const CtsPrepared *prepared)
{
  *io = (CtsIo){ .reader = { .texel_mode = prepared->texel_mode,
                     .gathers = prepared->gathers },
    .color = step->color };
  init_reader (&io->reader, step->in.format);
  for (int p = 0; p < step->n_passes; p++) {
    const CtsPass *pass = &step->passes[p];
    CtsWriter *writer = &io->writers[p];
    *writer = (CtsWriter){ .kind = pass->kind,
      .width = pass->width,
      .height = pass->height,
      .has_border = pass->has_border,
      .n_targets = pass->n_stores };
    for (int s = 0; s < pass->n_stores; s++)
      writer->targets[s].store = pass->stores[s];
  }
}

static const char *
device_prepare (CtsBackend *base, int index, GError **error)
{
  Device *self = (Device *) base;
  const CtsStep *step = &base->plan->steps[index];
  StepState *state = &self->steps[index];
  const char *name = cts_kernel_table_choose (
      step, &self->gpu, base->preferred, &state->prepared);

  self->n_steps = MAX (self->n_steps, index + 1);
  if (step->n_passes == 0)
    return name;
  init_io (&state->io, step, &state->prepared);
  return cts_shared_memory_settle (
             self->settled, &state->prepared, &self->gpu, error) &&
          cts_lookup_tables_prepare (
              &state->lookup_tables, step, self->stream, error) &&
          cts_atlases_reserve (
              &state->atlases, state->prepared.atlases, self->stream, error) &&
          cts_arrays_prepare (&state->arrays, step, state->prepared.texel_mode,
              self->stream, error)
      ? name
      : NULL;
}

/* Gives the tables the half of their memory that the last frame does not read.
 */
static gboolean
place_tables (
    Device *self, const CtsStep *step, StepState *state, GError **error)
{
  enum {
    SPARE_BYTES = 1 << 20
  };
  CtsTables *tables = &state->prepared.tables;
  CtsDeviceBuffer *memory = &state->table_memory;
  const gsize bytes = cts_tables_place (tables, step, memory->data);

  /* With room to spare, an animated map seldom waits here. */
  if (2 * bytes > memory->bytes || bytes < memory->bytes / 32) {
    if (!device_wait (&self->base, error) ||
        !cts_device_buffer_resize (
            memory, 2 * bytes + MIN (bytes, SPARE_BYTES) + 256, error))
      return FALSE;
    /* Tables are built without waiting for what is before in the stream. */
    if (!CTS_CUDA (error, cudaMemsetAsync, memory->data, 0, memory->bytes,
            self->stream) ||
        !device_wait (&self->base, error)) {
      cts_device_buffer_clear (memory);
      return FALSE;
    }
  }
  cts_tables_place (tables, step,
      memory->data + !state->table_half * (memory->bytes / 256 * 128));
  /* Stale table data can never equal this stamp: its high word would be a
   * negative index, or a NaN weight. */
  tables->stamp = ~++self->n_placings;
  return TRUE;
}

/* Once it has had to grow, it has room to spare for an animated map. */
static gboolean
reserve_work (Device *self, StepState *state, GError **error)
{
  const gsize bytes = state->prepared.work_bytes;
  return bytes <= state->work_memory.bytes ||
      (device_wait (&self->base, error) &&
          cts_device_buffer_resize (&state->work_memory,
              bytes + state->work_memory.bytes / 4, error));
}

static void
aim_at (CtsIo *io, const CtsStep *step, const CtsFrame *dst)
{
  for (int p = 0; p < step->n_passes; p++)
    for (int t = 0; t < io->writers[p].n_targets; t++) {
      CtsTarget *target = &io->writers[p].targets[t];
      const CtsStore *store = &target->store;
      target->data = dst->data[store->plane] + store->offset_bytes;
      target->stride_bytes = (int) dst->stride_bytes[store->plane];

      guintptr bits = (guintptr) target->data | target->stride_bytes;
      guintptr alignment = store->size_bytes % 2 ? 8 : 16;
      gboolean wide =
          store->size_bytes == store->step_bytes && !(bits & (alignment - 1));
      target->wide_bytes = wide ? store->size_bytes : 0;

      guint8 *planar = &io->writers[p].planar_bytes;
      *planar =
          (t ? *planar : step->passes[p].is_planar) ? target->wide_bytes : 0;
    }
}

/* Returns a copy of the plan's input that any kernel can read. */
static const CtsFrame *
upload (Device *self, const CtsFrame *src, GError **error)
{
  const CtsLayout *layout = &self->base.layouts[CTS_SLOT_INPUT];

  return (src->is_repeat && self->upload.data[0]) ||
          (cts_frame_alloc (&self->upload, layout, error) &&
              cts_uploader_copy (&self->uploader, &self->upload, src, layout,
                  self->base.n_threads, self->stream, error))
      ? &self->upload
      : NULL;
}

/* Points the reader at @src, or at a copy of it. Returns the frame that the
 * textures show or were filled from. */
static const CtsFrame *
bind_input (Device *self, const CtsStep *step, StepState *state,
    const CtsFrame *src, GError **error)
{
  const gboolean arrays = step->texture_memory == CTS_TEXTURE_ARRAY;
  if (step->kind == CTS_STEP_DEINTERLACE)
    return src;
  if (arrays ? !cts_arrays_can_fill (&state->arrays, &self->gpu, src)
             : !cts_textures_can_bind (&self->gpu, src, &step->in))
    src = upload (self, src, error);
  if (!src || step->n_passes == 0)
    return src;

  const cudaTextureObject_t *textures = state->arrays.textures;
  if (arrays) {
    if (!cts_arrays_fill (&state->arrays, src, self->stream, error))
      return NULL;
  } else {
    const CtsBinding *binding = cts_textures_bind (&state->textures, src,
        &step->in, state->prepared.texel_mode, self->stream, error);
    if (!binding)
      return NULL;
    textures = binding->textures;
  }
  for (int c = 0; c < 4; c++) {
    state->io.reader.textures[c] = textures[c];
    state->io.reader.wide_strides[c] = arrays
        ? 0
        : (int) (src->stride_bytes[step->in.format->components[c].plane] /
              CTS_WIDE_BYTES);
  }
  if (step->in.format->components[0].word_bytes == 3)
    state->io.reader.stride_bytes = (int) src->stride_bytes[0];
  return src;
}

static gboolean
is_aligned (const CtsFrame *frame, guintptr bytes)
{
  guintptr bits = 0;
  for (int p = 0; p < CTS_MAX_PLANES; p++)
    bits |= (guintptr) frame->data[p] | frame->stride_bytes[p];
  return bits % bytes == 0;
}

/* Returns @dst, or its stand-in. Steps with no passes write whole words. */
static const CtsFrame *
find_target (Device *self, const CtsFrame *dst, GError **error)
{
  const CtsPlan *plan = self->base.plan;

  if (dst->on_device &&
      (plan->steps[plan->n_steps - 1].n_passes > 0 || is_aligned (dst, 4)))
    return dst;
  return cts_frame_alloc (&self->download, &plan->slots[CTS_SLOT_OUTPUT], error)
      ? &self->download
      : NULL;
}

/* Points the writers at @dst. @src is what is read. */
static void
bind_output (
    const CtsStep *step, CtsIo *io, const CtsFrame *src, const CtsFrame *dst)
{
  aim_at (io, step, dst);
  if (step->in.has_coverage || step->out.has_coverage) {
    const gboolean reads = step->in.has_coverage;
    const int plane = cts_layout_n_planes (reads ? &step->in : &step->out) - 1;
    io->coverage = (reads ? src : dst)->data[plane];
    io->coverage_stride_bytes = (int) (reads ? src : dst)->stride_bytes[plane];
  }
}

static gboolean
device_run (CtsBackend *base, int index, const CtsFrame *src,
    const CtsFrame *dst, GError **error)
{
  Device *self = (Device *) base;
  const CtsStep *step = &base->plan->steps[index];
  StepState *state = &self->steps[index];
  const gboolean builds =
      state->prepared.has_tables && !state->prepared.tables.are_built;

  if (builds &&
      !(reserve_work (self, state, error) &&
          place_tables (self, step, state, error)))
    return FALSE;
  if (step->is_batch &&
      !(cts_device_describe_batch (
            self, step, &state->prepared.work_bytes, error) &&
          reserve_work (self, state, error)))
    return FALSE;
  const CtsFrame *target = NULL;
  src = bind_input (self, step, state, src, error);
  if (!src || (dst && !(target = find_target (self, dst, error))))
    return FALSE;
  if (target)
    bind_output (step, &state->io, src, target);
  cts_device_aim_at_item (self, index);

  const CtsLaunch launch = {
    .step = step,
    .prepared = &state->prepared,
    .src = src,
    .dst = target,
    .io = &state->io,
    .mipmaps = state->arrays.mipmaps,
    .atlases = state->atlases.each,
    .color_tables = &state->lookup_tables.tables,
    .map = (const float *) state->lookup_tables.map_memory.data,
    .work = state->work_memory.data,
    .writer = &base->writer,
    .items = self->items,
    .n_items = step->is_batch ? base->batch->n_regions : 0,
    .stream = self->stream,
    .n_launches = &base->stats.launches,
    .gpu = &self->gpu,
    .overlap = self->gpu.overlaps && step->texture_memory == CTS_TEXTURE_PITCH,
  };
  if (!cts_cuda_check (
          cts_kernel_launch (&launch), "cudaLaunchKernelExC", error))
    return FALSE;
  state->prepared.tables.are_built = TRUE;
  state->table_half ^= builds;
  return target == dst || index < base->plan->n_steps - 1 ||
      cts_frame_copy (
          dst, target, &base->layouts[CTS_SLOT_OUTPUT], self->stream, error);
}

static gboolean
device_copy_frame (CtsBackend *base, const CtsFrame *dst, const CtsFrame *src,
    const CtsLayout *layout, GError **error)
{
  Device *self = (Device *) base;
  const CtsLaunch launch = { .src = src,
    .dst = dst,
    .stream = self->stream,
    .n_launches = &base->stats.launches,
    .overlap = self->gpu.overlaps };

  if (src->on_device && is_aligned (src, 16))
    return cts_cuda_check (
        cts_copy_launch (&launch, layout), "cudaLaunchKernelExC", error);
  return cts_uploader_copy (
      &self->uploader, dst, src, layout, base->n_threads, self->stream, error);
}

static void
device_free (CtsBackend *base)
{
  Device *self = (Device *) base;

  cts_uploader_clear (&self->uploader);
  cts_device_clear_tensor (self);
  if (self->event)
    CTS_CUDA (NULL, cudaEventDestroy, self->event);
  CTS_CUDA (NULL, cudaStreamDestroy, self->own_stream);
  g_hash_table_unref (self->settled);
  g_free (self);
}

CtsBackend *
cts_backend_new_cuda (GError **error)
{
  static const CtsBackendClass klass = {
    .name = "cuda",
    .takes_device_frames = TRUE,
    .runs_batches = TRUE,
    .nth_kernel = cts_kernel_table_nth,
    .prepare = device_prepare,
    .run = device_run,
    .forget_frames = device_forget_frames,
    .free = device_free,
    .alloc_frame = cts_frame_alloc,
    .free_frame = cts_frame_free,
    .copy_frame = device_copy_frame,
    .begin_tensor = cts_device_begin_tensor,
    .end_tensor = cts_device_end_tensor,
    .pack = cts_device_pack,
    .wait = device_wait,
    .set_stream = device_set_stream,
    .order_streams = device_order_streams,
    .count = device_count,
  };
  CtsCapabilities gpu;
  cudaStream_t stream = NULL;
  if (!cts_capabilities_query (&gpu, error) ||
      !CTS_CUDA (error, cudaStreamCreate, &stream))
    return NULL;

  Device *self = g_new0 (Device, 1);
  cts_backend_init (&self->base, &klass);
  self->gpu = gpu;
  self->settled = g_hash_table_new (NULL, NULL);
  self->stream = self->own_stream = stream;
  if (cts_capabilities_probe (&self->gpu, stream, error))
    return &self->base;
  device_free (&self->base);
  return NULL;
}
