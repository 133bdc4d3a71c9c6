/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What codes mean. */
#pragma once

#include "cts.h"
#include "reference/image.h"

/* code = zero + span * value, where luma, R, G, B and alpha run from 0 to 1,
 * and chroma from -0.5 to 0.5. */
typedef struct {
  double zero, span;
} RefCoding;

/* 0xAARRGGBB as a whole code of @component. */
double ref_color_code (guint32 argb, const GstVideoInfo *info, int component);

/* BT.601's where @info names no matrix. */
void ref_luma_coefficients (const GstVideoInfo *info, double *kr, double *kb);

/* Three codes and their R'G'B'. Grey has two chroma codes that are never
 * stored, and are 0 where neutral. */
typedef struct {
  gboolean is_rgb;
  double kr, kb;
  RefCoding codings[3];
} RefSpace;

/* The space of @info, as one side of a job whose other side is @other. */
RefSpace ref_space_of (const GstVideoInfo *info, const GstVideoInfo *other);

/* Neither clips, and both may work in place. */
void ref_to_rgb (const RefSpace *space, const double codes[3], double rgb[3]);
void ref_from_rgb (const RefSpace *space, const double rgb[3], double codes[3]);

/* Applies the tables that there are, and clips. */
void ref_look_up (const CtsLutTable tables[CTS_N_LUTS],
    CtsLutInterpolation interpolation, double rgb[3]);
