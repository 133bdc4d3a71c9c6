/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "device/memory/textures.h"

#include "device/check.h"

gboolean
cts_textures_can_bind (
    const CtsCapabilities *gpu, const CtsFrame *frame, const CtsLayout *layout)
{
  /* A 1D texture has 2^28 texels at most. */
  const gsize most_bytes =
      (gsize) (layout->format->components[0].word_bytes == 3 ? 4 : 8) << 28;

  if (!frame->on_device)
    return FALSE;
  for (int p = cts_layout_n_planes (layout) - 1; p >= 0; p--)
    if ((guintptr) frame->data[p] % gpu->base_alignment != 0 ||
        frame->stride_bytes[p] % gpu->pitch_alignment != 0 ||
        frame->stride_bytes[p] > (gsize) gpu->max_pitch_bytes ||
        frame->stride_bytes[p] * cts_layout_rows (layout, p) > most_bytes)
      return FALSE;
  return TRUE;
}

CtsTexels
cts_texels_of (const CtsLayout *layout, int c, CtsTexelMode texel_mode)
{
  const CtsComponent component = layout->format->components[c];
  int width = cts_div_up (layout->width, cts_format_sub (layout->format, c, 0));
  int bits = 8 * component.word_bytes, channels = 1;
  if (texel_mode == CTS_TEXELS_WIDE) {
    width = cts_div_up (width * component.word_bytes, CTS_WIDE_BYTES);
    bits = 32;
    channels = 4;
  } else if (texel_mode == CTS_TEXELS_WIDE_NORMALIZED ||
      (texel_mode == CTS_TEXELS_QUADS_NORMALIZED && bits > 8)) {
    width = cts_div_up (width * component.word_bytes, CTS_WIDE_BYTES / 2);
    bits = 16;
    channels = 4;
  } else if (texel_mode == CTS_TEXELS_QUADS ||
      texel_mode == CTS_TEXELS_QUADS_NORMALIZED) {
    width = cts_div_up (width, 4);
    channels = 4;
  } else if (texel_mode != CTS_TEXELS_WORDS) {
    bits = texel_mode == CTS_TEXELS_LINEAR
        ? cts_component_channel_bits (component)
        : MIN (bits, 16);
    channels = 8 * component.word_bytes / bits;
  }
  return (CtsTexels){
    .format = { bits, channels > 1 ? bits : 0, channels > 2 ? bits : 0,
        channels > 2 ? bits : 0, cudaChannelFormatKindUnsigned },
    .width = width,
    .height = cts_layout_rows (layout, component.plane),
    .row_bytes = width * channels * bits / 8,
  };
}

gboolean
cts_texture_create (cudaTextureObject_t *texture, const CtsFrame *frame,
    cudaArray_t array, const CtsLayout *layout, int c, CtsTexelMode texel_mode,
    GError **error)
{
  const int plane = layout->format->components[c].plane;
  const CtsTexels texels = cts_texels_of (layout, c, texel_mode);
  struct cudaResourceDesc resource = { .resType = cudaResourceTypeArray,
    .res.array.array = array };
  const int triple_bytes =
      texel_mode >= CTS_TEXELS_WIDE && texel_mode <= CTS_TEXELS_QUADS_NORMALIZED
      ? 8
      : 4;
  if (layout->format->components[c].word_bytes == 3)
    resource = (struct cudaResourceDesc){
      .resType = cudaResourceTypeLinear,
      .res.linear = { frame->data[plane],
          { 32, 8 * triple_bytes - 32, 0, 0, cudaChannelFormatKindUnsigned },
          frame->stride_bytes[plane] * (texels.height - 1) +
              (gsize) cts_div_up (3 * layout->width, triple_bytes) *
                  triple_bytes },
    };
  else if (!array &&
      (texel_mode == CTS_TEXELS_WIDE ||
          texel_mode == CTS_TEXELS_WIDE_NORMALIZED))
    resource = (struct cudaResourceDesc){
      .resType = cudaResourceTypeLinear,
      .res.linear = { frame->data[plane], texels.format,
          frame->stride_bytes[plane] * (texels.height - 1) + texels.row_bytes },
    };
  else if (!array)
    resource = (struct cudaResourceDesc){
      .resType = cudaResourceTypePitch2D,
      .res.pitch2D = { frame->data[plane], texels.format, texels.width,
          texels.height, frame->stride_bytes[plane] },
    };
  /* The step folds the address mode into weights and positions, because the
   * hardware knows the plane's edges and not the picture's. */
  const struct cudaTextureDesc sampler = {
    .addressMode = { cudaAddressModeClamp, cudaAddressModeClamp },
    .filterMode = texel_mode == CTS_TEXELS_LINEAR ? cudaFilterModeLinear
                                                  : cudaFilterModePoint,
    .readMode = texel_mode == CTS_TEXELS_LINEAR ||
            texel_mode == CTS_TEXELS_NORMALIZED ||
            texel_mode == CTS_TEXELS_WIDE_NORMALIZED ||
            texel_mode == CTS_TEXELS_QUADS_NORMALIZED
        ? cudaReadModeNormalizedFloat
        : cudaReadModeElementType,
  };
  return CTS_CUDA (
      error, cudaCreateTextureObject, texture, &resource, &sampler, NULL);
}

static void
unbind (CtsTextures *self, const CtsBinding *binding)
{
  for (int c = 0; c < 4; c++) {
    cudaTextureObject_t texture = binding->textures[c];
    if (texture && (c == 0 || texture != binding->textures[c - 1])) {
      CTS_CUDA (NULL, cudaDestroyTextureObject, texture);
      self->live--;
    }
  }
}

static gboolean
bind_components (CtsTextures *self, CtsBinding *binding,
    const CtsLayout *layout, GError **error)
{
  const CtsComponent *components = layout->format->components;
  for (int c = 0; c < 4 && components[c].bits; c++) {
    if (c > 0 &&
        cts_components_share_words (components[c], components[c - 1])) {
      binding->textures[c] = binding->textures[c - 1];
      continue;
    }
    cudaTextureObject_t texture = 0;
    if (!cts_texture_create (&texture, &binding->frame, NULL, layout, c,
            binding->texel_mode, error)) {
      unbind (self, binding);
      return FALSE;
    }
    binding->textures[c] = texture;
    self->created++;
    self->live++;
  }
  return TRUE;
}

/* Drops every binding not used in the last half-cache of frames. That is at
 * least half of them, so a source with no pool seldom makes us wait. */
static void
evict (CtsTextures *self)
{
  int kept = 0;
  for (int i = 0; i < self->n_bindings; i++) {
    if (self->clock - self->bindings[i].last_use < CTS_MAX_BINDINGS / 2)
      self->bindings[kept++] = self->bindings[i];
    else
      unbind (self, &self->bindings[i]);
  }
  self->n_bindings = kept;
}

static gboolean
is_same_frame (const CtsFrame *a, const CtsFrame *b, const CtsLayout *layout)
{
  if (a->memory_id != b->memory_id || a->data[0] != b->data[0])
    return FALSE;
  for (int p = cts_layout_n_planes (layout) - 1; p >= 0; p--)
    if (a->data[p] != b->data[p] || a->stride_bytes[p] != b->stride_bytes[p])
      return FALSE;
  return TRUE;
}

const CtsBinding *
cts_textures_bind (CtsTextures *self, const CtsFrame *frame,
    const CtsLayout *layout, CtsTexelMode texel_mode, cudaStream_t stream,
    GError **error)
{
  self->clock++;
  for (int i = 0; i < self->n_bindings; i++) {
    self->next = self->next < self->n_bindings ? self->next : 0;
    CtsBinding *binding = &self->bindings[self->next++];
    if (binding->texel_mode == texel_mode &&
        is_same_frame (&binding->frame, frame, layout)) {
      binding->last_use = self->clock;
      return binding;
    }
  }

  if (self->n_bindings == CTS_MAX_BINDINGS) {
    if (!CTS_CUDA (error, cudaStreamSynchronize, stream))
      return NULL;
    evict (self);
  }
  CtsBinding *binding = &self->bindings[self->n_bindings];
  *binding = (CtsBinding){
    .frame = *frame, .texel_mode = texel_mode, .last_use = self->clock
  };
  if (!bind_components (self, binding, layout, error))
    return NULL;
  self->n_bindings++;
  return binding;
}

void
cts_textures_clear (CtsTextures *self)
{
  for (int i = 0; i < self->n_bindings; i++)
    unbind (self, &self->bindings[i]);
  self->n_bindings = 0;
}
