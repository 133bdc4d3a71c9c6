/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "device/memory/atlas.h"

#include "device/check.h"

static void
clear (CtsAtlas *self)
{
  if (self->texture)
    CTS_CUDA (NULL, cudaDestroyTextureObject, self->texture);
  if (self->data)
    CTS_CUDA (NULL, cudaFree, self->data);
  *self = (CtsAtlas){ 0 };
}

static gboolean
allocate (CtsAtlas *self, GError **error)
{
  const CtsAtlasShape *shape = &self->shape;
  const int bits = shape->channel_bits, more = shape->channels > 2 ? bits : 0;
  if (!CTS_CUDA (error, cudaMallocPitch, &self->data, &self->stride_bytes,
          cts_atlas_count_row_bytes (shape), shape->size[1]))
    return FALSE;

  const struct cudaResourceDesc resource = {
    .resType = cudaResourceTypePitch2D,
    .res.pitch2D = { self->data,
        { bits, shape->channels > 1 ? bits : 0, more, more,
            cudaChannelFormatKindFloat },
        shape->size[0], shape->size[1], self->stride_bytes },
  };
  const struct cudaTextureDesc sampler = {
    .addressMode = { cudaAddressModeClamp, cudaAddressModeClamp },
    .filterMode = cudaFilterModeLinear,
  };
  return CTS_CUDA (error, cudaCreateTextureObject, &self->texture, &resource,
      &sampler, NULL);
}

static gboolean
replace (
    CtsAtlas *self, CtsAtlasShape shape, cudaStream_t stream, GError **error)
{
  if (!CTS_CUDA (error, cudaStreamSynchronize, stream))
    return FALSE;

  /* Once it has had to grow, it has room to spare for an animated crop. */
  for (int a = 0; a < 2 && self->data; a++)
    shape.size[a] += shape.size[a] / 8;
  clear (self);
  self->shape = shape;
  if (allocate (self, error))
    return TRUE;
  clear (self);
  return FALSE;
}

static bool
holds (const CtsAtlasShape *own, const CtsAtlasShape *wanted)
{
  return own->channels == wanted->channels &&
      own->channel_bits == wanted->channel_bits &&
      own->size[0] >= wanted->size[0] && own->size[1] >= wanted->size[1];
}

gboolean
cts_atlases_reserve (CtsAtlases *self, const CtsAtlasShape *shapes,
    cudaStream_t stream, GError **error)
{
  for (int s = 0; s < CTS_N_SOURCES; s++) {
    if (!shapes[s].channels || holds (&self->each[s].shape, &shapes[s]))
      continue;
    if (!replace (&self->each[s], shapes[s], stream, error))
      return FALSE;
    self->textures_created++;
  }
  return TRUE;
}

void
cts_atlases_count (const CtsAtlases *self, CtsStats *stats)
{
  stats->textures_created += self->textures_created;
  for (const CtsAtlas *it = self->each; it < self->each + CTS_N_SOURCES; it++) {
    stats->textures_live += it->texture != 0;
    stats->device_bytes += it->stride_bytes * it->shape.size[1];
  }
}

void
cts_atlases_clear (CtsAtlases *self)
{
  for (int s = 0; s < CTS_N_SOURCES; s++)
    clear (&self->each[s]);
}
