/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Frames as arrays of doubles, one for each component. Formats are read from
 * GStreamer's descriptions and never from the resampler's own table. */
#pragma once

#include <gst/video/video.h>

#define REF_ALPHA 3

typedef struct {
  int width, height;
  double *codes; /* row by row; results are neither rounded nor clipped */
  /* In results: the sample is a copy, or all its taps are equal. */
  guint8 *exact;
  /* In the results of warps and of nonlinear jobs, and otherwise NULL. */
  guint8 *widened; /* S is not the identity */
  /* The codes that the allowances for the position and for the filtered input
   * are worth, or infinite where the sample is not judged. */
  double *slack;
  /* In results. */
  gboolean converted; /* by a colour matrix, a change of range or a table */
  gboolean new_color_space; /* another transfer, primaries or peak */
  gboolean dithered;
} RefComponent;

typedef struct {
  GstVideoInfo info;
  int n_components;
  RefComponent components[4]; /* Y, U, V, A or R, G, B, A */
} RefImage;

/* Frees the arrays. */
void ref_component_clear (RefComponent *component);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (RefComponent, ref_component_clear)

/* Every code is 0. */
RefImage *ref_image_new (const GstVideoInfo *info);
void ref_image_free (RefImage *image);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (RefImage, ref_image_free)

/* In both, @layout's offsets and strides say where the planes lie in @data.
 * Packing takes whole codes, writes the spare bits as docs/pixels.md has them,
 * and leaves padding alone. */
RefImage *ref_image_unpack (const GstVideoInfo *layout, const guint8 *data);
void ref_image_pack (
    const RefImage *image, const GstVideoInfo *layout, guint8 *data);

gboolean ref_has_alpha (const GstVideoInfo *info);
int ref_max_code (const GstVideoInfo *info, int component);
int ref_plane_row_bytes (const GstVideoInfo *info, int plane);
int ref_plane_rows (const GstVideoInfo *info, int plane);
