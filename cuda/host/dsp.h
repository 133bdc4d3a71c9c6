/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The inner loops, as a table for each instruction set. */
#pragma once

#include "host/scale/weights-q14.h"
#include "plan/step.h"

#define CTS_CACHE_LINE_BYTES 64

/* The processor cannot follow so many rows of a plane by itself. */
#define CTS_PREFETCH_BYTES 192

/* No tile has longer rows. */
#define CTS_MAX_TILE_WIDTH 576

/* A stride for rows of @bytes that spreads them over the whole cache. */
CTS_INLINE gsize
cts_odd_stride (gsize bytes)
{
  return ((bytes / CTS_CACHE_LINE_BYTES + 1) | 1) * CTS_CACHE_LINE_BYTES;
}

/* No iteration of the loop that follows depends on another. */
#ifdef __clang__
#define CTS_INDEPENDENT _Pragma ("clang loop vectorize(assume_safety)")
#else
#define CTS_INDEPENDENT _Pragma ("GCC ivdep")
#endif

/* Elements that the filter takes from a line at a time. */
#define CTS_BLOCK 24

typedef enum {
  CTS_ELEMENT_FLOAT,
  CTS_ELEMENT_U8,
  CTS_ELEMENT_U16,
} CtsElement;

/* Weighted sums of whole lines: each output of a band is a line of @length.
 *
 * Float lines are a tile's buffer, found by slot; they and @out must have room
 * for whole blocks. Integer lines are a plane's rows, found by sample; @length
 * is at least a block, and nothing past it is touched. */
typedef struct {
  const void *lines;
  gsize line_bytes;
  int first_sample; /* of the integer line at @lines */
  CtsElement element;
  int length;
  CtsField
      field; /* of each 16-bit element; for filter_bytes, the word's size */
  const CtsBands *bands;
  const CtsPairs *pairs; /* for the fixed-point loops */
  int first_band, n_bands;
  float *out;
  gsize out_stride;
} CtsFilterArgs;

/* A rectangle of an input plane's samples, to be made ready for the filter. */
typedef struct {
  const CtsColor *color;
  const CtsFrame *frame;
  const CtsField *fields;
  int n_fields; /* with 4, the last is alpha */
  int x, y, width, height;
  float *out;
  gsize row_stride, field_stride;
} CtsUnpackArgs;

/* A rectangle of a pass's output, as weighted sums over the picture. Sources
 * that the pass lacks take the other's cover. */
typedef struct {
  int x, y, width, height;
  float *values; /* room for all four components; overwritten */
  gsize row_stride, component_stride;
  const float *cover_x[CTS_N_SOURCES], *cover_y[CTS_N_SOURCES]; /* from x, y */
} CtsSums;

typedef struct CtsWarpRow CtsWarpRow;
typedef struct CtsDirectTaps CtsDirectTaps;

typedef struct {
  const char *name;
  gboolean filters_integers;

  /* Element e of output o goes to out[o * out_stride + e]. Floats only. */
  void (*filter) (const CtsFilterArgs *args);
  /* Element e of output o goes to out[e * out_stride + o]. */
  void (*filter_transposed) (const CtsFilterArgs *args);
  /* Element e of each of CTS_BLOCK lines goes to out[e * CTS_BLOCK + line],
   * in whole blocks. */
  void (*transpose) (
      const float *lines, gsize line_stride, int length, float *out);
  /* filter_transposed in fixed point; NULL where that would be no faster.
   * filter_bytes takes rows with words of 1, 2 or 4 bytes, and makes columns in
   * which each float's room holds the same byte of two neighbouring words.
   * filter_pairs takes those, and makes floats. */
  void (*filter_bytes) (const CtsFilterArgs *args);
  void (*filter_pairs) (const CtsFilterArgs *args);
  void (*unpack) (const CtsUnpackArgs *args);
  /* Takes the sums through plan/color/pixel.h, plan/color/apply.h and the
   * pass's stores. */
  void (*finish) (const CtsStep *step, const CtsPass *pass, const CtsSums *sums,
      const CtsFrame *dst);
  /* The two halves of finish. Only the first needs covers. */
  void (*complete) (const CtsStep *step, CtsPassKind kind, bool has_border,
      const CtsSums *sums);
  void (*store) (const CtsColor *color, const CtsPass *pass,
      const CtsSums *sums, const CtsFrame *dst);

  /* The rest are for warps, or all NULL. This sets tile_place, from a tile's
   * first row. */
  void (*place_tile) (CtsWarpRow *row);
  /* The first fills in a row's spots, and returns those to be read. The second
   * is cts_warp_sample() for as many of @wanted as it can do, and returns the
   * rest. */
  guint64 (*locate) (CtsWarpRow *row);
  guint64 (*sample) (CtsWarpRow *row, int s, guint64 wanted);
  /* For whole rows of a direct pass, from @row down. One must be located;
   * several must be CTS_WARP_WITHIN instead. The first returns whether all taps
   * are in the picture, which the second needs. */
  bool (*place_taps) (const CtsWarpRow *row, int n_rows, CtsDirectTaps *taps);
  void (*fill_directly) (const CtsWarpRow *row, int n_rows,
      const CtsDirectTaps *taps, const CtsFrame *dst);
} CtsLoops;

/* The part of complete that is for graded steps. */
void cts_apply_ops_c (
    const CtsStep *step, bool has_border, const CtsSums *sums);
void cts_apply_ops_avx2 (
    const CtsStep *step, bool has_border, const CtsSums *sums);

extern const CtsLoops cts_loops_c;
extern const CtsLoops cts_loops_avx2; /* x86 only; needs FMA too */
/* Replaces some of those loops. Needs AVX-512 F, BW, VL and VNNI. */
void cts_loops_widen_avx512 (CtsLoops *loops);
