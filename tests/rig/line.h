/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The element alone between two bare pads. Unlike a Rig it needs no other
 * plugin, can be stopped and started, and treats a failure as a result. */
#pragma once

#include "reference/deinterlace.h"
#include "rig.h"

typedef struct {
  const Route *route;
  GstElement *scaler;
  GstBus *bus;
  GstPad *feed, *drain;
  GstCaps *out_caps;
  GstBufferPool *in_pool; /* the element's offer for this job, once asked for */
  GstBufferPool *out_pool; /* borrowed; downstream offers it, if it is set */
  GstBuffer *output; /* from the last push */
  const char *tensor; /* if set, the fields of the next job's output */
  char *text;
  RefJob job;
} Line;

/* In the NULL state. @context may be NULL. */
Line *line_new (const Route *route, GstContext *context);
/* On the rigs' context and playing @job, or NULL having failed the test. */
Line *line_new_playing (const Route *route, const char *job);
/* An error left on the bus fails the test. */
void line_free (Line *line);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Line, line_free)

gboolean line_start (Line *line);
void line_stop (Line *line);

/* Sets the caps and properties, and returns the last job's to their defaults.
 */
void line_set_job (Line *line, const char *text);

/* The pool in the answer to an allocation query, or NULL. */
GstBufferPool *line_ask_for_pool (Line *line);
void line_drop_pool (Line *line);
/* @image in a buffer from such a pool. */
GstBuffer *line_buffer_new (Line *line, const RefImage *image);

/* Takes @buffer. */
GstFlowReturn line_push (Line *line, GstBuffer *buffer);
/* The same, but it fails the test unless a frame comes out. */
gboolean line_pass (Line *line, GstBuffer *buffer);

/* Whether the last output is what the reference makes of @input. */
gboolean line_check (Line *line, const RefImage *input);
gboolean line_check_field (Line *line, RefField field);
/* Whether the last output holds the samples in *@kept. If that is NULL, they
 * are kept there instead. */
gboolean line_repeats (Line *line, GBytes **kept);
