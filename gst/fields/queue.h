/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The last few interlaced buffers, and which of their fields is shown next. The
 * pixels are copies that the back end keeps, so no buffer is held. */
#pragma once

#include "caps/video-info.h"

typedef enum {
  CTS_SHOW_BUFFERS, /* as they came, still interlaced */
  CTS_SHOW_FRAMES,
  CTS_SHOW_FIELDS,
} CtsShow;

typedef struct {
  CtsFrame frame;
  GstBuffer *label; /* the buffer's times, flags and metas, with no memory */
  CtsScan scan;
  int parity; /* of its first field */
  gboolean is_second; /* it is one field, and ends a frame */
} CtsKeptBuffer;

/* Empty when zeroed. */
typedef struct {
  CtsVideo video; /* of the buffers */
  CtsDeinterlaceMethod method;
  gboolean reversed; /* the stream plays backwards */
  gboolean is_ending; /* no buffer follows the last one here */
  gint64 n_buffers, next_field;
  CtsKeptBuffer kept[CTS_N_FIELDS];
} CtsFieldQueue;

/* The input of one output frame. It points into itself. */
typedef struct {
  CtsFrame frame;
  CtsFields fields;
  CtsScan scan;
} CtsShown;

void cts_field_queue_clear (CtsFieldQueue *self);

/* Whether @buffer, of @video, is a neighbour in time of those here. */
gboolean cts_field_queue_continues (
    const CtsFieldQueue *self, GstBuffer *buffer, const CtsVideo *video);

/* Where the back end is to keep the next buffer. */
int cts_field_queue_get_place (const CtsFieldQueue *self);
void cts_field_queue_add (
    CtsFieldQueue *self, GstBuffer *buffer, const CtsFrame *kept);

/* Returns an empty buffer that has the next output's times, flags and metas, or
 * NULL if that must wait for more input. */
GstBuffer *cts_field_queue_pop (
    CtsFieldQueue *self, CtsShow show, CtsShown *shown);
