/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The insides of curves and look-up tables, and a plan's numbers for them.
 * apply.h applies them. */
#pragma once

#include "plan/portable.h"

/* From 2^-48, where the steepest curve gives under one code of 16 bits, to 1
 * and one step more. */
#define CTS_CURVE_OCTAVES 48
#define CTS_CURVE_STEP_BITS 10
#define CTS_CURVE_ENTRIES ((CTS_CURVE_OCTAVES << CTS_CURVE_STEP_BITS) + 2)

struct CtsCurve {
  float to_linear[CTS_CURVE_ENTRIES], from_linear[CTS_CURVE_ENTRIES];
};

struct CtsLut {
  /* The entries have a fourth, unused value, as texels must. */
  CtsLutTable tables[CTS_N_LUTS];
};

typedef enum {
  CTS_OP_MATRIX,
  CTS_OP_UNPREMULTIPLY,
  CTS_OP_CURVE,
  CTS_OP_LUT_1D,
  CTS_OP_LUT_3D,
  CTS_OP_CLIP,
  CTS_OP_PREMULTIPLY,
} CtsColorOpKind;

typedef struct {
  CtsColorOpKind kind;
  /* Affine. For a table, it is diagonal and gives the coordinates. */
  float matrix[3][4];
  float last; /* a table's highest coordinate */
  bool interpolate; /* the texture unit may interpolate the table */
} CtsColorOp;

#define CTS_MAX_COLOR_OPS 7

/* From the input's codes to RGB, 0 to 1, where the step's CtsColor takes over.
 */
typedef struct {
  int count;
  CtsColorOp list[CTS_MAX_COLOR_OPS];
} CtsColorOps;
