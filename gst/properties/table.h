/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The element's writable properties. docs/properties.md gives their meanings.
 * Nothing here locks. */
#pragma once

#include <gst/video/video.h>

#include "cts.h"
#include "properties/enums.h"
#include "properties/file-value.h"

/* How far the element has come, which decides what may still change. */
typedef enum {
  CTS_PHASE_CLOSED,
  CTS_PHASE_OPEN, /* in READY or above */
  CTS_PHASE_FLOWING, /* a frame has been accepted since starting */
} CtsPhase;

/* Holds references to @files and @regions. A plain copy serves for reading the
 * rest. */
typedef struct {
  CtsSettings settings; /* but for what cts_properties_resolve() adds */
  CtsUserFile *files[CTS_N_FILES]; /* NULL where there is none */
  GArray *regions; /* of doubles, never changed; NULL if there are none */
  gboolean region_metas;
  double region_margin;
  guint lens_camera;
  CtsLensModel lens_model; /* CTS_LENS_NONE stands for auto */
  GstVideoOrientationMethod direction;
  CtsBackendChoice backend;
  int device_id;
  guint n_threads;
} CtsProperties;

void cts_properties_init (CtsProperties *self);
void cts_properties_clear (CtsProperties *self);

/* Makes @self, which may be all zero, a snapshot of @other. */
void cts_properties_copy (CtsProperties *self, const CtsProperties *other);

/* Installs them with ids from @first_id up. The other calls take an @index,
 * which is the id less @first_id. */
void cts_properties_install (GObjectClass *klass, guint first_id);

void cts_properties_get (const CtsProperties *self, guint index, GValue *value);

/* Reads the file that @value names, or returns NULL if it names none. This is
 * slow, so it comes before cts_properties_set(), with no lock held. */
CtsUserFile *cts_properties_read_file (guint index, const GValue *value);

/* Stores @value, or the @file read for it, and returns whether that changed
 * anything. Once open, a change to a property that is read only on entering
 * READY fails instead; once flowing, so does a value that is bad in itself.
 * Until then such a value is stored, to fail the first plan: there may be no
 * bus yet to report it on. Bad regions are always stored, since the old ones
 * must not stand in for them. */
gboolean cts_properties_set (CtsProperties *self, guint index,
    const GValue *value, CtsUserFile *file, CtsPhase phase, GError **error);

/* Gives the settings, with @tagged for video-direction=auto. They borrow the
 * LUT and the map. */
gboolean cts_properties_resolve (const CtsProperties *self, CtsDirection tagged,
    CtsSettings *settings, GError **error);

static inline gboolean
cts_properties_have_regions (const CtsProperties *self)
{
  return self->regions || self->region_metas;
}

/* The name of another property that shows the same setting, or NULL. */
const char *cts_properties_get_twin (guint index);
