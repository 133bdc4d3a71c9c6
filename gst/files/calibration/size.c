/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The size of the frames that a camera was calibrated with. */
#include <math.h>

#include "files/calibration/reading.h"

/* A ZED's file has a section for each mode of its sensor, and no sizes. */
static const struct {
  const char *name;
  int width, height;
} modes[] = { { "2k", 2208, 1242 }, { "fhd", 1920, 1080 },
  { "fhd1200", 1920, 1200 }, { "hd", 1280, 720 }, { "svga", 960, 600 },
  { "vga", 672, 376 } };

static gboolean
take_lengths (const CtsNode *node, const CtsValues *values, int count,
    int *lengths, GError **error)
{
  for (int i = 0; i < count; i++) {
    const double value = values->at[i];

    if (values->count != count || value < 1 || value > G_MAXINT ||
        value != floor (value))
      return cts_file_refuse (error, node->line, "%s must be %s above 0",
          node->key, count == 1 ? "a whole number" : "two whole numbers");
    lengths[i] = (int) value;
  }
  return TRUE;
}

static gboolean
read_length (CtsReading *self, const CtsNode *node, int *length, GError **error)
{
  CtsValues values;

  cts_reading_note (self, "size", node);
  return cts_node_get_values (node, &values, error) &&
      take_lengths (node, &values, 1, length, error);
}

/* @key is the width's. Leaves the size at 0 if neither side is there. */
static gboolean
read_sides (CtsReading *self, const CtsScope *scope, CtsKey key, GError **error)
{
  CtsLens *lens = &self->camera->lens;
  const CtsNode *width, *height;

  if (!cts_lookup (scope, key, NULL, &width, error) ||
      !cts_lookup (scope, key + 1, NULL, &height, error))
    return FALSE;
  if (width && height)
    return read_length (self, width, &lens->width, error) &&
        read_length (self, height, &lens->height, error);

  const CtsNode *lone = width ? width : height;
  return !lone ||
      cts_file_refuse (error, lone->line, "%s has no %s beside it", lone->key,
          width ? "height" : "width");
}

/* These count only if the principal point lies in such a frame. */
static gboolean
read_vague_sides (CtsReading *self, const CtsScope *scope, GError **error)
{
  const double *m = self->camera->lens.camera;

  for (int a = 0; a < 2; a++) {
    const CtsNode *node = cts_keys_first (
        scope->map, cts_key_spellings (CTS_KEY_VAGUE_WIDTH + a), scope->mark);
    double length;

    if (!node || !cts_node_get_number (node, &length, NULL) ||
        length <= m[2 + 3 * a])
      return TRUE;
  }
  return read_sides (self, scope, CTS_KEY_VAGUE_WIDTH, error);
}

static double
off_centre (const CtsLens *lens, int width, int height)
{
  return MAX (fabs (lens->camera[2] / width - .5),
      fabs (lens->camera[5] / height - .5));
}

static gboolean
read_pair (CtsReading *self, const CtsNode *node, GError **error)
{
  CtsLens *lens = &self->camera->lens;
  const CtsScope inside = { node, "", NULL };
  int size[2] = { 1, 1 };
  CtsValues values;

  if (cts_keys_first (node, "width height", ""))
    return read_sides (self, &inside, CTS_KEY_BARE_WIDTH, error);
  if (cts_keys_first (node, "w h", ""))
    return read_sides (self, &inside, CTS_KEY_VAGUE_WIDTH, error);
  if (!cts_node_get_values (node, &values, error))
    return FALSE;
  /* NumPy's shape ends in the channels, and a list may repeat for each camera.
   */
  const double *v = values.at;
  if (values.count == 3 && v[2] <= 4)
    values = (CtsValues){ 2, { v[1], v[0] } };
  while (values.count > 2 && v[values.count - 2] == v[0] &&
      v[values.count - 1] == v[1])
    values.count -= 2;
  if (!take_lengths (node, &values, 2, size, error))
    return FALSE;

  /* Scripts often save the height first. A wrong choice here cannot give a
   * wrong picture: the video's shape would be refused. */
  const double as_written = off_centre (lens, size[0], size[1]);
  const gboolean swap =
      as_written > .08 && off_centre (lens, size[1], size[0]) < as_written / 2;
  lens->width = size[swap];
  lens->height = size[!swap];
  cts_reading_note (self, "size", node);
  return TRUE;
}

/* A lone S may be anything. */
static gboolean
may_be_size (const CtsNode *node)
{
  CtsValues values;

  return node->name[0] != 's' ||
      (cts_node_get_values (node, &values, NULL) && values.count == 2);
}

static gboolean
read_in_scope (CtsReading *self, const CtsScope *scope, GError **error)
{
  const int *width = &self->camera->lens.width;
  const CtsNode *pair = NULL;

  if (!read_sides (self, scope, CTS_KEY_WIDTH, error) ||
      (!*width && !cts_lookup (scope, CTS_KEY_SIZE, may_be_size, &pair, error)))
    return FALSE;
  if (pair && !cts_node_is_scalar (pair))
    return read_pair (self, pair, error);
  if ((!*width && !read_sides (self, scope, CTS_KEY_BARE_WIDTH, error)) ||
      (!*width && !read_vague_sides (self, scope, error)))
    return FALSE;
  /* Such as "720p": to pass over it would skip the rescaling. */
  return *width || !pair ||
      cts_file_refuse (
          error, pair->line, "%s must be [width, height]", pair->key);
}

static void
read_mode (CtsReading *self)
{
  const CtsNode *section = self->home->map;
  CtsLens *lens = &self->camera->lens;

  for (guint i = 0; i < G_N_ELEMENTS (modes); i++)
    if (cts_keys_matches (section->name, "leftcam rightcam", modes[i].name)) {
      lens->width = modes[i].width;
      lens->height = modes[i].height;
      lens->is_sensor_mode = TRUE;
      cts_reading_note (self, "size", section);
    }
}

/* The window of the sensor that a ROS camera sends. */
static gboolean
apply_roi (CtsReading *self, GError **error)
{
  static const char *const keys[] = { "xoffset", "yoffset", "width", "height" };
  const CtsNode *roi = cts_keys_first (self->home->map, "roi", "");
  CtsLens *lens = &self->camera->lens;
  double v[4] = { 0 };

  if (!roi || !cts_keys_first (roi, "xoffset yoffset", ""))
    return TRUE;
  for (int i = 0; i < 4; i++) {
    const CtsNode *node = cts_keys_first (roi, keys[i], "");
    if (node && !cts_node_get_number (node, &v[i], error))
      return FALSE;
  }
  /* All zeros are the whole sensor. */
  if (v[0] == 0 && v[1] == 0 && v[2] == 0 && v[3] == 0)
    return TRUE;
  if (!(MIN (v[2], v[3]) >= 1 && MAX (v[2], v[3]) <= G_MAXINT))
    return cts_file_refuse (
        error, roi->line, "%s needs a width and a height", roi->key);
  for (int a = 0; a < 2; a++) {
    lens->camera[2 + 3 * a] -= v[a];
    lens->projection[2 + 3 * a] -= lens->has_projection ? v[a] : 0;
  }
  lens->width = (int) v[2];
  lens->height = (int) v[3];
  cts_reading_note (self, "window", roi);
  return TRUE;
}

/* As Gyroflow itself reads a profile. */
static gboolean
apply_gyroflow (CtsReading *self, GError **error)
{
  const CtsNode *profile = self->scope->outer->map;
  const CtsNode *crop = cts_keys_first (profile, "crop", "");
  CtsLens *lens = &self->camera->lens;
  double factor = 1;

  if (lens->width &&
      !cts_node_says (cts_keys_first (profile, "asymmetrical", ""), "true")) {
    lens->camera[2] = lens->width / 2.;
    lens->camera[5] = lens->height / 2.;
  }
  if (crop && !cts_node_get_number (crop, &factor, error))
    return FALSE;
  if (crop && !(factor > 1e-6 && factor < 1e6))
    return cts_file_refuse (error, crop->line, "%s must be above 0", crop->key);
  cts_reading_note (self, "zoom", crop);
  lens->camera[0] /= factor;
  lens->camera[4] /= factor;
  return TRUE;
}

gboolean
cts_read_size (CtsReading *self, GError **error)
{
  const CtsLens *lens = &self->camera->lens;

  for (const CtsScope *scope = self->scope; scope && !lens->width;
       scope = scope->outer)
    if (!read_in_scope (self, scope, error))
      return FALSE;
  if (!lens->width)
    read_mode (self);
  return cts_reading_is_gyroflow (self) && self->scope->outer
      ? apply_gyroflow (self, error)
      : apply_roi (self, error);
}
