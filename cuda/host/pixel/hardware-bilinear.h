/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* CUDA's texture unit in software, rounding as the hardware was measured to
 * round. One texture is one component of a plane. */
#pragma once

#include "host/pixel/word.h"
#include "plan/filter/filters.h"
#include "plan/color/pixel.h"

typedef struct {
  const guint8 *data;
  gsize stride_bytes;
  CtsComponent component; /* its plane is not used */
  int size[2]; /* in texels, along x and y */
} CtsTexture;

/* The unit interpolates 16-bit fractions; a code times this is one. Codes of 9
 * to 15 bits count as lying at the top of a 16-bit texel. */
CTS_INLINE uint32_t
cts_texture_gain (CtsComponent component)
{
  return 65535u / ((1u << component.bits) - 1);
}

/* The word at whole coordinates inside the texture. */
CTS_INLINE uint32_t
cts_texture_word (const CtsTexture *texture, int x, int y)
{
  const int word_bytes = texture->component.word_bytes;
  const guint8 *row = texture->data + y * texture->stride_bytes;
  return cts_word_read (row + (gsize) x * word_bytes, word_bytes);
}

/* The code at whole coordinates, clamped to the texture. */
CTS_INLINE uint32_t
cts_texture_texel (const CtsTexture *texture, int x, int y)
{
  return cts_component_get (texture->component,
      cts_texture_word (texture, cts_clampi (x, 0, texture->size[0] - 1),
          cts_clampi (y, 0, texture->size[1] - 1)));
}

/* A position in texels, within 2^22 of 0, as the unit holds it: in 256ths of
 * a texel from the first texel's centre. */
CTS_INLINE int
cts_texture_fixed (double position)
{
  const double scaled = (position - .5) * 256 + .5;
  const int whole = (int) scaled;
  return whole - (whole > scaled);
}

/* The bilinear fetch at positions from cts_texture_fixed(), in 65535ths. */
CTS_INLINE uint32_t
cts_texture_bilinear (const CtsTexture *texture, int fixed_x, int fixed_y)
{
  const int x = fixed_x >> 8, y = fixed_y >> 8;
  const uint32_t a = fixed_x & 255, b = fixed_y & 255;
  const uint32_t both = (a * b + 128) >> 8;
  const uint32_t sum =
      (256 - a - b + both) * cts_texture_texel (texture, x, y) +
      (a - both) * cts_texture_texel (texture, x + 1, y) +
      (b - both) * cts_texture_texel (texture, x, y + 1) +
      both * cts_texture_texel (texture, x + 1, y + 1);
  return (sum * cts_texture_gain (texture->component) + 128) >> 8;
}
