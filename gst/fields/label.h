/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A label is an empty buffer that stands for a kept frame. It has the times,
 * flags and metas that the output is to get. */
#pragma once

#include <gst/video/video.h>

GstBuffer *cts_label_new (GstBuffer *buffer);

void cts_label_make_progressive (GstBuffer *label);

/* Makes a frame's label that of one field: the @second to be sent, or the
 * first; and the @later in time, or the earlier. */
void cts_label_halve (GstBuffer *label, gboolean second, gboolean later);

/* Makes a first field's label that of its frame. */
void cts_label_join (
    GstBuffer *label, GstBuffer *second, GstClockTime duration);
