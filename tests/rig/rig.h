/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The element in a GstHarness, with whatever moves frames to and from CUDA
 * memory around it. A call that returns NULL or FALSE has failed the test. */
#pragma once

#include "ask.h"
#include "route.h"

#include <gst/check/gstharness.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstHarness, gst_harness_teardown)

typedef struct {
  const Route *route;
  GstHarness *harness;
  GstElement *scaler;
  GstBus *bus;
  gboolean takes_meta; /* downstream; otherwise the default layout is read */
  char *text;
  RefJob job;
  gconstpointer last_in, last_out; /* the GstMemory at the element's pads */
  int n_caps_events; /* that the element has sent */
  double most_error; /* in a tensor, of 255; 0 for the documented tolerance */
} Rig;

/* Rigs share one CUDA context, as each new one takes long to make. */
Rig *rig_new (const Route *route);
/* In launch syntax, @before is "" or elements that end in "! ", and goes just
 * before the element; @properties are the element's. */
Rig *rig_new_with (
    const Route *route, const char *before, const char *properties);
Rig *rig_new_described (
    const Route *route, const char *description, GstContext *context);
void rig_free (Rig *rig);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Rig, rig_free)
/* Borrowed, and made on the first call; NULL for the CPU. */
GstContext *rig_get_shared_context (const Route *route);
void rig_release_shared_context (void);

/* If it is not, tells TAP to bail out. */
gboolean scaler_is_registered (void);

GstCaps *cuda_caps (const GstVideoInfo *info);
/* Gives @caps a MaxCLL, unless @nits is 0, and returns them. */
GstCaps *caps_with_peak (GstCaps *caps, double nits);
/* A string field; "none" if it is missing or @caps are NULL. */
const char *caps_field (const GstCaps *caps, const char *field);

/* HDR fields, to follow a string of caps. */
#define DISPLAY(nits) \
  "34000:16000:13250:34500:7500:3000:15635:16450:" nits "0000:1"
#define MASTER(nits) ",mastering-display-info=(string)" DISPLAY (nits)
#define LIGHT(levels) ",content-light-level=(string)" levels

/* Sets the properties that @text names, as job_parse() reads it. */
void scaler_set_properties (GstElement *scaler, const char *text);
/* Has downstream say that it reads the video meta, as CUDA elements all do. */
void rig_take_video_meta (Rig *rig);
/* Takes both. */
void rig_set_caps (Rig *rig, GstCaps *in, GstCaps *allowed_out);
/* Sets the properties, and the caps on each side where they have changed. */
void rig_set_job (Rig *rig, const char *text);
/* Sets the input's caps as @text has them, and no properties. Downstream takes
 * any size: @text's output is what frames are checked against. */
void rig_set_open_job (Rig *rig, const char *text);
/* Sets the caps "video/x-raw,format=" @in, and allows "video/x-raw" @asked.
 * Returns the output's caps. Of the job, only the two sides are then set. */
GstCaps *rig_negotiate (Rig *rig, const char *in, const char *asked);
/* Changes only what frames are checked against. */
void rig_expect (Rig *rig, const char *text);

GstBuffer *buffer_of_image (const RefImage *image);
/* Both follow the buffer's video meta. The bytes are in the default layout. */
guint8 *read_buffer (GstBuffer *buffer, const GstVideoInfo *info);
RefImage *image_of_buffer (GstBuffer *buffer, const GstVideoInfo *info);

/* Takes @buffer, and returns what comes out. */
GstBuffer *rig_push (Rig *rig, GstBuffer *buffer);
/* Whether @output is what the job makes of @input. */
gboolean rig_check (Rig *rig, const RefImage *input, GstBuffer *output);
/* Pushes and checks a frame of noise. */
gboolean rig_check_frame (Rig *rig, guint32 seed);
/* Checks a frame of each job that @row expands to, each on a new rig. FALSE if
 * @route was skipped. */
gboolean rig_check_row (const Route *route, const char *row, guint32 seed);
/* Sets the job and pushes a frame, which must fail. Returns the bus's error. */
char *rig_expect_refusal (Rig *rig, const char *text);

gboolean check_output (GstElement *scaler, const char *text, const RefJob *job,
    const RefImage *input, GstBuffer *output);
/* The same, against what the reference has made. */
gboolean check_result (GstElement *scaler, const char *text, const RefJob *job,
    const RefImage *want, GstBuffer *output);
