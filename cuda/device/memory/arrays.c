/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "device/memory/arrays.h"

#include <string.h>

#include "device/check.h"

static void
destroy_texture (CtsArrays *self, cudaTextureObject_t texture)
{
  if (!texture)
    return;
  CTS_CUDA (NULL, cudaDestroyTextureObject, texture);
  self->textures_live--;
}

static void
count_texture (CtsArrays *self)
{
  self->textures_created++;
  self->textures_live++;
}

void
cts_arrays_clear (CtsArrays *self)
{
  for (int c = 0; c < 4; c++)
    if (self->arrays[c]) {
      destroy_texture (self, self->textures[c]);
      CTS_CUDA (NULL, cudaFreeArray, self->arrays[c]);
    }
  for (int s = 0; s < CTS_N_SOURCES; s++) {
    const CtsMipmap *mipmap = &self->mipmaps[s];
    destroy_texture (self, mipmap->texture);
    for (int l = 0; l < CTS_MAX_LEVELS && mipmap->levels[l]; l++)
      CTS_CUDA (NULL, cudaDestroySurfaceObject, mipmap->levels[l]);
    if (mipmap->array)
      CTS_CUDA (NULL, cudaFreeMipmappedArray, mipmap->array);
  }
  *self = (CtsArrays){ .textures_created = self->textures_created };
}

static gboolean
make_arrays (CtsArrays *self, CtsTexelMode texel_mode, GError **error)
{
  const CtsComponent *components = self->layout.format->components;
  for (int c = 0; c < 4 && components[c].bits; c++) {
    if (c > 0 &&
        cts_components_share_words (components[c], components[c - 1])) {
      self->textures[c] = self->textures[c - 1];
      continue;
    }
    const CtsTexels texels = cts_texels_of (&self->layout, c, texel_mode);
    if (!CTS_CUDA (error, cudaMallocArray, &self->arrays[c], &texels.format,
            texels.width, texels.height,
            texel_mode == CTS_TEXELS_WORDS ? cudaArrayTextureGather : 0) ||
        !cts_texture_create (&self->textures[c], NULL, self->arrays[c],
            &self->layout, c, texel_mode, error))
      return FALSE;
    count_texture (self);
    self->bytes += (guint64) texels.row_bytes * texels.height;
  }
  return TRUE;
}

static enum cudaTextureAddressMode
hardware_address (CtsAddress address)
{
  /* The kernel mixes the border in, as it does for `auto`. */
  if (address == CTS_ADDRESS_WRAP)
    return cudaAddressModeWrap;
  return address == CTS_ADDRESS_MIRROR ? cudaAddressModeMirror
                                       : cudaAddressModeClamp;
}

static gboolean
make_mipmap (CtsArrays *self, const CtsArraysKey *key, int s, GError **error)
{
  CtsMipmap *mipmap = &self->mipmaps[s];
  mipmap->width = key->sizes[s][0];
  mipmap->height = key->sizes[s][1];
  mipmap->count = key->sizes[s][2];
  mipmap->n_levels = (int) g_bit_storage (MAX (mipmap->width, mipmap->height));

  const int channels = mipmap->count == 3 ? 4 : mipmap->count;
  const struct cudaChannelFormatDesc format = { 16, channels > 1 ? 16 : 0,
    channels > 2 ? 16 : 0, channels > 2 ? 16 : 0,
    cudaChannelFormatKindUnsigned };
  const struct cudaExtent extent = { mipmap->width, mipmap->height, 0 };
  if (!CTS_CUDA (error, cudaMallocMipmappedArray, &mipmap->array, &format,
          extent, mipmap->n_levels, cudaArraySurfaceLoadStore))
    return FALSE;
  self->bytes +=
      (guint64) mipmap->width * mipmap->height * channels * 2 * 4 / 3;

  for (int l = 0; l < mipmap->n_levels; l++) {
    struct cudaResourceDesc level = { .resType = cudaResourceTypeArray };
    if (!CTS_CUDA (error, cudaGetMipmappedArrayLevel, &level.res.array.array,
            mipmap->array, l) ||
        !CTS_CUDA (error, cudaCreateSurfaceObject, &mipmap->levels[l], &level))
      return FALSE;
  }

  const struct cudaResourceDesc resource = {
    .resType = cudaResourceTypeMipmappedArray,
    .res.mipmap.mipmap = mipmap->array,
  };
  const struct cudaTextureDesc sampler = {
    .addressMode = { hardware_address (key->address[0]),
        hardware_address (key->address[1]) },
    .filterMode = cudaFilterModeLinear,
    .readMode = cudaReadModeNormalizedFloat,
    .normalizedCoords = 1,
    .maxAnisotropy = key->max_anisotropy,
    .mipmapFilterMode = cudaFilterModeLinear,
    .maxMipmapLevelClamp = (float) (mipmap->n_levels - 1),
    .disableTrilinearOptimization = 1,
  };
  if (!CTS_CUDA (error, cudaCreateTextureObject, &mipmap->texture, &resource,
          &sampler, NULL))
    return FALSE;
  count_texture (self);
  return TRUE;
}

static void
init_key (CtsArraysKey *key, const CtsStep *step, CtsTexelMode texel_mode)
{
  /* Keys are compared as bytes, padding and all. */
  memset (key, 0, sizeof *key);
  if (step->texture_memory == CTS_TEXTURE_PITCH)
    return;
  key->memory = step->texture_memory;
  key->format = step->in.format;
  key->texel_mode = texel_mode;
  if (key->memory == CTS_TEXTURE_ARRAY) {
    key->sizes[0][0] = step->in.width;
    key->sizes[0][1] = cts_layout_rows (&step->in, 0);
    return;
  }

  key->max_anisotropy = step->warp.max_anisotropy;
  for (int a = 0; a < 2; a++)
    key->address[a] = step->warp.address[a];
  for (int p = 0; p < step->n_passes; p++)
    for (int s = 0; s < CTS_N_SOURCES; s++) {
      const CtsSource *source = &step->passes[p].sources[s];
      key->sizes[s][0] = source->plane.size[0];
      key->sizes[s][1] = source->plane.size[1];
      key->sizes[s][2] = MAX (key->sizes[s][2], source->count);
    }
}

gboolean
cts_arrays_prepare (CtsArrays *self, const CtsStep *step,
    CtsTexelMode texel_mode, cudaStream_t stream, GError **error)
{
  CtsArraysKey key;
  init_key (&key, step, texel_mode);
  /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison) */
  if (memcmp (&key, &self->key, sizeof key) == 0)
    return TRUE;
  if (!CTS_CUDA (error, cudaStreamSynchronize, stream))
    return FALSE;
  cts_arrays_clear (self);
  self->layout = step->in;

  gboolean ok =
      key.memory != CTS_TEXTURE_ARRAY || make_arrays (self, texel_mode, error);
  for (int s = 0; ok && s < CTS_N_SOURCES; s++)
    ok = !key.sizes[s][2] || make_mipmap (self, &key, s, error);
  if (ok)
    memcpy (&self->key, &key, sizeof key);
  else
    cts_arrays_clear (self);
  return ok;
}

gboolean
cts_arrays_can_fill (
    const CtsArrays *self, const CtsCapabilities *gpu, const CtsFrame *frame)
{
  if (frame->on_device)
    return cts_textures_can_bind (gpu, frame, &self->layout);
  for (int c = 0; c < 4; c++)
    if (self->arrays[c] &&
        cts_texels_of (&self->layout, c, self->key.texel_mode).row_bytes >
            cts_layout_row_bytes (
                &self->layout, self->layout.format->components[c].plane))
      return FALSE;
  return TRUE;
}

gboolean
cts_arrays_fill (
    CtsArrays *self, const CtsFrame *frame, cudaStream_t stream, GError **error)
{
  for (int c = 0; c < 4; c++) {
    if (!self->arrays[c])
      continue;
    const CtsTexels texels =
        cts_texels_of (&self->layout, c, self->key.texel_mode);
    const int plane = self->layout.format->components[c].plane;
    if (!CTS_CUDA (error, cudaMemcpy2DToArrayAsync, self->arrays[c], 0, 0,
            frame->data[plane], frame->stride_bytes[plane], texels.row_bytes,
            texels.height,
            frame->on_device ? cudaMemcpyDeviceToDevice
                             : cudaMemcpyHostToDevice,
            stream))
      return FALSE;
  }
  return TRUE;
}
