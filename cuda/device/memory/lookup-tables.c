/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "device/memory/lookup-tables.h"

static void
clear_curve (CtsLookupTables *self)
{
  cts_device_buffer_clear (&self->curve_memory);
  g_clear_pointer (&self->curve_owner, cts_curve_unref);
  self->curve = self->tables.curve = NULL;
}

static void
clear_map (CtsLookupTables *self)
{
  cts_device_buffer_clear (&self->map_memory);
  g_clear_pointer (&self->map, cts_remap_table_unref);
}

static void
clear_lut (CtsLookupTables *self)
{
  for (int id = 0; id < CTS_N_LUTS; id++) {
    if (self->tables.luts[id])
      CTS_CUDA (NULL, cudaDestroyTextureObject, self->tables.luts[id]);
    if (self->arrays[id])
      CTS_CUDA (NULL, cudaFreeArray, self->arrays[id]);
    self->tables.luts[id] = 0;
    self->arrays[id] = NULL;
  }
  g_clear_pointer (&self->lut, cts_lut_unref);
  self->lut_bytes = self->textures_live = 0;
}

void
cts_lookup_tables_clear (CtsLookupTables *self)
{
  clear_curve (self);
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
  const gsize size = table->size, row_bytes = size * 4 * sizeof (float);
  const gsize other = id == CTS_LUT_3D ? size : 1;
  const struct cudaChannelFormatDesc format = { 32, 32, 32, 32,
    cudaChannelFormatKindFloat };
  /* An extent of 0 makes the array one-dimensional. */
  const struct cudaExtent extent = { size, other > 1 ? other : 0,
    other > 1 ? other : 0 };
  if (!CTS_CUDA (
          error, cudaMalloc3DArray, &self->arrays[id], &format, extent, 0))
    return FALSE;
  self->lut_bytes += row_bytes * other * other;

  const struct cudaMemcpy3DParms copy = {
    .srcPtr = { table->entries, row_bytes, size, other },
    .dstArray = self->arrays[id],
    .extent = { size, other, other },
    .kind = cudaMemcpyHostToDevice,
  };
  const struct cudaResourceDesc resource = {
    .resType = cudaResourceTypeArray,
    .res.array.array = self->arrays[id],
  };
  const struct cudaTextureDesc sampler = {
    .addressMode = { cudaAddressModeClamp, cudaAddressModeClamp,
        cudaAddressModeClamp },
    .filterMode = cudaFilterModeLinear,
  };
  if (!CTS_CUDA (error, cudaMemcpy3DAsync, &copy, stream) ||
      !CTS_CUDA (error, cudaCreateTextureObject, &self->tables.luts[id],
          &resource, &sampler, NULL))
    return FALSE;
  self->textures_created++;
  self->textures_live++;
  return TRUE;
}

gboolean
cts_lookup_tables_prepare (CtsLookupTables *self, const CtsStep *step,
    cudaStream_t stream, GError **error)
{
  if (step->curve == self->curve && step->lut == self->lut &&
      step->map == self->map)
    return TRUE;
  if (!CTS_CUDA (error, cudaStreamSynchronize, stream))
    return FALSE;

  gboolean ok = TRUE;
  if (step->curve != self->curve)
    clear_curve (self);
  if (step->map != self->map)
    clear_map (self);
  if (step->lut != self->lut)
    clear_lut (self);

  if (step->curve && !self->curve) {
    self->curve_owner = cts_curve_ref (step->curve_owner);
    self->curve = step->curve;
    ok = copy_floats (
        &self->curve_memory, self->curve, CTS_CURVE_ENTRIES, stream, error);
    self->tables.curve = (const float *) self->curve_memory.data;
  }
  if (ok && step->map && !self->map) {
    self->map = cts_remap_table_ref (step->map);
    ok = copy_floats (&self->map_memory, self->map->positions,
        (gsize) 2 * self->map->width * self->map->height, stream, error);
  }
  if (step->lut && !self->lut) {
    self->lut = cts_lut_ref (step->lut);
    for (int id = 0; ok && id < CTS_N_LUTS; id++)
      ok = !self->lut->tables[id].size || copy_lut (self, id, stream, error);
  }
  if (!ok) {
    CTS_CUDA (NULL, cudaStreamSynchronize, stream);
    cts_lookup_tables_clear (self);
  }
  return ok;
}
