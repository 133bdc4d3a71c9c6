/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The inner loops, as a table for each instruction set. */
#pragma once

#include "host/prefetch.h"
#include "host/scale/weights-q14.h"
#include "plan/step.h"

/* The processor cannot follow so many rows of a plane by itself. */
#define CTS_PREFETCH_BYTES 192

/* No tile that is stored has longer rows. */
#define CTS_MAX_STORE_WIDTH 992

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

/* A file may promise that the widths it unpacks and stores are multiples of a
 * power of two. Its loops then need no tails. */
#ifndef CTS_WHOLE_STEP
#define CTS_WHOLE_STEP 1
#endif

/* Elements that the filter takes from a line at a time. */
#define CTS_BLOCK 24

/* A float sum of this many taps is within 0.2 of a 16-bit code. */
#define CTS_MAX_FLOAT_TAPS 48

#define CTS_SLIDE_TAPS 6
#define CTS_SLIDE_STEP 16

typedef enum {
  CTS_ELEMENT_FLOAT,
  CTS_ELEMENT_U8,
  CTS_ELEMENT_U16,
} CtsElement;

/* Weighted sums of whole lines: each output of a group is a line of @length.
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
  CtsComponent
      component; /* of each 16-bit element; for filter_bytes, the word's size */
  const CtsTapGroups *tap_groups;
  const CtsQ14Weights *q14; /* for the fixed-point loops */
  int first_group, n_groups;
  float *out;
  gsize out_stride;
} CtsFilterArgs;

/* A rectangle of an input plane's samples, to be made ready for the filter. */
typedef struct {
  const CtsColor *color;
  const CtsFrame *frame;
  const CtsComponent *components;
  int n_components; /* with 4, the last is alpha */
  int x, y, width, height;
  float *out;
  gsize row_stride, component_stride;
} CtsUnpackArgs;

/* A rectangle of a pass's output, as weighted sums over the picture. Sources
 * that the pass lacks take the other's coverage. */
typedef struct {
  int x, y, width, height;
  float *values; /* room for all four components; overwritten */
  gsize row_stride, component_stride;
  const float *coverage_x[CTS_N_SOURCES],
      *coverage_y[CTS_N_SOURCES]; /* from x, y */
} CtsSums;

typedef struct CtsCpuKernel CtsCpuKernel;
typedef struct CtsTile CtsTile;
typedef struct CtsRowLoops CtsRowLoops;
typedef struct CtsWarpRow CtsWarpRow;
typedef struct CtsBilinear8Taps CtsBilinear8Taps;
typedef struct CtsPyramidMakers CtsPyramidMakers;
typedef struct CtsPyramidReaders CtsPyramidReaders;
typedef struct CtsDsp CtsDsp;

struct CtsDsp {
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
  void (*filter_q14) (const CtsFilterArgs *args);
  /* Output x of a row weighs the CTS_SLIDE_TAPS of @in from x on. It goes in
   * whole steps of CTS_SLIDE_STEP. */
  void (*slide) (const float *in, const float *weights, int width, float *out);
  void (*unpack) (const CtsUnpackArgs *args);
  /* These two take the sums through plan/color/pixel.h and the pass's stores.
   * Only the first needs the coverage, which it stores if the frame keeps it.
   */
  void (*complete) (const CtsStep *step, CtsPassKind kind, bool has_border,
      const CtsSums *sums, const CtsFrame *dst);
  void (*store) (const CtsColor *color, const CtsPass *pass,
      const CtsSums *sums, const CtsFrame *dst);

  /* For a convert step: the loops of a row program, and what fills a tile if
   * there can be none. */
  const CtsRowLoops *rows;
  void (*convert) (const CtsCpuKernel *kernel, const CtsTile *tile);
  /* Each fills a tile of its kind of step. */
  void (*deinterlace) (const CtsCpuKernel *kernel, const CtsTile *tile);
  void (*repack) (const CtsCpuKernel *kernel, const CtsTile *tile);

  /* For a warp's pyramid. */
  const CtsPyramidMakers *makers;
  const CtsPyramidReaders *readers;

  /* The rest are for warps, or all NULL. This sets tile_place, from a tile's
   * first row. */
  void (*place_tile) (CtsWarpRow *row);
  /* The first fills in a row's positions, and returns those to be read. The
   * second is cts_warp_sample() for as many of @wanted as it can do, and
   * returns the rest. */
  guint64 (*locate) (CtsWarpRow *row);
  guint64 (*sample) (CtsWarpRow *row, int s, guint64 wanted);
  /* For whole rows of a bilinear8 pass, from @row down. One must be located;
   * several must be CTS_WARP_WITHIN instead. The first returns whether all taps
   * are in the picture, which the second needs. */
  bool (*place_taps) (
      const CtsWarpRow *row, int n_rows, CtsBilinear8Taps *taps);
  void (*fill_bilinear8) (const CtsWarpRow *row, int n_rows,
      const CtsBilinear8Taps *taps, const CtsFrame *dst);
};

extern const CtsDsp cts_dsp_c;
extern const CtsDsp cts_dsp_avx2; /* x86 only; needs FMA too */
/* These replace some of those loops. Both need AVX-512 F, BW and VL, and the
 * second VNNI too. */
void cts_dsp_widen_floats (CtsDsp *dsp);
void cts_dsp_widen_fixed_point (CtsDsp *dsp);
