/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "coding.h"

#include <math.h>

static RefCoding
ref_coding (const GstVideoInfo *info, int component)
{
  double max = ref_max_code (info, component);
  double unit = (max + 1) / 256;
  gboolean full = info->colorimetry.range != GST_VIDEO_COLOR_RANGE_16_235;

  if (component == REF_ALPHA)
    return (RefCoding){ 0, max };
  if (GST_VIDEO_INFO_IS_YUV (info) && component > 0)
    return (RefCoding){ 128 * unit, full ? max : 224 * unit };
  return full ? (RefCoding){ 0, max } : (RefCoding){ 16 * unit, 219 * unit };
}

void
ref_luma_coefficients (const GstVideoInfo *info, double *kr, double *kb)
{
  if (!gst_video_color_matrix_get_Kr_Kb (info->colorimetry.matrix, kr, kb))
    gst_video_color_matrix_get_Kr_Kb (GST_VIDEO_COLOR_MATRIX_BT601, kr, kb);
}

RefSpace
ref_space_of (const GstVideoInfo *info, const GstVideoInfo *other)
{
  gboolean is_grey = GST_VIDEO_INFO_IS_GRAY (info);
  RefSpace space = { .is_rgb = GST_VIDEO_INFO_IS_RGB (info) };

  ref_luma_coefficients (
      is_grey && GST_VIDEO_INFO_IS_YUV (other) ? other : info, &space.kr,
      &space.kb);
  for (int c = 0; c < 3; c++)
    space.codings[c] =
        is_grey && c > 0 ? (RefCoding){ 0, 1 } : ref_coding (info, c);
  return space;
}

void
ref_to_rgb (const RefSpace *space, const double codes[3], double rgb[3])
{
  double kr = space->kr, kb = space->kb, v[3];

  for (int c = 0; c < 3; c++)
    rgb[c] = v[c] =
        (codes[c] - space->codings[c].zero) / space->codings[c].span;
  if (space->is_rgb)
    return;
  rgb[0] = v[0] + 2 * (1 - kr) * v[2];
  rgb[2] = v[0] + 2 * (1 - kb) * v[1];
  rgb[1] = (v[0] - kr * rgb[0] - kb * rgb[2]) / (1 - kr - kb);
}

void
ref_from_rgb (const RefSpace *space, const double rgb[3], double codes[3])
{
  double kr = space->kr, kb = space->kb, v[3] = { rgb[0], rgb[1], rgb[2] };

  if (!space->is_rgb) {
    v[0] = kr * rgb[0] + (1 - kr - kb) * rgb[1] + kb * rgb[2];
    v[1] = (rgb[2] - v[0]) / (2 * (1 - kb));
    v[2] = (rgb[0] - v[0]) / (2 * (1 - kr));
  }
  for (int c = 0; c < 3; c++)
    codes[c] = space->codings[c].zero + space->codings[c].span * v[c];
}

double
ref_color_code (guint32 argb, const GstVideoInfo *info, int component)
{
  RefSpace space = ref_space_of (info, info);
  double max = ref_max_code (info, component), codes[4];

  for (int c = 0; c < 3; c++)
    codes[c] = (argb >> (16 - 8 * c) & 255) / 255.0;
  ref_from_rgb (&space, codes, codes);
  codes[REF_ALPHA] = (argb >> 24) / 255.0 * max;
  return fmin (round (codes[component]), max);
}

/* Look-up tables */

/* Finds the entry before @value on axis @c, and returns how far on it lies. */
static double
locate (const CtsLutTable *table, int c, double value, gsize *entry)
{
  double t = (value - table->lo[c]) / ((double) table->hi[c] - table->lo[c]);
  double at = CLAMP (t, 0, 1) * (table->size - 1);

  *entry = MIN ((int) at, table->size - 2);
  return at - (double) *entry;
}

/* The weight of a cell's @corner, whose bits say which axes are at their end.
 */
static double
trilinear_weight (const double along[3], int corner)
{
  double weight = 1;

  for (int c = 0; c < 3; c++)
    weight *= corner >> c & 1 ? along[c] : 1 - along[c];
  return weight;
}

/* A corner counts where all the axes that it ends are further along than all
 * the others, by the gap between them. */
static double
tetrahedral_weight (const double along[3], int corner)
{
  double least_ended = 1, most_other = 0;

  for (int c = 0; c < 3; c++) {
    if (corner >> c & 1)
      least_ended = fmin (least_ended, along[c]);
    else
      most_other = fmax (most_other, along[c]);
  }
  return fmax (least_ended - most_other, 0);
}

static void
look_up_3d (
    const CtsLutTable *table, CtsLutInterpolation interpolation, double rgb[3])
{
  gsize first[3];
  double along[3];

  for (int c = 0; c < 3; c++) {
    along[c] = locate (table, c, rgb[c], &first[c]);
    rgb[c] = 0;
  }
  for (int corner = 0; corner < 8; corner++) {
    double weight = interpolation == CTS_LUT_TRILINEAR
        ? trilinear_weight (along, corner)
        : tetrahedral_weight (along, corner);
    gsize entry = 0;

    for (int c = 2; c >= 0; c--)
      entry = entry * table->size + first[c] + (corner >> c & 1);
    for (int c = 0; c < 3; c++)
      rgb[c] += weight * table->entries[3 * entry + c];
  }
}

void
ref_look_up (const CtsLutTable tables[CTS_N_LUTS],
    CtsLutInterpolation interpolation, double rgb[3])
{
  const CtsLutTable *curves = &tables[CTS_LUT_1D];

  for (int c = 0; c < 3 && curves->size > 0; c++) {
    gsize entry;
    double along = locate (curves, c, rgb[c], &entry);

    rgb[c] = (1 - along) * curves->entries[3 * entry + c] +
        along * curves->entries[3 * entry + 3 + c];
  }
  if (tables[CTS_LUT_3D].size > 0)
    look_up_3d (&tables[CTS_LUT_3D], interpolation, rgb);
  for (int c = 0; c < 3; c++)
    rgb[c] = CLAMP (rgb[c], 0, 1);
}
