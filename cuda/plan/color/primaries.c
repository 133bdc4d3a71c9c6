/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "plan/color/primaries.h"

#define D65 .3127, .329
#define ILLUMINANT_C .31, .316

/* The x and y of red, green, blue and white, from ITU-T H.273. */
/* clang-format off */
static const double chromaticities[][8] = {
  [CTS_PRIMARIES_UNKNOWN] =    { .64,  .33,  .3,   .6,   .15,  .06,  D65 },
  [CTS_PRIMARIES_BT709] =      { .64,  .33,  .3,   .6,   .15,  .06,  D65 },
  [CTS_PRIMARIES_BT470M] =     { .67,  .33,  .21,  .71,  .14,  .08,  ILLUMINANT_C },
  [CTS_PRIMARIES_BT470BG] =    { .64,  .33,  .29,  .6,   .15,  .06,  D65 },
  [CTS_PRIMARIES_SMPTE170M] =  { .63,  .34,  .31,  .595, .155, .07,  D65 },
  [CTS_PRIMARIES_SMPTE240M] =  { .63,  .34,  .31,  .595, .155, .07,  D65 },
  [CTS_PRIMARIES_FILM] =       { .681, .319, .243, .692, .145, .049, ILLUMINANT_C },
  [CTS_PRIMARIES_BT2020] =     { .708, .292, .17,  .797, .131, .046, D65 },
  [CTS_PRIMARIES_ADOBE_RGB] =  { .64,  .33,  .21,  .71,  .15,  .06,  D65 },
  [CTS_PRIMARIES_XYZ] =        { 1,    0,    0,    1,    0,    0,    1. / 3, 1. / 3 },
  [CTS_PRIMARIES_DCI_P3] =     { .68,  .32,  .265, .69,  .15,  .06,  .314, .351 },
  [CTS_PRIMARIES_DISPLAY_P3] = { .68,  .32,  .265, .69,  .15,  .06,  D65 },
  [CTS_PRIMARIES_EBU3213] =    { .63,  .34,  .295, .605, .155, .077, D65 },
};

static const CtsMatrix bradford = { {
  { .8951, .2664, -.1614 }, { -.7502, 1.7135, .0367 }, { .0389, -.0685, 1.0296 } } };

/* Hunt, Pointer and Estevez's, with the 4% of crosstalk that ICtCp has. */
static const CtsMatrix cones = { {
  { .3592, .6976, -.0358 }, { -.1922, 1.1004, .0755 }, { .007, .0749, .8434 } } };
/* clang-format on */

/* @matrix with its rows scaled to take @white, an x and y, to ones. */
static CtsMatrix
balanced (CtsMatrix matrix, const double white[2])
{
  double v[3] = { white[0] / white[1], 1, (1 - white[0]) / white[1] - 1 };
  cts_matrix_apply (&matrix, v, v);
  for (int i = 0; i < 9; i++)
    matrix.m[i / 3][i % 3] /= v[i / 3];
  return matrix;
}

CtsMatrix
cts_primaries_to_xyz (CtsPrimaries primaries)
{
  const double *xy = chromaticities[primaries], *white = xy + 6;
  const CtsMatrix corners = { {
      { xy[0], xy[2], xy[4] },
      { xy[1], xy[3], xy[5] },
      { 1 - xy[0] - xy[1], 1 - xy[2] - xy[3], 1 - xy[4] - xy[5] },
  } };
  const CtsMatrix adaptation = cts_matrix_multiply (
      cts_matrix_invert (balanced (bradford, (double[]){ D65 })),
      balanced (bradford, white));

  return cts_matrix_multiply (adaptation,
      cts_matrix_invert (balanced (cts_matrix_invert (corners), white)));
}

CtsMatrix
cts_primaries_to_lms (CtsPrimaries primaries)
{
  return cts_matrix_multiply (
      balanced (cones, (double[]){ D65 }), cts_primaries_to_xyz (primaries));
}

gboolean
cts_primaries_differ (CtsPrimaries a, CtsPrimaries b, CtsConvertMode mode)
{
  if (mode == CTS_CONVERT_NEVER ||
      (mode == CTS_CONVERT_AUTO && MAX (a, b) <= CTS_PRIMARIES_SMPTE240M))
    return FALSE;
  for (int i = 0; i < 8; i++)
    if (chromaticities[a][i] != chromaticities[b][i])
      return TRUE;
  return FALSE;
}
