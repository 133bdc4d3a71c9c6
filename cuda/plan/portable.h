/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What lets nvcc and the C compiler read the same formulas. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#include "cts.h"

/* Always inlined, so that constant arguments act as template parameters. */
#ifdef __CUDACC__
#define CTS_INLINE static __host__ __device__ __forceinline__
#define CTS_SAMPLING static __device__ __forceinline__ /* reads a frame */
#define CTS_OUT_OF_LINE static __host__ __device__ __noinline__ G_GNUC_UNUSED
#else
/* Instrumenting all those copies would take minutes a file. */
#ifdef CTS_SANITIZED
#define CTS_INLINE static inline
#else
#define CTS_INLINE static inline __attribute__ ((always_inline))
#endif
#define CTS_SAMPLING CTS_INLINE
#define CTS_OUT_OF_LINE static __attribute__ ((noinline, unused))
#endif

/* For loops over components, whose arrays must stay in registers. */
#if defined(__CUDA_ARCH__)
#define CTS_UNROLL _Pragma ("unroll")
#elif defined(__CUDACC__)
#define CTS_UNROLL
#else
#define CTS_UNROLL _Pragma ("GCC unroll 12")
#endif

/* For loops around much code, whose copies would only lengthen the build. */
#if defined(__CUDA_ARCH__)
#define CTS_NO_UNROLL _Pragma ("unroll 1")
#elif defined(__CUDACC__)
#define CTS_NO_UNROLL
#else
#define CTS_NO_UNROLL _Pragma ("GCC unroll 1")
#endif

#ifdef __CUDA_ARCH__
#define CTS_ON_GPU true
#else
#define CTS_ON_GPU false
#endif

#define CTS_PI 3.14159265358979323846

/* Exact positions are fractions with denominators below 2^18, so a nudge this
 * small settles ties, as exact arithmetic would, and moves nothing else. */
#define CTS_TIE 1e-7

/* NaN gives @lo. */
CTS_INLINE float
cts_clampf (float x, float lo, float hi)
{
#ifdef __CUDA_ARCH__
  return fminf (fmaxf (x, lo), hi);
#else
  x = x > lo ? x : lo;
  return x < hi ? x : hi;
#endif
}

CTS_INLINE float
cts_saturate (float x)
{
#ifdef __CUDA_ARCH__
  return __saturatef (x);
#else
  return cts_clampf (x, 0.f, 1.f);
#endif
}

/* One instruction on the GPU, even where branches share the sum. */
CTS_INLINE float
cts_multiply_add (float x, float y, float z)
{
#ifdef __CUDA_ARCH__
  return fmaf (x, y, z);
#else
  return x * y + z;
#endif
}

CTS_INLINE int
cts_clampi (int x, int lo, int hi)
{
  return x < lo ? lo : (x > hi ? hi : x);
}

/* The remainder in 0 to @n - 1, for negative @x too. */
CTS_INLINE int
cts_mod (int x, int n)
{
  int r = x % n;
  return r < 0 ? r + n : r;
}

CTS_INLINE int
cts_div_up (int x, int n)
{
  return (x + n - 1) / n;
}

CTS_INLINE uint32_t
cts_float_bits (float x)
{
  const union {
    float f;
    uint32_t u;
  } same = { x };
  return same.u;
}

CTS_INLINE float
cts_bits_float (uint32_t bits)
{
  const union {
    uint32_t u;
    float f;
  } same = { bits };
  return same.f;
}

/* To about an ulp, for normal numbers. */
CTS_INLINE float
cts_reciprocal (float x)
{
#ifdef __CUDA_ARCH__
  asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
#else
  return 1.f / x;
#endif
}

CTS_INLINE float
cts_sqrt (float x)
{
#ifdef __CUDA_ARCH__
  asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
#else
  return sqrtf (x);
#endif
}

/* @terms are the factors of @x^0 to @x^(@n - 1). */
CTS_INLINE float
cts_polynomial (const float *terms, int n, float x)
{
  float sum = terms[n - 1];
  CTS_UNROLL
  for (int i = n - 2; i >= 0; i--)
    sum = sum * x + terms[i];
  return sum;
}

#ifdef CTS_VECTOR_MATH
#include "plan/vector-math.h"
#else
#define cts_sin sinf
#define cts_atan2 atan2f

CTS_INLINE float
cts_log2 (float x)
{
#ifdef __CUDA_ARCH__
  asm("lg2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
#else
  return log2f (x);
#endif
}

CTS_INLINE float
cts_exp2 (float x)
{
#ifdef __CUDA_ARCH__
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
#else
  return exp2f (x);
#endif
}
#endif

/* For @x from 0 up. */
CTS_INLINE float
cts_pow (float x, float exponent)
{
  return cts_exp2 (exponent * cts_log2 (x));
}

/* NaN in @x gives @y. */
CTS_INLINE float
cts_maxf (float x, float y)
{
#ifdef __CUDA_ARCH__
  return fmaxf (x, y);
#else
  return x > y ? x : y;
#endif
}

CTS_INLINE float
cts_minf (float x, float y)
{
#ifdef __CUDA_ARCH__
  return fminf (x, y);
#else
  return x < y ? x : y;
#endif
}

CTS_INLINE float
cts_dot (const float a[3], const float b[3])
{
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

CTS_INLINE float
cts_sinpi (float x)
{
#ifdef __CUDA_ARCH__
  return sinpif (x);
#else
  return cts_sin ((float) CTS_PI * x);
#endif
}
