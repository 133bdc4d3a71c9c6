/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The results of inference elements: GStreamer's analytics meta, from 1.24.
 * Without that library, no meta is one. */
#pragma once

#include <gst/gst.h>

#include "cts.h"

gboolean cts_analytics_is_meta (const GstMeta *meta);

/* Adds to @out what @plan shows of @meta's results, with their relations.
 * @transformed holds what GStreamer's own transform made of @meta, if any. */
void cts_analytics_carry (
    GstMeta *meta, GstBuffer *transformed, const CtsPlan *plan, GstBuffer *out);

/* Gives @visit the id and the bounds of each detected object. */
void cts_analytics_for_each_box (GstMeta *meta,
    void (*visit) (gpointer data, int id, CtsRect bounds), gpointer data);
