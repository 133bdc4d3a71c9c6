/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A camera's matrix, and the projection and rectification of its view. */
#include <math.h>
#include <string.h>

#include "files/calibration/reading.h"

static gboolean
is_camera_matrix (const double m[9])
{
  return m[0] > 0 && m[4] > 0 &&
      fabs (m[3]) + fabs (m[6]) + fabs (m[7]) + fabs (m[8] - 1) < 1e-6;
}

static gboolean
read_matrix (const CtsNode *node, CtsLens *lens, GError **error)
{
  CtsValues values;
  const double *v = values.at;

  if (!cts_node_get_values (node, &values, error))
    return FALSE;
  if (values.count == 4 && strstr (node->name, "intrinsics"))
    values = (CtsValues){ 9, { v[0], 0, v[2], 0, v[1], v[3], 0, 0, 1 } };
  if (values.count != 9)
    return cts_file_refuse (error, node->line,
        "%s has %d numbers, and a camera matrix takes 9", node->key,
        values.count);
  if (cts_values_are_zero (&values, 0))
    return cts_file_refuse (error, node->line,
        "%s is all zeros: the camera is not calibrated", node->key);
  if (!is_camera_matrix (v))
    return cts_file_refuse (error, node->line,
        "%s must be fx s cx, 0 fy cy, 0 0 1 by rows, with fx and fy above 0",
        node->key);
  memcpy (lens->camera, v, sizeof lens->camera);
  return TRUE;
}

static gboolean
read_loose (CtsReading *self, GError **error)
{
  static const char *const names[] = { "fx", "fy", "cx", "cy", "skew" };
  static const int places[] = { 0, 4, 2, 5, 1 };
  const CtsNode *fx = self->anchor;
  double *m = self->camera->lens.camera;

  for (CtsKey key = CTS_KEY_FX; key <= CTS_KEY_SKEW; key++) {
    const int i = (int) key - CTS_KEY_FX;
    const CtsNode *node;

    if (!cts_lookup (self->scope, key, cts_node_is_scalar, &node, error) ||
        (node && !cts_node_get_number (node, &m[places[i]], error)))
      return FALSE;
    if (!node && key != CTS_KEY_SKEW)
      return cts_file_refuse (
          error, fx->line, "%s has no %s beside it", fx->key, names[i]);
    cts_reading_note (self, names[i], node);
  }
  m[8] = 1;
  /* This spelling comes with COLMAP's pixels, whose first is centred at 0.5. */
  if (g_str_equal (fx->name, "flx")) {
    m[2] -= .5;
    m[5] -= .5;
  }
  return is_camera_matrix (m) ||
      cts_file_refuse (error, fx->line, "%s and fy must be above 0", fx->key);
}

gboolean
cts_read_intrinsics (CtsReading *self, GError **error)
{
  const CtsNode *node = self->anchor;

  if (cts_keys_matches (
          node->name, cts_key_spellings (CTS_KEY_FX), self->scope->mark))
    return read_loose (self, error);
  cts_reading_note (self, "camera matrix", node);
  return read_matrix (node, &self->camera->lens, error);
}

/* Under the camera's mark, or else its alias. */
static gboolean
find_array (CtsReading *self, CtsKey key, const CtsNode **node, GError **error)
{
  const CtsScope alias = { self->home->map, self->alias, NULL };

  if (!cts_lookup (self->home, key, cts_node_is_array, node, error) ||
      (!*node && self->alias &&
          !cts_lookup (&alias, key, cts_node_is_array, node, error)))
    return FALSE;
  if (*node)
    g_hash_table_add (self->seen, (gpointer) *node);
  return TRUE;
}

static void
take_left_part (const CtsValues *values, double m[9])
{
  for (int i = 0; i < 9; i++)
    m[i] = values->at[i / 3 * (values->count == 9 ? 3 : 4) + i % 3];
}

static gboolean
read_projection (CtsReading *self, GError **error)
{
  CtsLens *lens = &self->camera->lens;
  const CtsNode *named, *bare;
  CtsValues values = { 0 };
  double m[9];

  if (!find_array (self, CTS_KEY_PROJECTION, &named, error) ||
      !find_array (self, CTS_KEY_PROJECTION_OR_POSE, &bare, error))
    return FALSE;
  const CtsNode *node = named ? named : bare;
  if (node && !cts_node_get_values (node, &values, error))
    return FALSE;
  /* ROS fills what it does not know with zeros. */
  if (!node || cts_values_are_zero (&values, 0))
    return TRUE;
  if (values.count != 9 && values.count != 12 && values.count != 16)
    return cts_file_refuse (error, node->line,
        "%s has %d numbers, and a projection is 3x3, 3x4 or 4x4", node->key,
        values.count);

  take_left_part (&values, m);
  if (is_camera_matrix (m)) {
    memcpy (lens->projection, m, sizeof m);
    lens->has_projection = TRUE;
    cts_reading_note (self, "projection", node);
    return TRUE;
  }
  /* A bare P may be K [R | t], which places the camera in the world. */
  return !named ||
      cts_file_refuse (error, node->line,
          "%s must start with a camera matrix: fx s cx, 0 fy cy, 0 0 1",
          node->key);
}

gboolean
cts_read_rectification (CtsReading *self, const CtsNode *node, GError **error)
{
  CtsLens *lens = &self->camera->lens;
  CtsValues values;

  if (!cts_node_get_values (node, &values, error))
    return FALSE;
  if (cts_values_are_zero (&values, 0))
    return TRUE;
  if (values.count != 9)
    return cts_file_refuse (error, node->line,
        "%s has %d numbers, and a rectification takes 9", node->key,
        values.count);
  memcpy (lens->rectification, values.at, sizeof lens->rectification);
  lens->has_rectification = TRUE;
  cts_reading_note (self, "rectification", node);
  return TRUE;
}

gboolean
cts_node_changes_view (const CtsNode *node)
{
  CtsValues values;
  double m[9], change = 0;

  if (!cts_node_get_values (node, &values, NULL) ||
      (values.count != 9 && values.count != 12) ||
      cts_values_are_zero (&values, 0))
    return FALSE;
  take_left_part (&values, m);
  for (int i = 0; i < 9; i++)
    change += fabs (m[i] - (i % 4 == 0));
  return change > 1e-9;
}

gboolean
cts_read_view (CtsReading *self, const CtsNode **rotation, GError **error)
{
  const CtsScope *home = self->home;
  const CtsNode *named, *bare, *translation, *pose;

  *rotation = NULL;
  if (!read_projection (self, error) ||
      !find_array (self, CTS_KEY_RECTIFICATION, &named, error) ||
      !find_array (self, CTS_KEY_ROTATION, &bare, error) ||
      !find_array (self, CTS_KEY_PROJECTION_OR_POSE, &pose, error))
    return FALSE;
  if (named)
    return cts_read_rectification (self, named, error);

  /* With a translation, a rotation is a pose. */
  translation = cts_keys_first (
      home->map, cts_key_spellings (CTS_KEY_TRANSLATION), home->mark);
  if (!bare || translation)
    return TRUE;
  if (self->camera->lens.has_projection)
    return cts_read_rectification (self, bare, error);
  if (!pose && cts_node_changes_view (bare))
    *rotation = bare;
  return TRUE;
}
