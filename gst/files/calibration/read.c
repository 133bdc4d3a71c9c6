/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "files/calibration/read.h"

#include <string.h>

#include "files/calibration/camera.h"
#include "files/load.h"
#include "files/calibration/syntaxes/parsers.h"
#include "files/numpy/npz.h"
#include "files/text.h"

struct CtsCalibration {
  char *name;
  GArray *cameras; /* of CtsFileCamera */
};

/* Binary files that people take for calibrations. */
static const struct {
  const char *start, *advice;
} foreign[] = {
  { "\x80",
      "a Python pickle, which could run code and is never loaded; save the "
      "arrays with numpy.savez()" },
  { "(dp",
      "a Python pickle, which could run code and is never loaded; save the "
      "arrays with numpy.savez()" },
  { "\x93NUMPY",
      "one NumPy array; save the camera matrix and the distortion together "
      "with numpy.savez()" },
  { "MATLAB ",
      "a MATLAB file; save OpenCV's camera matrix and distortion as JSON or "
      "YAML" },
};

/* The first character that is not in a comment or a blank line. */
static const char *
skip_comments (const char *text)
{
  for (text += strspn (text, " \t\n"); *text == '#' || *text == ';';
       text += strspn (text, " \t\n"))
    text += strcspn (text, "\n");
  return text;
}

static gboolean
is_assignment (const char *line)
{
  return line[strcspn (line, "=:<{[%/\n")] == '=';
}

static gboolean
parse_text (CtsDocument *document, char *text, GError **error)
{
  const char *start = skip_comments (text);
  const gboolean is_section = *start == '[' && g_ascii_isalnum (start[1]) &&
      start[strcspn (start, "],\n")] == ']';

  while (is_section && *start == '[')
    start = skip_comments (start + strcspn (start, "\n"));
  if (is_assignment (start))
    return cts_document_read_ini (document, text, error);
  if (is_section)
    return cts_document_read_ost (document, text, error);
  if (*start == '<')
    return cts_document_read_xml (document, text, error);
  if (start == text + strspn (text, " \t\n") && *start &&
      strchr ("{[/", *start))
    return cts_document_read_json (document, text, error);
  return cts_document_read_yaml (document, text, error);
}

static gboolean
read_cameras (const void *data, gsize size, GArray *cameras, GError **error)
{
  g_autoptr (CtsDocument) document = cts_document_new ();
  g_autofree char *text = NULL;

  if (size > CTS_CALIBRATION_MAX_BYTES)
    return cts_file_refuse (error, 0,
        "the file is larger than the limit of %d MiB",
        CTS_CALIBRATION_MAX_BYTES >> 20);
  for (guint i = 0; i < G_N_ELEMENTS (foreign); i++)
    if (cts_file_starts_with (data, size, foreign[i].start))
      return cts_file_refuse (error, 0, "this is %s", foreign[i].advice);

  if (cts_npz_recognize (data, size)) {
    if (!cts_document_read_npz (
            document, data, size, CTS_CALIBRATION_MAX_BYTES, error))
      return FALSE;
  } else {
    text = cts_text_decode (data, size, error);
    if (text && cts_colmap_recognize (text))
      return cts_colmap_read (text, cameras, error);
    if (!text || !parse_text (document, text, error))
      return FALSE;
  }
  return cts_keyed_read (cts_document_get_root (document), cameras, error);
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
  if (camera->lacks_tangential && model == CTS_LENS_PINHOLE) {
    memcpy (
        lens->distortion + 4, camera->lens.distortion + 2, 2 * sizeof (double));
    lens->distortion[2] = lens->distortion[3] = 0;
  }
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

char *
cts_calibration_describe (const CtsCalibration *self, guint index)
{
  if (index >= self->cameras->len)
    return NULL;

  const CtsFileCamera *camera =
      &g_array_index (self->cameras, CtsFileCamera, index);
  const CtsLens *lens = &camera->lens;
  const double *m = lens->camera, *k = lens->distortion;
  g_autofree char *line = g_strdup_printf ("all from line %u", camera->line);
  g_autofree char *text = g_strdup_printf (
      "%dx%d, fx %g, fy %g, cx %g, cy %g, distortion %g %g %g %g %g: %s",
      lens->width, lens->height, m[0], m[4], m[2], m[5], k[0], k[1], k[2], k[3],
      k[4], *camera->sources ? camera->sources : line);
  return g_utf8_make_valid (text, -1);
}
