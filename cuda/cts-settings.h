/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A part of cts.h: what is asked of the resampler. */
#pragma once

#include "cts-layout.h"

G_BEGIN_DECLS

/* Look-up tables: immutable, counted, and usable from any thread. */

#define CTS_MAX_LUT_1D 65536
#define CTS_MAX_LUT_3D 256

/* In the order in which they are applied. */
typedef enum {
  CTS_LUT_1D,
  CTS_LUT_3D,
  CTS_N_LUTS,
} CtsLutId;

typedef struct {
  int size; /* entries along each axis; 0 where there is no such table */
  float lo[3], hi[3]; /* the colours at the first and last entries */
  float *entries; /* R, G, B each; in 3D, red's index runs fastest */
} CtsLutTable;

typedef struct CtsLut CtsLut;

/* Copies the entries. */
CtsLut *cts_lut_new (const CtsLutTable tables[CTS_N_LUTS], GError **error);
CtsLut *cts_lut_ref (CtsLut *lut);
void cts_lut_unref (CtsLut *lut);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CtsLut, cts_lut_unref)

/* Settings. docs/properties.md gives their meanings. */

typedef enum {
  CTS_FILTER_AUTO,
  CTS_FILTER_POINT,
  CTS_FILTER_LINEAR,
  CTS_FILTER_CUBIC,
  CTS_FILTER_MITCHELL,
  CTS_FILTER_LANCZOS,
  CTS_FILTER_AREA,
} CtsFilter;

typedef enum {
  CTS_ADDRESS_SAME = -1, /* address_y only */
  CTS_ADDRESS_AUTO,
  CTS_ADDRESS_WRAP,
  CTS_ADDRESS_CLAMP,
  CTS_ADDRESS_MIRROR,
  CTS_ADDRESS_BORDER,
} CtsAddress;

typedef enum {
  CTS_READ_AUTO,
  CTS_READ_ELEMENT_TYPE,
  CTS_READ_NORMALIZED_FLOAT,
} CtsReadMode;

typedef enum {
  CTS_FIT_CONTAIN,
  CTS_FIT_COVER,
  CTS_FIT_STRETCH,
} CtsFit;

/* In the order of GstVideoOrientationMethod. */
typedef enum {
  CTS_DIRECTION_IDENTITY,
  CTS_DIRECTION_90R,
  CTS_DIRECTION_180,
  CTS_DIRECTION_90L,
  CTS_DIRECTION_HORIZ,
  CTS_DIRECTION_VERT,
  CTS_DIRECTION_UL_LR,
  CTS_DIRECTION_UR_LL,
} CtsDirection;

gboolean cts_direction_swaps_axes (CtsDirection direction);

typedef enum {
  CTS_TEXTURE_AUTO,
  CTS_TEXTURE_PITCH,
  CTS_TEXTURE_ARRAY,
  CTS_TEXTURE_MIPMAP,
} CtsTextureMemory;

typedef enum {
  CTS_INPUT_FLAT,
  CTS_INPUT_EQUIRECT,
  CTS_INPUT_FISHEYE,
  CTS_INPUT_DUAL_FISHEYE,
  CTS_INPUT_EQUISOLID,
  CTS_INPUT_CUBEMAP,
  CTS_INPUT_EAC,
} CtsInputProjection;

typedef enum {
  CTS_OUTPUT_FLAT,
  CTS_OUTPUT_EQUIRECT,
  CTS_OUTPUT_CYLINDRICAL,
  CTS_OUTPUT_STEREOGRAPHIC,
  CTS_OUTPUT_FISHEYE,
} CtsOutputProjection;

typedef enum {
  CTS_LENS_NONE,
  CTS_LENS_PINHOLE,
  CTS_LENS_FISHEYE,
} CtsLensModel;

/* For gamma-mode and primaries-mode. */
typedef enum {
  CTS_CONVERT_AUTO,
  CTS_CONVERT_NEVER,
  CTS_CONVERT_ALWAYS,
} CtsConvertMode;

typedef enum {
  CTS_TONE_BT2390,
  CTS_TONE_CLIP,
} CtsToneMapping;

typedef enum {
  CTS_LUT_TETRAHEDRAL,
  CTS_LUT_TRILINEAR,
} CtsLutInterpolation;

/* A calibration in OpenCV's terms, with pixel centres at whole numbers.
 * Matrices are 3x3, by rows. */
typedef struct {
  CtsLensModel model;
  int width, height; /* 0 where none is stated */
  double camera[9];
  /* k1 k2 p1 p2 k3 k4 k5 k6 s1 s2 s3 s4 tau_x tau_y, or a fisheye's k1 to k4;
   * zeros after those given. */
  double distortion[14];
  gboolean has_rectification, has_projection;
  double rectification[9], projection[9];
  gboolean is_sensor_mode; /* a frame of another size is of another mode */
} CtsLens;

/* A warp given point by point: immutable, counted, and usable from any thread.
 */
typedef struct CtsRemapTable CtsRemapTable;

/* Takes @positions, from g_malloc(): for each pixel, by rows, the x and y at
 * which it reads, as OpenCV's remap has them. The size must suit a frame. */
CtsRemapTable *cts_remap_table_new (int width, int height, float *positions);
CtsRemapTable *cts_remap_table_ref (CtsRemapTable *map);
void cts_remap_table_unref (CtsRemapTable *map);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CtsRemapTable, cts_remap_table_unref)

/* An array property. */
typedef struct {
  int count; /* 0: not set. Values past the ninth are not kept */
  double values[9];
} CtsNumbers;

typedef struct {
  int x, y, width, height;
} CtsRect;

/* In the input frame's pixels. It may overhang the frame, or have no area. */
typedef struct {
  double x, y, width, height;
} CtsRegion;

typedef enum {
  CTS_CHANNELS_RGB,
  CTS_CHANNELS_BGR,
} CtsChannelOrder;

typedef enum {
  CTS_DEINTERLACE_BWDIF,
  CTS_DEINTERLACE_BOB,
} CtsDeinterlaceMethod;

typedef struct {
  CtsFilter filter;
  gboolean antialias;
  CtsAddress address, address_y;
  guint32 border_argb;
  CtsReadMode read_mode;
  CtsFit fit;
  double align_x, align_y;

  gboolean normalized_coords;
  CtsTextureMemory texture_memory;
  int max_anisotropy;

  CtsRect crop_meta; /* the crop meta; all zero where there is none */
  double crop_left, crop_right, crop_top, crop_bottom;
  gboolean has_region; /* it is placed, and not all that the crops leave */
  CtsRegion region;
  CtsDirection direction;
  CtsNumbers matrix;
  gboolean matrix_inverse;
  CtsNumbers src_corners, dest_corners;
  double zoom, rotation, pan_x, pan_y;

  CtsLens lens;
  CtsNumbers lens_size;
  double lens_balance;
  CtsInputProjection input_projection;
  CtsOutputProjection output_projection;
  CtsNumbers input_circle;
  double top_angle, bottom_angle;
  double input_fov, fov;
  double yaw, pitch, roll, input_yaw, input_pitch, input_roll;

  gboolean premultiplied_alpha;
  gboolean dither;
  gboolean linear_light;
  CtsConvertMode gamma_mode, primaries_mode;
  CtsToneMapping tone_mapping;
  double peak_luminance, reference_white;
  CtsLutInterpolation lut_interpolation;

  /* An input of one field becomes a progressive frame. Only `bob` minds which
   * field the layout names. */
  gboolean deinterlace;
  CtsDeinterlaceMethod deinterlace_method;

  CtsNumbers tensor_mean, tensor_std;
  CtsChannelOrder tensor_channels;

  /* NULL, or borrowed: a plan takes its own references. */
  CtsLut *lut;
  CtsRemapTable *map;
} CtsSettings;

/* Fills in the defaults. */
void cts_settings_init (CtsSettings *settings);

/* Copies @settings into @kept, which holds references to what they point to. */
void cts_settings_keep (CtsSettings *kept, const CtsSettings *settings);
void cts_settings_release (CtsSettings *kept);

/* The least and greatest value of the setting that has this property @name.
 * Leaves both alone for any other name. */
void cts_settings_get_range (const char *name, double *lo, double *hi);

/* Fails for a value that no frame size and no other setting could make good,
 * such as a singular matrix. cts_plan_new() finds bad combinations too. */
gboolean cts_settings_check (const CtsSettings *settings, GError **error);

/* The picture as it reaches placement, after cropping, any lens, map or
 * projection, and turning. */
typedef struct {
  double width, height;
  int par_n, par_d;
  /* A projected view: this is only its default size. It is made at the
   * output's, so `fit` does not apply. */
  gboolean projected;
} CtsShape;

gboolean cts_settings_get_shape (const CtsSettings *settings,
    const CtsLayout *in, CtsShape *shape, GError **error);

G_END_DECLS
