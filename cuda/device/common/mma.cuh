/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Products on the tensor cores, and the halves that they take. */
#pragma once

#include <cuda_fp16.h>

#include "device/kernel.h"

/* @c += @a (16x16) times @b0, @b1 (16x8). */
static __device__ __forceinline__ void
multiply (float c[4], const uint4 &a, uint32_t b0, uint32_t b1)
{
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
      "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b0), "r"(b1));
#else
  /* Turing takes the same operands in two halves. */
#pragma unroll
  for (int k = 0; k < 2; k++)
    asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
        "{%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
        : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
        : "r"(k ? a.z : a.x), "r"(k ? a.w : a.y), "r"(k ? b1 : b0));
#endif
}

/* Transposes 8x8 elements of 16 bits, of which lane 4g + t has 2t and 2t + 1 in
 * row g. */
static __device__ __forceinline__ uint32_t
turn_halves (uint32_t pair)
{
  uint32_t turned;
  asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;"
               : "=r"(turned)
               : "r"(pair));
  return turned;
}

static __device__ __forceinline__ uint32_t
as_bits (half2 pair)
{
  return *(uint32_t *) &pair;
}

static __device__ __forceinline__ half2
as_halves (uint32_t bits)
{
  return *(half2 *) &bits;
}

/* Takes component @c near the top of the range of halves, with room to ring.
 * Alpha is from 0 to 1 by then, and floats of 32 bits are light, which stays
 * under 4. */
static inline float
scale_for_halves (const CtsFormat *format, int c)
{
  const CtsComponent component = format->components[c];
  if (c < 3 && cts_component_is_float (component))
    return component.bits == 32 ? 1 << 13 : 1;
  return ldexpf (1, 14 - (c < 3 ? component.bits : 0));
}

/* Two values as the sum of two pairs of halves. */
static __device__ __forceinline__ void
split_floats (float first, float second, uint32_t *high, uint32_t *low)
{
  const half2 both = __floats2half2_rn (first, second);
  *high = as_bits (both);
  *low = as_bits (__floats2half2_rn (
      first - __low2float (both), second - __high2float (both)));
}

/* The bits that make a pair of codes, of up to 10 bits each, into halves of
 * 1024 more. */
constexpr uint32_t HALVES_OF_CODES = 0x64006400;

/* Takes a pair that has those bits. */
static __device__ __forceinline__ half2
codes_to_halves (uint32_t pair)
{
  return __hsub2 (as_halves (pair), as_halves (HALVES_OF_CODES));
}

/* As cts_pixel_premultiply() has it. */
static __device__ __forceinline__ half2
weight_of_alpha (half2 alpha, float opaque)
{
  return __hmax2 (alpha, __float2half2_rn (opaque * CTS_MIN_ALPHA));
}

/* A product's rounding error is itself a half, so the two parts are exact. */
static __device__ __forceinline__ void
split_product (half2 a, half2 b, uint32_t *high, uint32_t *low)
{
  const half2 product = __hmul2_rn (a, b);
  *high = as_bits (product);
  *low = as_bits (__hfma2 (a, b, __hneg2 (product)));
}

/* Adds the left operand's product with either 8 outputs of a fragment. */
static __device__ __forceinline__ void
multiply_half (float sum[4], const uint4 &left, const uint4 &right, int n)
{
  multiply (sum, left, n ? right.y : right.x, n ? right.w : right.z);
}
