/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Lens calibrations, recognised by their content. docs/files.md lists the
 * kinds. Errors are CTS_ERROR_SETTINGS, unless memory runs out. */
#pragma once

#include "cts.h"

#define CTS_CALIBRATION_MAX_BYTES (16 << 20)

/* All the cameras of a file: immutable, and usable from any thread. */
typedef struct CtsCalibration CtsCalibration;

/* Errors name the file, and the key or line. */
CtsCalibration *cts_calibration_read (const char *path, GError **error);

/* The same from memory. @name stands for the file in messages. */
CtsCalibration *cts_calibration_parse (
    const void *data, gsize size, const char *name, GError **error);

void cts_calibration_unref (CtsCalibration *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CtsCalibration, cts_calibration_unref)

/* Fills in @lens for a camera, counted from 0, without I/O. A @model of
 * CTS_LENS_NONE means the file's. Fails, naming the file and lens-camera or
 * lens-model, if there is no such camera or its model is unsupported, unknown
 * or not @model; @lens is then left alone. */
gboolean cts_calibration_get_lens (const CtsCalibration *self, guint camera,
    CtsLensModel model, CtsLens *lens, GError **error);

/* A camera's values and the keys that gave them; NULL past the last camera. */
char *cts_calibration_describe (const CtsCalibration *self, guint index);
