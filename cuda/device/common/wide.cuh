/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reading a plane 16 bytes at a time. It is bound as a 1D texture, which is
 * twice as fast as a pitched one. So nothing clamps: what lies outside it must
 * weigh nothing. */
#pragma once

#include "device/common/fetch.cuh"

struct WideTexels {
  const cudaTextureObject_t texture;
  const int stride; /* in texels; 0 for an array */
  const bool normalized;

  __device__ __forceinline__ WideTexels (const CtsReader &reader, int c)
      : texture (reader.textures[c]), stride (reader.wide_strides[c]),
        normalized (reader.texel_mode == CTS_TEXELS_WIDE_NORMALIZED)
  {
  }

  __device__ __forceinline__ bool are_plain () const
  {
    return stride && !normalized;
  }

  __device__ __forceinline__ uint4 fetch_plain (int x, int y) const
  {
    return tex1Dfetch<uint4> (texture, y * stride + x);
  }

  __device__ __forceinline__ uint4 fetch_normalized (int x, int y) const
  {
    const int at = 2 * (y * stride + x);
    return words_of_channels (
        tex1Dfetch<float4> (texture, at), tex1Dfetch<float4> (texture, at + 1));
  }

  __device__ __forceinline__ uint4 fetch_from_array (int x, int y) const
  {
    return tex2D<uint4> (texture, x + .5f, y + .5f);
  }

  /* Gives @use a function that fetches a texel of whichever kind they are. */
  template <typename Use>
  __device__ __forceinline__ void with_fetch (Use use) const
  {
    if (are_plain ())
      use ([&] (int x, int y) { return fetch_plain (x, y); });
    else if (!normalized)
      use ([&] (int x, int y) { return fetch_from_array (x, y); });
    else if (stride)
      use ([&] (int x, int y) { return fetch_normalized (x, y); });
    else
      use ([&] (int x, int y) {
        return fetch_normalized_words (texture, x + .5f, y + .5f);
      });
  }
};
