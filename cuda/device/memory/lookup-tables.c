/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "device/memory/lookup-tables.h"

static void
clear_map (CtsLookupTables *self)
{
  cts_device_buffer_clear (&self->map_memory);
  g_clear_pointer (&self->map, cts_remap_table_unref);
}

static void
clear_lut (CtsLookupTables *self)
{
  if (self->tables.cube)
    CTS_CUDA (NULL, cudaDestroyTextureObject, self->tables.cube);
  if (self->cube)
    CTS_CUDA (NULL, cudaFreeArray, self->cube);
  for (int id = 0; id < CTS_N_LUTS; id++)
    cts_device_buffer_clear (&self->lut_memory[id]);
  self->cube = NULL;
  self->tables = (CtsColorTables){ 0 };
  g_clear_pointer (&self->lut, cts_lut_unref);
}

void
cts_lookup_tables_clear (CtsLookupTables *self)
{
  clear_map (self);
  clear_lut (self);
}

static gboolean
copy_floats (CtsDeviceBuffer *to, const float *from, gsize count,
    cudaStream_t stream, GError **error)
{
  return cts_device_buffer_resize (to, count * sizeof *from, error) &&
      CTS_CUDA (error, cudaMemcpyAsync, to->data, from, to->bytes,
          cudaMemcpyHostToDevice, stream);
}

static gboolean
copy_lut (
    CtsLookupTables *self, CtsLutId id, cudaStream_t stream, GError **error)
{
  const CtsLutTable *table = &self->lut->tables[id];
  const gsize size = table->size;
  if (size &&
      !copy_floats (&self->lut_memory[id], table->entries,
          4 * (id == CTS_LUT_3D ? size * size * size : size), stream, error))
    return FALSE;
  self->tables.entries[id] = (const float *) self->lut_memory[id].data;
  return TRUE;
}

static gboolean
make_cube (CtsLookupTables *self, cudaStream_t stream, GError **error)
{
  const CtsLutTable *table = &self->lut->tables[CTS_LUT_3D];
  const gsize size = table->size;
  const struct cudaChannelFormatDesc format = { 16, 16, 16, 16,
    cudaChannelFormatKindFloat };
  const struct cudaExtent extent = { size, size, size };
  if (!CTS_CUDA (error, cudaMalloc3DArray, &self->cube, &format, extent, 0))
    return FALSE;

  /* Halves are finer than the texture unit's weights, and twice as fast. A copy
   * from pageable memory has read it when the call returns. */
  const gsize count = 4 * size * size * size;
  g_autofree guint16 *halves = g_try_new (guint16, count);
  if (!halves) {
    g_set_error (error, CTS_ERROR, CTS_ERROR_MEMORY,
        "Not enough memory to upload a 3D table of size %d", table->size);
    return FALSE;
  }
  for (gsize i = 0; i < count; i++)
    halves[i] = (guint16) cts_float_to_half (table->entries[i]);
  const struct cudaMemcpy3DParms copy = {
    .srcPtr = { halves, size * 4 * sizeof *halves, size, size },
    .dstArray = self->cube,
    .extent = extent,
    .kind = cudaMemcpyHostToDevice,
  };
  const struct cudaResourceDesc resource = {
    .resType = cudaResourceTypeArray,
    .res.array.array = self->cube,
  };
  const struct cudaTextureDesc sampler = {
    .addressMode = { cudaAddressModeClamp, cudaAddressModeClamp,
        cudaAddressModeClamp },
    .filterMode = cudaFilterModeLinear,
  };
  if (!CTS_CUDA (error, cudaMemcpy3DAsync, &copy, stream) ||
      !CTS_CUDA (error, cudaCreateTextureObject, &self->tables.cube, &resource,
          &sampler, NULL))
    return FALSE;
  self->textures_created++;
  return TRUE;
}

static gboolean
needs_cube (const CtsStep *step)
{
  for (int i = 0; i < step->ops.count; i++)
    if (step->ops.list[i].kind == CTS_OP_TRILINEAR)
      return step->ops.list[i].domain.interpolate;
  return FALSE;
}

gboolean
cts_lookup_tables_prepare (CtsLookupTables *self, const CtsStep *step,
    cudaStream_t stream, GError **error)
{
  const gboolean cube = needs_cube (step);
  if (step->lut == self->lut && step->map == self->map && (self->cube || !cube))
    return TRUE;
  if (!CTS_CUDA (error, cudaStreamSynchronize, stream))
    return FALSE;

  gboolean ok = TRUE;
  if (step->map != self->map)
    clear_map (self);
  if (step->lut != self->lut)
    clear_lut (self);

  if (step->map && !self->map) {
    self->map = cts_remap_table_ref (step->map);
    ok = copy_floats (&self->map_memory, self->map->positions,
        (gsize) 2 * self->map->width * self->map->height, stream, error);
  }
  if (step->lut && !self->lut) {
    self->lut = cts_lut_ref (step->lut);
    for (int id = 0; ok && id < CTS_N_LUTS; id++)
      ok = copy_lut (self, id, stream, error);
  }
  if (ok && cube && self->lut && !self->cube)
    ok = make_cube (self, stream, error);
  if (!ok) {
    CTS_CUDA (NULL, cudaStreamSynchronize, stream);
    cts_lookup_tables_clear (self);
  }
  return ok;
}

gsize
cts_lookup_tables_count_bytes (const CtsLookupTables *self)
{
  return self->map_memory.bytes + self->lut_memory[CTS_LUT_1D].bytes +
      self->lut_memory[CTS_LUT_3D].bytes * (self->cube ? 3 : 2) / 2;
}
