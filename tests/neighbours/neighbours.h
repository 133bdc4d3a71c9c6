/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Launch lines of real elements around a scaler, and playing them. */
#pragma once

#include <gst/video/video.h>

/* Stands in a line for the scaler under test, or for its peer. */
#define SCALER "SCALER"
#define N_FRAMES 4
#define SOURCE "videotestsrc name=source num-buffers=" G_STRINGIFY (N_FRAMES)

/* A fakesink's name starts with what it offers upstream:
 *
 *   plain  nothing, so it reads the default layout
 *   meta   the video meta
 *   pool   that, and its own pool of padded frames
 *   crop   the video and crop metas
 */
#define SINK_KINDS "plain|meta|pool|crop"
#define SINK "fakesink async=false name="

/* What a sink would show, with every component at full resolution. */
typedef struct {
  int width, height;
  guint8 pixels[][GST_VIDEO_MAX_COMPONENTS];
} Picture;

/* A random line from SOURCE, through SCALER, to one SINK or more. */
char *launch_random (GRand *rand);

/* Plays flat blocks through @line, with @scaler for SCALER. Returns a table
 * from each sink's name to a GPtrArray of its Pictures; or NULL, having failed
 * the test. @context may be NULL. */
GHashTable *play (const char *line, const char *scaler, GstContext *context);
