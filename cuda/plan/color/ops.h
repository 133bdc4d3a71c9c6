/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The colour operations of a convert step. apply.h has their formulas. */
#pragma once

#include "plan/color/transfer.h"

struct CtsLut {
  /* The entries have a fourth, unused value, as texels must. */
  CtsLutTable tables[CTS_N_LUTS];
};

/* X (name) for each, so that a back end can give each a loop. Those that decode
 * and encode are in the order of CtsCurveKind. */
/* clang-format off */
#define CTS_COLOR_OPS(X) \
  X (MATRIX) X (CLIPPED_MATRIX) X (CLIP) X (UNPREMULTIPLY) X (PREMULTIPLY) \
  X (DECODE_PQ_QUICKLY) \
  X (DECODE_POWER) X (DECODE_GAMMA) X (DECODE_LOG) X (DECODE_PQ) X (DECODE_HLG) \
  X (ENCODE_POWER) X (ENCODE_GAMMA) X (ENCODE_LOG) X (ENCODE_PQ) X (ENCODE_HLG) \
  X (SYSTEM_GAMMA) X (TONE_MAP) X (GAMUT_MAP) \
  X (LUT_1D) X (TETRAHEDRAL) X (TRILINEAR)
/* clang-format on */

#define CTS_OP_NAME(name) CTS_OP_##name,
typedef enum {
  CTS_COLOR_OPS (CTS_OP_NAME)
} CtsColorOpKind;

/* HLG's: light is multiplied by a power of its luminance. */
typedef struct {
  float weights[3], exponent;
} CtsSystemGamma;

#define CTS_TONE_TERMS 7

/* Light is in units of the output's peak. A gamut map has no curve, and its
 * knee is at 1. */
typedef struct {
  float weights[3]; /* of intensity */
  float knee;
  /* log2 of the new intensity is a polynomial in t, which is @scale times log2
   * of the old plus @offset: 0 at the knee, and 1 at the input's peak. */
  float scale, offset, terms[CTS_TONE_TERMS];
} CtsToneCurve;

typedef struct {
  float scale[3], offset[3]; /* from a colour to its coordinates */
  int size;
  bool interpolate; /* the texture unit may interpolate the table */
} CtsLutDomain;

typedef struct {
  CtsColorOpKind kind;
  union {
    float matrix[3][4];
    CtsCurve curve;
    CtsSystemGamma gamma;
    CtsToneCurve tone;
    CtsLutDomain domain;
  };
} CtsColorOp;

#define CTS_MAX_COLOR_OPS 12

/* From the input's codes to RGB, 0 to 1, where the step's CtsColor takes over.
 */
typedef struct {
  int count;
  CtsColorOp list[CTS_MAX_COLOR_OPS];
} CtsColorOps;

static inline CtsColorOp *
cts_color_ops_add (CtsColorOps *ops, CtsColorOpKind kind)
{
  CtsColorOp *op = &ops->list[ops->count++];
  op->kind = kind;
  return op;
}

/* Clips to 0 to 1, unless the last operation does so or can be made to. */
static inline void
cts_color_ops_clip (CtsColorOps *ops)
{
  CtsColorOpKind *last = &ops->list[MAX (ops->count - 1, 0)].kind;
  if (ops->count && *last == CTS_OP_MATRIX)
    *last = CTS_OP_CLIPPED_MATRIX;
  else if (!ops->count || *last == CTS_OP_UNPREMULTIPLY ||
      *last >= CTS_OP_LUT_1D)
    cts_color_ops_add (ops, CTS_OP_CLIP);
}

/* @first is CTS_OP_DECODE_POWER or CTS_OP_ENCODE_POWER. */
static inline CtsColorOp *
cts_color_ops_add_curve (CtsColorOps *ops, CtsColorOpKind first, CtsCurve curve)
{
  cts_color_ops_clip (ops);
  CtsColorOp *op =
      cts_color_ops_add (ops, (CtsColorOpKind) (first + (int) curve.kind));
  op->curve = curve;
  return op;
}
