/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* COLMAP's cameras.txt: a line of ID MODEL WIDTH HEIGHT PARAMS for each. */
#include <string.h>

#include "files/calibration/camera.h"
#include "files/load.h"
#include "files/text.h"

#define MAX_CAMERAS 65536
#define MAX_PARAMETERS 12

/* The parameters are the focal lengths, the centre, and the first so many of
 * OpenCV's coefficients. */
typedef struct {
  const char *name;
  CtsLensModel model;
  int n_focals, n_coefficients;
} Model;

static const Model models[] = {
  { "SIMPLE_PINHOLE", CTS_LENS_PINHOLE, 1, 0 },
  { "PINHOLE", CTS_LENS_PINHOLE, 2, 0 },
  { "SIMPLE_RADIAL", CTS_LENS_PINHOLE, 1, 1 },
  { "RADIAL", CTS_LENS_PINHOLE, 1, 2 },
  { "OPENCV", CTS_LENS_PINHOLE, 2, 4 },
  { "FULL_OPENCV", CTS_LENS_PINHOLE, 2, 8 },
  { "SIMPLE_RADIAL_FISHEYE", CTS_LENS_FISHEYE, 1, 1 },
  { "RADIAL_FISHEYE", CTS_LENS_FISHEYE, 1, 2 },
  { "OPENCV_FISHEYE", CTS_LENS_FISHEYE, 2, 4 },
};

gboolean
cts_colmap_recognize (const char *text)
{
  for (text += strspn (text, " \t\n"); *text == '#';
       text += strspn (text, " \t\n"))
    text += strcspn (text, "\n");

  return g_ascii_isdigit (*text) && text[strcspn (text, ":#\n")] != ':';
}

static gboolean
read_whole (char **rest, const char *what, guint lo, guint hi, guint line,
    guint *value, GError **error)
{
  const char *word = cts_text_next_word (rest);
  guint64 number;

  if (!word || !g_ascii_string_to_unsigned (word, 10, lo, hi, &number, NULL))
    return cts_file_refuse (error, line,
        "a COLMAP camera's %s is a whole number from %u to %u, not \"%.40s\"",
        what, lo, hi, word ? word : "");
  *value = number;
  return TRUE;
}

static gboolean
read_parameters (
    char *rest, const Model *model, guint line, CtsLens *lens, GError **error)
{
  const int wanted = model->n_focals + 2 + model->n_coefficients;
  double values[MAX_PARAMETERS] = { 0 };
  int count = 0;

  for (const char *word; (word = cts_text_next_word (&rest)); count++)
    if (count < wanted &&
        !cts_text_parse_number (word, line, &values[count], error))
      return FALSE;
  if (count != wanted)
    return cts_file_refuse (error, line, "%s takes %d parameters, not %d",
        model->name, wanted, count);

  const double *centre = values + model->n_focals;
  lens->model = model->model;
  lens->camera[0] = values[0];
  lens->camera[4] = values[model->n_focals - 1];
  /* COLMAP's first pixel is centred at 0.5. */
  lens->camera[2] = centre[0] - .5;
  lens->camera[5] = centre[1] - .5;
  lens->camera[8] = 1;
  memcpy (lens->distortion, centre + 2, model->n_coefficients * sizeof *centre);
  return (lens->camera[0] > 0 && lens->camera[4] > 0) ||
      cts_file_refuse (error, line, "the focal length must be above 0");
}

static gboolean
read_camera (char *rest, CtsFileCamera *camera, GError **error)
{
  const guint line = camera->line;
  guint width = 0, height = 0;

  if (!read_whole (&rest, "ID", 0, G_MAXUINT, line, &camera->id, error))
    return FALSE;
  const char *name = cts_text_next_word (&rest);
  if (!name || !g_ascii_isalpha (*name))
    return cts_file_refuse (error, line,
        "expected ID MODEL WIDTH HEIGHT PARAMS, as in COLMAP's cameras.txt");
  if (!read_whole (&rest, "width", 1, G_MAXINT, line, &width, error) ||
      !read_whole (&rest, "height", 1, G_MAXINT, line, &height, error))
    return FALSE;
  camera->lens.width = width;
  camera->lens.height = height;

  for (guint i = 0; i < G_N_ELEMENTS (models); i++)
    if (g_ascii_strcasecmp (name, models[i].name) == 0)
      return read_parameters (rest, &models[i], line, &camera->lens, error);
  g_snprintf (camera->unsupported, sizeof camera->unsupported,
      "the model \"%.40s\"", name);
  return TRUE;
}

static int
compare_ids (gconstpointer a, gconstpointer b)
{
  const CtsFileCamera *first = a, *second = b;

  return (first->id > second->id) - (first->id < second->id);
}

gboolean
cts_colmap_read (char *text, GArray *cameras, GError **error)
{
  guint line = 1;

  for (char *row; (row = cts_text_next_line (&text)); line++) {
    CtsFileCamera camera = { .line = line };

    row[strcspn (row, "#")] = '\0';
    if (!*g_strchug (row))
      continue;
    if (cameras->len == MAX_CAMERAS)
      return cts_file_refuse (
          error, line, "more than the limit of %d cameras", MAX_CAMERAS);
    if (!read_camera (row, &camera, error))
      return FALSE;
    g_array_append_val (cameras, camera);
  }

  /* COLMAP writes them in no fixed order. */
  g_array_sort (cameras, compare_ids);
  for (guint i = 1; i < cameras->len; i++) {
    const CtsFileCamera *camera = &g_array_index (cameras, CtsFileCamera, i);

    if (camera->id == camera[-1].id)
      return cts_file_refuse (error, camera->line,
          "camera %u is also on line %u", camera->id, camera[-1].line);
  }
  return TRUE;
}
