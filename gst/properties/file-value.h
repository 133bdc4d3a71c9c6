/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The value of a property that names a file: immutable, counted, and usable
 * from any thread. */
#pragma once

#include "files/calibration/read.h"
#include "files/map.h"

typedef enum {
  CTS_FILE_LUT,
  CTS_FILE_LENS,
  CTS_FILE_MAP,
  CTS_FILE_MAP_Y,
  CTS_N_FILES,
} CtsFileKind;

typedef struct {
  char *path;
  /* One of these four is set. */
  CtsLut *lut;
  CtsCalibration *calibration;
  CtsMapFile *map;
  GError *error; /* why the file could not be read */
} CtsUserFile;

/* Never fails, and may take seconds. An error names @property. */
CtsUserFile *cts_user_file_read (
    CtsFileKind kind, const char *property, const char *path);
/* Both take NULL. */
CtsUserFile *cts_user_file_ref (CtsUserFile *self);
void cts_user_file_unref (CtsUserFile *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CtsUserFile, cts_user_file_unref)
