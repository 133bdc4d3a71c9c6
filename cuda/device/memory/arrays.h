/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The CUDA arrays behind texture-memory=array and mipmap. */
#pragma once

#include "device/memory/textures.h"

/* What arrays were made for; they are kept while it stays the same. */
typedef struct {
  const CtsFormat *format;
  CtsTextureMemory memory;
  CtsTexelMode texel_mode;
  int max_anisotropy;
  CtsAddress address[2];
  int sizes[CTS_N_SOURCES][3]; /* width, height, components */
} CtsArraysKey;

/* A zeroed structure is empty. */
typedef struct {
  CtsArraysKey key;
  CtsLayout layout;
  /* By component; an array stands at the first of those that share it. */
  cudaArray_t arrays[4];
  cudaTextureObject_t textures[4];
  CtsMipmap mipmaps[CTS_N_SOURCES];
  guint64 bytes, textures_created, textures_live;
} CtsArrays;

/* Makes what @step needs, which may be nothing. Waits for @stream before it
 * destroys anything. */
gboolean cts_arrays_prepare (CtsArrays *self, const CtsStep *step,
    CtsTexelMode texel_mode, cudaStream_t stream, GError **error);

/* For texture-memory=array. A frame cannot be copied directly if its rows end
 * inside a texel and have no padding. */
gboolean cts_arrays_can_fill (
    const CtsArrays *self, const CtsCapabilities *gpu, const CtsFrame *frame);
gboolean cts_arrays_fill (CtsArrays *self, const CtsFrame *frame,
    cudaStream_t stream, GError **error);

/* The GPU must be done with them. */
void cts_arrays_clear (CtsArrays *self);
