/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A camera's distortion model, and its coefficients. */
#include <string.h>

#include "files/calibration/reading.h"

#define PINHOLE_NAMES \
  "plumbbob rationalpolynomial radtan radialtangential pinhole perspective " \
  "pinholeradtan8 brown brownconrady opencv opencvstandard rectified none"
#define FISHEYE_NAMES \
  "equidistant equi fisheye opencvfisheye kannalabrandt kannalabrandt4 " \
  "kannalabrandt8 kb4"
#define OTHER_NAMES \
  "omni omnidir mei ds doublesphere eucm ucm fov scaramuzza equirectangular " \
  "radialdivision inversebrownconrady modifiedbrownconrady ftheta"

/* Places among OpenCV's coefficients. */
enum {
  K1,
  K2,
  P1,
  P2,
  K3,
  K4,
  K5,
  N_COEFFICIENTS = 14
};

static void
rule_out (CtsFileCamera *camera, const CtsNode *node)
{
  camera->line = node->line;
  g_snprintf (camera->unsupported, sizeof camera->unsupported,
      *node->text ? "%.40s \"%.40s\"" : "%.40s%s", node->key, node->text);
}

/* Gyroflow's step between the lens and the frame. */
static gboolean
check_stretch (CtsReading *self, GError **error)
{
  const CtsScope *top = self->scope->outer ? self->scope->outer : self->scope;

  for (int a = 0; a < 2; a++) {
    const CtsNode *node = cts_keys_first (
        top->map, a ? "inputverticalstretch" : "inputhorizontalstretch", "");
    double stretch = 1;

    if (node && !cts_node_get_number (node, &stretch, error))
      return FALSE;
    /* Profiles hold 0 where it was never set. */
    if (node && stretch != 0 && stretch != 1)
      rule_out (self->camera, node);
  }
  return TRUE;
}

/* Luxonis numbers its models. */
static gboolean
is_numbered_model (const CtsScope *scope, const CtsNode *node)
{
  return g_str_equal (node->name, "cameratype") &&
      cts_node_says (node, "1 2 3") &&
      cts_keys_first (scope->map, "spechfovdeg", "");
}

static const CtsNode *
find_hint (const CtsScope *scope)
{
  for (; scope; scope = scope->outer)
    for (const CtsNode *node = scope->map->first; node; node = node->next)
      if (cts_keys_matches (node->name,
              cts_key_spellings (CTS_KEY_CAMERA_MODEL), scope->mark) &&
          (cts_node_says (
               node, PINHOLE_NAMES " " FISHEYE_NAMES " " OTHER_NAMES) ||
              is_numbered_model (scope, node)))
        return node;
  return NULL;
}

gboolean
cts_read_model (CtsReading *self, GError **error)
{
  const gboolean gyroflow = cts_reading_is_gyroflow (self);
  const CtsNode *named, *flag, *other;
  const CtsNode *hint = gyroflow ? NULL : find_hint (self->scope);
  CtsFileCamera *camera = self->camera;
  CtsLensModel *model = &camera->lens.model;

  if (!cts_lookup_shared (
          self->scope, CTS_KEY_DISTORTION_MODEL, &named, error) ||
      !cts_lookup_shared (self->scope, CTS_KEY_IS_FISHEYE, &flag, error) ||
      !cts_lookup_shared (self->scope, CTS_KEY_OTHER_MODEL, &other, error))
    return FALSE;

  if (hint && cts_node_says (hint, OTHER_NAMES " 2 3"))
    rule_out (camera, hint);
  else if (other)
    rule_out (camera, other);
  else if (named && !cts_node_says (named, PINHOLE_NAMES " " FISHEYE_NAMES))
    rule_out (camera, named);
  else if (named)
    *model = cts_node_says (named, FISHEYE_NAMES) ? CTS_LENS_FISHEYE
                                                  : CTS_LENS_PINHOLE;
  else if (gyroflow || cts_node_says (flag, "1 true yes") ||
      cts_node_says (hint, FISHEYE_NAMES " 1"))
    *model = CTS_LENS_FISHEYE;
  else if (hint || cts_node_says (flag, "0 false no"))
    *model = CTS_LENS_PINHOLE;
  cts_reading_note (self, "model", named ? named : (flag ? flag : hint));
  return check_stretch (self, error);
}

static gboolean
read_list (const CtsNode *node, CtsLens *lens, GError **error)
{
  CtsValues values;

  if (!cts_node_get_values (node, &values, error))
    return FALSE;

  const int n = values.count;
  if (lens->model == CTS_LENS_FISHEYE) {
    if (n < 4 || !cts_values_are_zero (&values, 4))
      return cts_file_refuse (error, node->line,
          "%s has %d numbers, and a fisheye takes 4", node->key, n);
  } else if (n != 0 && n != 4 && n != 5 && n != 8 && n != 12 && n != 14) {
    return cts_file_refuse (error, node->line,
        "%s has %d numbers, not 4, 5, 8, 12 or 14", node->key, n);
  } else if (n != 4) {
    lens->model = CTS_LENS_PINHOLE;
  }
  memcpy (lens->distortion, values.at, sizeof lens->distortion);
  return TRUE;
}

/* Keeps the four of @nodes at @places, as a fisheye has them. */
static gboolean
keep_four (CtsLens *lens, const CtsNode *const nodes[], const int places[4],
    GError **error)
{
  double kept[N_COEFFICIENTS] = { 0 };

  for (int i = 0; i < 4; i++) {
    kept[i] = lens->distortion[places[i]];
    lens->distortion[places[i]] = 0;
  }
  for (int i = 0; i < N_COEFFICIENTS; i++)
    if (lens->distortion[i] != 0)
      return cts_file_refuse (error, nodes[i]->line,
          "%s is not 0, and a fisheye has no such coefficient", nodes[i]->key);
  memcpy (lens->distortion, kept, sizeof kept);
  return TRUE;
}

/* Reads coefficients that have a key each, and counts them. */
static gboolean
read_loose (CtsReading *self, const CtsScope *scope, int *count, GError **error)
{
  CtsLens *lens = &self->camera->lens;
  const CtsNode *nodes[N_COEFFICIENTS];

  for (int i = 0; i < N_COEFFICIENTS; i++) {
    if (!cts_lookup (
            scope, CTS_KEY_K1 + i, cts_node_is_scalar, &nodes[i], error) ||
        (nodes[i] &&
            !cts_node_get_number (nodes[i], &lens->distortion[i], error)))
      return FALSE;
    cts_reading_note (self, "distortion", nodes[i]);
    *count += nodes[i] != NULL;
  }
  if (*count == 0)
    return TRUE;

  self->camera->lacks_tangential = lens->model == CTS_LENS_NONE &&
      *count == 4 && nodes[K1] && nodes[K2] && nodes[K3] && nodes[K4];
  if (lens->model != CTS_LENS_FISHEYE && !self->camera->lacks_tangential) {
    lens->model = CTS_LENS_PINHOLE;
    return TRUE;
  }
  /* VINS counts a fisheye's from k2. */
  return keep_four (lens, nodes,
      !nodes[K1] && nodes[K5] ? (const int[]){ K2, K3, K4, K5 }
                              : (const int[]){ K1, K2, K3, K4 },
      error);
}

gboolean
cts_read_distortion (CtsReading *self, GError **error)
{
  const CtsNode *node = NULL;
  int count = 0;

  if (!cts_lookup (self->scope, CTS_KEY_DISTORTION, NULL, &node, error) ||
      (!node &&
          !cts_lookup (self->home, CTS_KEY_DISTORTION, NULL, &node, error)))
    return FALSE;
  if (node && (node->kind != CTS_NODE_MAP || cts_node_is_array (node))) {
    cts_reading_note (self, "distortion", node);
    return read_list (node, &self->camera->lens, error);
  }

  const CtsScope section = { node, "", NULL };
  if (!read_loose (self, node ? &section : self->scope, &count, error) ||
      (count == 0 && !read_loose (self, self->home, &count, error)))
    return FALSE;
  /* With no coefficients, loose numbers that name their model are ideal. */
  if (count > 0 ||
      (!node && cts_node_is_scalar (self->anchor) &&
          self->camera->lens.model != CTS_LENS_NONE))
    return TRUE;
  return node
      ? read_list (node, &self->camera->lens, error)
      : cts_file_refuse (error, self->anchor->line,
            "%s has no distortion_coefficients, dist_coeffs, D or k1 beside it",
            self->anchor->key);
}
