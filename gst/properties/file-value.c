/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "properties/file-value.h"

#include "files/cube.h"

CtsUserFile *
cts_user_file_read (CtsFileKind kind, const char *property, const char *path)
{
  CtsUserFile *self = g_atomic_rc_box_new0 (CtsUserFile);
  g_autoptr (GError) error = NULL;

  self->path = g_strdup (path);
  if (kind == CTS_FILE_LUT)
    self->lut = cts_cube_read (path, &error);
  else if (kind == CTS_FILE_LENS)
    self->calibration = cts_calibration_read (path, &error);
  else
    self->map = cts_map_file_read (path, &error);
  if (error)
    self->error = g_error_new (error->domain, error->code,
        "%s cannot be used: %s", property, error->message);
  return self;
}

CtsUserFile *
cts_user_file_ref (CtsUserFile *self)
{
  return self ? g_atomic_rc_box_acquire (self) : NULL;
}

static void
clear_file (gpointer data)
{
  CtsUserFile *self = data;
  g_free (self->path);
  g_clear_pointer (&self->lut, cts_lut_unref);
  g_clear_pointer (&self->calibration, cts_calibration_unref);
  g_clear_pointer (&self->map, cts_map_file_free);
  g_clear_error (&self->error);
}

void
cts_user_file_unref (CtsUserFile *self)
{
  if (self)
    g_atomic_rc_box_release_full (self, clear_file);
}
