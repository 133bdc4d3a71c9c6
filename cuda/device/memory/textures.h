/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Binds frames as texture objects, and keeps them for recycled buffers. */
#pragma once

#include "device/kernel.h"

/* More frames than a decoder and a few queues keep in flight. */
#define CTS_MAX_BINDINGS 128

typedef struct {
  CtsFrame frame;
  CtsTexelMode texel_mode;
  guint64 last_use;
  cudaTextureObject_t textures[4]; /* by component; equal where shared */
} CtsBinding;

/* A zeroed structure is empty. All its bindings have one layout. */
typedef struct {
  CtsBinding bindings[CTS_MAX_BINDINGS];
  int n_bindings;
  int next; /* after the last one used, since a pool's buffers come in turn */
  guint64 clock, created, live;
} CtsTextures;

/* Whether the texture unit can read @frame where it lies. */
gboolean cts_textures_can_bind (
    const CtsCapabilities *gpu, const CtsFrame *frame, const CtsLayout *layout);

/* The texels through which @texel_mode shows the words of component @c. */
typedef struct {
  struct cudaChannelFormatDesc format;
  int width, height;
  int row_bytes;
} CtsTexels;

CtsTexels cts_texels_of (
    const CtsLayout *layout, int c, CtsTexelMode texel_mode);

/* A texture of component @c, backed by @array if that is not NULL, and
 * otherwise by @frame. */
gboolean cts_texture_create (cudaTextureObject_t *texture,
    const CtsFrame *frame, cudaArray_t array, const CtsLayout *layout, int c,
    CtsTexelMode texel_mode, GError **error);

/* Valid until the next call. Waits for @stream, the only one that may use
 * these textures, when it has to destroy some to make room. */
const CtsBinding *cts_textures_bind (CtsTextures *self, const CtsFrame *frame,
    const CtsLayout *layout, CtsTexelMode texel_mode, cudaStream_t stream,
    GError **error);

/* The GPU must be done with them. */
void cts_textures_clear (CtsTextures *self);
