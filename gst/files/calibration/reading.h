/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reading one camera's values from where the search has found it. */
#pragma once

#include "files/calibration/camera.h"
#include "files/calibration/keys.h"
#include "files/load.h"

typedef struct {
  CtsFileCamera *camera;
  const CtsScope *scope;
  const CtsScope *home; /* @scope, or the one whose intrinsics it holds */
  const CtsNode *anchor; /* the camera matrix, or fx */
  const char *alias; /* NULL, or another mark that its R and P may have */
  GHashTable *seen; /* the nodes that have been applied, or need not be */
} CtsReading;

/* Notes that @node, which may be NULL, gave @what. */
void cts_reading_note (CtsReading *self, const char *what, const CtsNode *node);

static inline gboolean
cts_reading_is_gyroflow (const CtsReading *self)
{
  return self->scope && g_str_equal (self->scope->map->name, "fisheyeparams");
}

/* In the order in which they must be called. */
gboolean cts_read_model (CtsReading *self, GError **error);
gboolean cts_read_intrinsics (CtsReading *self, GError **error);
gboolean cts_read_distortion (CtsReading *self, GError **error);
/* Gives any rotation that would be a rectification, if it had a projection. */
gboolean cts_read_view (
    CtsReading *self, const CtsNode **rotation, GError **error);
gboolean cts_read_size (CtsReading *self, GError **error);

gboolean cts_read_rectification (
    CtsReading *self, const CtsNode *node, GError **error);

/* Whether @node is a matrix that would turn or move the picture. */
gboolean cts_node_changes_view (const CtsNode *node);
