/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "device/memory/lookup-tables.h"

#include "plan/plan.h"

static const struct cudaTextureDesc interpolating = {
  .addressMode = { cudaAddressModeClamp, cudaAddressModeClamp,
      cudaAddressModeClamp },
  .filterMode = cudaFilterModeLinear,
};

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
  self->tables = (CtsColorTables){ .curve = self->tables.curve };
  g_clear_pointer (&self->lut, cts_lut_unref);
}

static void
clear_curve (CtsLookupTables *self)
{
  if (self->tables.curve)
    CTS_CUDA (NULL, cudaDestroyTextureObject, self->tables.curve);
  self->tables.curve = 0;
  cts_frame_free (&self->curve_memory);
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
  const struct cudaChannelFormatDesc format = { 32, 32, 32, 32,
    cudaChannelFormatKindFloat };
  const struct cudaExtent extent = { size, size, size };
  if (!CTS_CUDA (error, cudaMalloc3DArray, &self->cube, &format, extent, 0))
    return FALSE;

  const struct cudaMemcpy3DParms copy = {
    .srcPtr = { table->entries, size * 4 * sizeof (float), size, size },
    .dstArray = self->cube,
    .extent = extent,
    .kind = cudaMemcpyHostToDevice,
  };
  const struct cudaResourceDesc resource = {
    .resType = cudaResourceTypeArray,
    .res.array.array = self->cube,
  };
  if (!CTS_CUDA (error, cudaMemcpy3DAsync, &copy, stream) ||
      !CTS_CUDA (error, cudaCreateTextureObject, &self->tables.cube, &resource,
          &interpolating, NULL))
    return FALSE;
  self->textures_created++;
  return TRUE;
}

static CtsLayout
curve_layout (void)
{
  return (
      CtsLayout){ .format = cts_format_scratch (CTS_MODEL_GRAY, FALSE, TRUE),
    .width = CTS_CURVE_STEPS + 1,
    .height = 1 };
}

static gboolean
make_curve (CtsLookupTables *self, CtsCurveKind kind, cudaStream_t stream,
    GError **error)
{
  const CtsLayout layout = curve_layout ();
  const CtsCurve curve = { .kind = kind };
  float light[CTS_CURVE_STEPS + 1];
  const CtsFrame host = { .data = { (guint8 *) light },
    .stride_bytes = { sizeof light } };

  for (int i = 0; i <= CTS_CURVE_STEPS; i++)
    light[i] = cts_curve_decode (&curve, kind, (float) i / CTS_CURVE_STEPS);
  /* A copy from pageable memory has read it when the call returns. */
  if (!cts_frame_alloc (&self->curve_memory, &layout, error) ||
      !cts_frame_copy (&self->curve_memory, &host, &layout, stream, error))
    return FALSE;

  const struct cudaResourceDesc resource = {
    .resType = cudaResourceTypePitch2D,
    .res.pitch2D = { self->curve_memory.data[0],
        { 32, 0, 0, 0, cudaChannelFormatKindFloat }, layout.width, 1,
        self->curve_memory.stride_bytes[0] },
  };
  if (!CTS_CUDA (error, cudaCreateTextureObject, &self->tables.curve, &resource,
          &interpolating, NULL))
    return FALSE;
  self->curve = kind;
  self->textures_created++;
  return TRUE;
}

/* A table is too coarse for light that a later step filters. */
static gboolean
needs_curve (const CtsStep *step, CtsCurveKind *kind)
{
  for (int i = 0; i < step->ops.count; i++) {
    const CtsColorOpKind op = step->ops.list[i].kind;
    *kind = op == CTS_OP_DECODE_HLG ? CTS_CURVE_HLG : CTS_CURVE_PQ;
    if (op == CTS_OP_DECODE_PQ_QUICKLY ||
        (op == CTS_OP_DECODE_HLG && step->output == CTS_SLOT_OUTPUT))
      return TRUE;
  }
  return FALSE;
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
  CtsCurveKind kind = CTS_CURVE_PQ;
  const gboolean cube = needs_cube (step), curve = needs_curve (step, &kind);
  const gboolean keeps_curve =
      self->tables.curve ? curve && kind == self->curve : !curve;
  if (step->lut == self->lut && step->map == self->map &&
      (self->cube || !cube) && keeps_curve)
    return TRUE;
  if (!CTS_CUDA (error, cudaStreamSynchronize, stream))
    return FALSE;

  gboolean ok = TRUE;
  if (step->map != self->map)
    clear_map (self);
  if (step->lut != self->lut)
    clear_lut (self);
  if (!keeps_curve)
    clear_curve (self);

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
  if (ok && curve && !self->tables.curve)
    ok = make_curve (self, kind, stream, error);
  if (!ok) {
    CTS_CUDA (NULL, cudaStreamSynchronize, stream);
    cts_lookup_tables_clear (self);
  }
  return ok;
}

gsize
cts_lookup_tables_count_bytes (const CtsLookupTables *self)
{
  const CtsLayout curve = curve_layout ();
  return self->map_memory.bytes + self->lut_memory[CTS_LUT_1D].bytes +
      self->lut_memory[CTS_LUT_3D].bytes * (self->cube ? 2 : 1) +
      cts_frame_count_bytes (&self->curve_memory, &curve);
}

int
cts_lookup_tables_count_textures (const CtsLookupTables *self)
{
  return (self->tables.cube != 0) + (self->tables.curve != 0);
}
