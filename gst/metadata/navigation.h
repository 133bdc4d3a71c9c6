/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The last frame's map, for the action signals and navigation events. Any
 * thread may call these. */
#pragma once

#include <gst/gst.h>

#include "cts.h"

typedef struct {
  CtsBatch *batch; /* NULL until caps are set; its first item counts */
  int origin[2]; /* where the frame that the caps describe lies in the buffer */
  gboolean shown; /* a frame has gone through @batch */
} CtsPointMap;

typedef struct {
  GMutex lock;
  CtsPointMap map;
} CtsPoints;

void cts_points_init (CtsPoints *self);
void cts_points_clear (CtsPoints *self);

/* Takes a reference to the map's batch, if it has one. */
void cts_points_set (CtsPoints *self, CtsPointMap map);

/* Takes a position to the output, or with @back to the input. Returns a new
 * structure with `x` and `y`, or NULL where there is no such point. */
GstStructure *cts_points_map (
    CtsPoints *self, double x, double y, gboolean back);

/* The same through an @item of the batch that @maker made @buffer from. Any
 * other buffer maps to itself. */
GstStructure *cts_points_unmap_buffer (
    GstBuffer *buffer, guint64 maker, guint item, double x, double y);

/* Consumes a navigation event, and returns the one to send upstream: NULL if it
 * points at no place in the input's plane. */
GstEvent *cts_points_unmap_event (CtsPoints *self, GstEvent *event);
