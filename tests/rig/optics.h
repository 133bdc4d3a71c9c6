/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Lenses, maps and projections from the user's side: the files and properties
 * that describe them, and the textbook formulas for what they should show. */
#pragma once

#include "spot.h"

typedef struct {
  double fx, fy, cx, cy, distortion[4];
} Camera;

/* Of the two cameras in FILE_STEREO. FILE_PINHOLE has the first. */
extern const Camera cameras[2];
#define CALIBRATED_WIDTH 320
#define CALIBRATED_HEIGHT 240

typedef enum {
  FILE_NONE,
  FILE_PINHOLE, /* five coefficients, which only a pinhole has */
  FILE_STEREO, /* four each, and no model */
  FILE_MAP,
} OpticsFile;

typedef struct {
  double yaw, pitch, roll;
} Aim;

/* What is zero or NULL is left at its default. */
typedef struct {
  OpticsFile file;
  int camera;
  const char *model;
  int map_width, map_height;
  const char *input, *output;
  double input_fov, fov;
  Aim aim, input_aim;
} Optics;

/* Sets lens-file or map-file, from a file that is then deleted. */
void optics_set_file (const Optics *self, GstElement *scaler);
/* The other properties, in launch syntax. */
char *optics_describe (const Optics *self);

/* Where in a frame of @in the position @at in a frame of @out looks. */
Point optics_unmap (const Optics *self, const GstVideoInfo *in,
    const GstVideoInfo *out, Point at);
