/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "files/calibration/read.h"

#include <string.h>

#include "files/calibration/camera.h"
#include "files/load.h"
#include "files/calibration/syntaxes.h"
#include "files/text.h"

struct CtsCalibration {
  char *name;
  GArray *cameras; /* of CtsFileCamera */
};

static gboolean
read_cameras (const void *data, gsize size, GArray *cameras, GError **error)
{
  if (size > CTS_CALIBRATION_MAX_BYTES)
    return cts_file_refuse (error, 0,
        "the file is larger than the limit of %d MiB",
        CTS_CALIBRATION_MAX_BYTES >> 20);

  g_autofree char *text = cts_text_decode (data, size, error);
  if (!text)
    return FALSE;
  if (cts_colmap_recognize (text))
    return cts_colmap_read (text, cameras, error);

  g_autoptr (CtsDocument) document = cts_document_new ();
  const char start = text[strspn (text, " \t\n")];
  gboolean parsed;

  if (start == '<')
    parsed = cts_document_read_xml (document, text, error);
  else if (start == '{' || start == '[' || start == '/')
    parsed = cts_document_read_json (document, text, error);
  else
    parsed = cts_document_read_yaml (document, text, error);
  return parsed &&
      cts_keyed_read (cts_document_get_root (document), cameras, error);
}

CtsCalibration *
cts_calibration_parse (
    const void *data, gsize size, const char *name, GError **error)
{
  g_autoptr (CtsCalibration) self = g_atomic_rc_box_new (CtsCalibration);

  self->name = g_strdup (name);
  self->cameras = g_array_new (FALSE, FALSE, sizeof (CtsFileCamera));
  if (read_cameras (data, size, self->cameras, error))
    return g_steal_pointer (&self);
  cts_file_prefix_error (error, name);
  return NULL;
}

CtsCalibration *
cts_calibration_read (const char *path, GError **error)
{
  g_autoptr (GBytes) bytes =
      cts_file_load (path, CTS_CALIBRATION_MAX_BYTES, error);

  if (!bytes)
    return NULL;
  return cts_calibration_parse (
      g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), path, error);
}

static void
clear (gpointer data)
{
  CtsCalibration *self = data;

  g_free (self->name);
  g_array_unref (self->cameras);
}

void
cts_calibration_unref (CtsCalibration *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

static const char *
model_name (CtsLensModel model)
{
  return model == CTS_LENS_FISHEYE ? "fisheye" : "pinhole";
}

static gboolean
choose (const GArray *cameras, guint index, CtsLensModel model, CtsLens *lens,
    GError **error)
{
  if (index >= cameras->len)
    return cts_file_refuse (error, 0,
        "lens-camera is %u, but the file has %u camera%s, counted from 0",
        index, cameras->len, cameras->len == 1 ? "" : "s");

  const CtsFileCamera *camera = &g_array_index (cameras, CtsFileCamera, index);
  const CtsLensModel stated = camera->lens.model;
  if (*camera->unsupported)
    return cts_file_refuse (error, camera->line,
        "lens-camera %u has %s, which is not supported; use a pinhole or "
        "fisheye calibration, or map-file",
        index, camera->unsupported);
  if (stated == CTS_LENS_NONE && model == CTS_LENS_NONE)
    return cts_file_refuse (error, 0,
        "four distortion coefficients could be a fisheye's or a pinhole's, and "
        "the file does not say; set lens-model to fisheye or pinhole");
  if (stated != CTS_LENS_NONE && model != CTS_LENS_NONE && model != stated)
    return cts_file_refuse (error, 0,
        "lens-model is %s, but camera %u in the file is a %s",
        model_name (model), index, model_name (stated));

  *lens = camera->lens;
  if (stated == CTS_LENS_NONE)
    lens->model = model;
  return TRUE;
}

gboolean
cts_calibration_get_lens (const CtsCalibration *self, guint camera,
    CtsLensModel model, CtsLens *lens, GError **error)
{
  if (choose (self->cameras, camera, model, lens, error))
    return TRUE;
  cts_file_prefix_error (error, self->name);
  return FALSE;
}
