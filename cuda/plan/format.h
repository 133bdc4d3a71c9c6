/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Components within their words, and where their samples lie. */
#pragma once

#include "plan/portable.h"

G_BEGIN_DECLS

/* With no subsampling, in 16 bits or in single precision. */
const CtsFormat *cts_format_scratch (
    CtsModel model, gboolean alpha, gboolean floats);
/* YUV in 16 bits, with half as much chroma across. */
const CtsFormat *cts_format_scratch_subsampled (int sub_y);

/* Four planes of 16 bits, for YUV or RGB. */
const CtsFormat *cts_format_deep_alpha (CtsModel model);

/* A row as a run of like words, whatever components they hold. One of 4 bytes
 * has three samples of 10 bits, and then one of 2. */
typedef struct {
  int bytes, shift, bits;
} CtsLanes;

/* A row in which the same four components follow each other over and over. */
typedef struct {
  int order[4];
  CtsLanes lanes;
} CtsPacking;

/* With no padding. */
gsize cts_layout_count_bytes (const CtsLayout *layout);

/* The depth whose tolerance its samples must keep. */
int cts_layout_needed_bits (const CtsLayout *layout);

CtsLanes cts_format_get_lanes (const CtsFormat *format);
/* NULL unless @format's words are too long for the kernels. */
const CtsPacking *cts_format_get_packing (const CtsFormat *format);

/* The widened code of 0, and the distance from there to that of 1. */
#define CTS_WIDENED_ZERO 16384
#define CTS_WIDENED_ONE 32768

CTS_INLINE uint32_t
cts_component_get (CtsComponent component, uint32_t word)
{
  return (word >> component.shift) & ((1u << component.bits) - 1);
}

CTS_INLINE bool
cts_component_is_float (CtsComponent component)
{
  return component.type == CTS_TYPE_FLOAT;
}

/* A half's bits, moved to a float's places, are that number over 2^112. */
CTS_INLINE float
cts_half_to_float (uint32_t half)
{
  return cts_bits_float ((half & 0x8000u) << 16 | (half & 0x7fffu) << 13) *
      0x1p112f;
}

/* The nearest finite half. */
CTS_INLINE uint32_t
cts_float_to_half (float value)
{
#ifdef __CUDA_ARCH__
  uint16_t half;
  asm("cvt.rn.f16.f32 %0, %1;"
      : "=h"(half)
      : "f"(cts_clampf (value, -65504.f, 65504.f)));
  return half;
#else
  const uint32_t bits =
      cts_float_bits (cts_clampf (fabsf (value), 0.f, 65504.f) * 0x1p-112f);
  return (cts_float_bits (value) >> 16 & 0x8000u) |
      (bits + 0xfffu + (bits >> 13 & 1)) >> 13;
#endif
}

/* The code in @word, of any type. cts_component_get() is for integers only. */
CTS_INLINE float
cts_component_value (CtsComponent component, uint32_t word)
{
  if (!cts_component_is_float (component))
    return (float) (int) cts_component_get (component, word);
  return component.bits == 32 ? cts_bits_float (word)
                              : cts_half_to_float (word >> component.shift);
}

CTS_INLINE float
cts_component_max (CtsComponent component)
{
  return cts_component_is_float (component)
      ? 1.f
      : (float) ((1u << component.bits) - 1);
}

CTS_INLINE bool
cts_components_share_words (CtsComponent a, CtsComponent b)
{
  return a.plane == b.plane && a.word_bytes == b.word_bytes;
}

/* The size of the texture channel that holds @component. */
CTS_INLINE int
cts_component_channel_bits (CtsComponent component)
{
  return component.bits > 8 ? 16 : 8;
}

/* Pixels for each sample of component @c, along axis @a. */
CTS_INLINE int
cts_format_sub (const CtsFormat *format, int c, int a)
{
  return c == 1 || c == 2 ? (a ? format->sub_y : format->sub_x) : 1;
}

/* Whether its words fit texels of 1, 2 or 4 channels of 8 or 16 bits, which the
 * texture unit can convert and interpolate. */
CTS_INLINE bool
cts_format_has_channels (const CtsFormat *format)
{
  const CtsComponent component = format->components[0];
  return !cts_component_is_float (component) &&
      (component.word_bytes < 3 ||
          (component.word_bytes == 4 && component.bits == 8));
}

/* Where a component's samples lie along one axis: position u among them is
 * pixel position offset + sub * u. */
typedef struct {
  int sub;
  double offset;
} CtsSiting;

static inline CtsSiting
cts_siting_of (const CtsLayout *layout, int c, int a)
{
  const int sub = cts_format_sub (layout->format, c, a);
  const gboolean cosited = a ? layout->cosited_y : layout->cosited_x;
  const CtsSiting siting = { sub, cosited ? .5 - .5 * sub : 0 };
  return siting;
}

G_END_DECLS
