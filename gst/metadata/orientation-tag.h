/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Follows the image-orientation tag. Once the element has turned the picture by
 * it, downstream must be told that the picture is upright. Streaming thread
 * only. */
#pragma once

#include <gst/video/video.h>

#include "cts.h"

/* All zero is a stream with no tags. */
typedef struct {
  char *stream_id;
  /* For each GstTagScope, the latest tags with the latest orientation; NULL
   * until there has been one. */
  GstTagList *tags[2];
  CtsDirection direction; /* what would put the picture upright */
  gboolean applied; /* downstream is being told that it is */
} CtsOrientation;

void cts_orientation_clear (CtsOrientation *self);

/* Takes note of a tag or stream-start event. Consumes @event, and returns the
 * one to send on. */
GstEvent *cts_orientation_filter (CtsOrientation *self, GstEvent *event);

/* Says whether the element turns the picture by the tag from now on. A change
 * sends the tags out of @srcpad again. */
void cts_orientation_set_applied (
    CtsOrientation *self, gboolean applied, GstPad *srcpad);
