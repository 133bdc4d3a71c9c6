/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Calibrations in a document. The kinds differ in little but their spellings
 * and nesting, so one search serves: a camera is where a camera matrix is. */
#include <math.h>
#include <string.h>

#include "files/calibration/camera.h"
#include "files/load.h"
#include "files/calibration/keys.h"

#define MAX_CAMERAS 256
#define MAX_LEVELS 5
/* A bound on the search, which aliases could otherwise multiply. */
#define MAX_VISITS 50000

#define CAMERA_KEYS \
  "cameramatrix cameramat intrinsicmatrix intrinsics intrinsic " \
  "cameraintrinsics k m mtx cm"
#define DISTORTION_KEYS \
  "distortioncoefficients distortioncoeffs distortioncoefs distcoeffs " \
  "distcoeff distcoefs distcoef distortion dist d"
#define SIZE_KEYS \
  "resolution cameraresolution imageresolution imagesize imgsize framesize " \
  "dim calibdimension"
#define WIDTH_KEYS "imagewidth imgwidth framewidth"
#define HEIGHT_KEYS "imageheight imgheight frameheight"

#define PINHOLE_NAMES \
  "plumbbob rationalpolynomial radtan radialtangential pinhole brown " \
  "brownconrady opencv opencvstandard none"
#define FISHEYE_NAMES \
  "equidistant equi fisheye opencvfisheye kannalabrandt kannalabrandt4 kb4"
#define OTHER_NAMES "omni omnidir mei ds doublesphere eucm ucm fov scaramuzza"

static const char *const marks[] = { "", "0", "1", "2", "3", "4", "5", "6", "7",
  "8", "9", "left", "l", "right", "r" };

/* Looks in each scope from the camera's outwards. */
static gboolean
find_shared (const CtsScope *scope, const char *stems, const CtsNode **found,
    GError **error)
{
  for (*found = NULL; scope && !*found; scope = scope->outer)
    if (!cts_lookup (scope, stems, NULL, found, error))
      return FALSE;
  return TRUE;
}

static gboolean
says (const CtsNode *node, const char *names)
{
  g_autofree char *word = g_strndup (node ? node->text : "", 64);

  return cts_keys_matches (cts_document_fold (word), names, "");
}

static gboolean
are_zero (const CtsValues *values, int from)
{
  for (int i = from; i < values->count; i++)
    if (values->at[i] != 0)
      return FALSE;
  return TRUE;
}

/* The model */

static void
rule_out (CtsFileCamera *camera, const CtsNode *node)
{
  camera->line = node->line;
  g_snprintf (camera->unsupported, sizeof camera->unsupported,
      *node->text ? "%.40s \"%.40s\"" : "%.40s%s", node->key, node->text);
}

/* Gyroflow's extra steps between the lens and the frame. */
static gboolean
check_extras (const CtsScope *scope, CtsFileCamera *camera, GError **error)
{
  const char *stretches[] = { "inputhorizontalstretch",
    "inputverticalstretch" };
  const CtsNode *node;
  CtsValues values;

  for (guint i = 0; i < G_N_ELEMENTS (stretches); i++) {
    if (!find_shared (scope, stretches[i], &node, error) ||
        (node && !cts_node_get_values (node, &values, error)))
      return FALSE;
    /* Profiles hold 0 where it was never set. */
    if (node && values.at[0] != 0 && values.at[0] != 1)
      rule_out (camera, node);
  }
  if (!find_shared (scope, "digitallens", &node, error))
    return FALSE;
  if (node)
    rule_out (camera, node);
  return TRUE;
}

static gboolean
read_model (const CtsScope *scope, CtsFileCamera *camera, GError **error)
{
  const gboolean gyroflow = g_str_equal (scope->map->name, "fisheyeparams");
  const CtsNode *named, *flag, *hint, *xi;
  CtsLensModel *model = &camera->lens.model;

  if (!find_shared (scope, "distortionmodel distortiontype", &named, error) ||
      !find_shared (scope, "fisheye fisheyemodel isfisheye", &flag, error) ||
      !find_shared (scope, "xi", &xi, error))
    return FALSE;
  /* These may hold a product's name instead, which says nothing. */
  hint = NULL;
  for (const CtsScope *s = scope; s && !hint && !gyroflow; s = s->outer)
    for (const CtsNode *node = s->map->first; node; node = node->next)
      if (cts_keys_matches (node->name,
              "cameramodel model lensmodel modeltype cameratype", s->mark) &&
          says (node, PINHOLE_NAMES " " FISHEYE_NAMES " " OTHER_NAMES) && !hint)
        hint = node;

  if (says (hint, OTHER_NAMES))
    rule_out (camera, hint);
  else if (xi)
    rule_out (camera, xi);
  else if (named && !says (named, PINHOLE_NAMES " " FISHEYE_NAMES))
    rule_out (camera, named);
  else if (named)
    *model = says (named, FISHEYE_NAMES) ? CTS_LENS_FISHEYE : CTS_LENS_PINHOLE;
  else if (gyroflow || says (flag, "1 true yes") || says (hint, FISHEYE_NAMES))
    *model = CTS_LENS_FISHEYE;
  else if (hint || says (flag, "0 false no"))
    *model = CTS_LENS_PINHOLE;
  return check_extras (scope, camera, error);
}

static gboolean
read_distortion (
    const CtsScope *scope, const CtsNode *matrix, CtsLens *lens, GError **error)
{
  const CtsNode *node;
  CtsValues values;

  if (!cts_lookup (scope, DISTORTION_KEYS, NULL, &node, error))
    return FALSE;
  if (!node)
    return cts_file_refuse (error, matrix->line,
        "%s has no distortion_coefficients, dist_coeffs or D beside it",
        matrix->key);
  if (!cts_node_get_values (node, &values, error))
    return FALSE;

  const int n = values.count;
  if (lens->model == CTS_LENS_FISHEYE) {
    if (n < 4 || !are_zero (&values, 4))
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

/* Matrices */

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
  if (are_zero (&values, 0))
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
read_projection (const CtsScope *scope, CtsLens *lens, GError **error)
{
  const CtsNode *node;
  CtsValues values = { 0 };
  double m[9];

  if (!cts_lookup (scope, "projectionmatrix projection p", cts_node_is_array,
          &node, error) ||
      (node && !cts_node_get_values (node, &values, error)))
    return FALSE;
  /* ROS fills what it does not know with zeros. */
  if (!node || are_zero (&values, 0))
    return TRUE;
  if (values.count != 9 && values.count != 12 && values.count != 16)
    return cts_file_refuse (error, node->line,
        "%s has %d numbers, and a projection is 3x3, 3x4 or 4x4", node->key,
        values.count);

  for (int i = 0; i < 9; i++)
    m[i] = values.at[i / 3 * (values.count == 9 ? 3 : 4) + i % 3];
  if (is_camera_matrix (m)) {
    memcpy (lens->projection, m, sizeof m);
    lens->has_projection = TRUE;
    return TRUE;
  }
  /* A bare P may be K [R | t], which places the camera in the world. */
  return cts_keys_matches (node->name, "p", scope->mark) ||
      cts_file_refuse (error, node->line,
          "%s must start with a camera matrix: fx s cx, 0 fy cy, 0 0 1",
          node->key);
}

static gboolean
read_rectification (const CtsScope *scope, CtsLens *lens, GError **error)
{
  /* A bare R is a pose, unless it goes with a P and has no T. */
  const gboolean paired = lens->has_projection &&
      !cts_keys_first (scope->map, "t translation", scope->mark);
  const CtsNode *node;
  CtsValues values = { 0 };

  if (!cts_lookup (scope, "rectificationmatrix rectification",
          cts_node_is_array, &node, error) ||
      (!node && paired &&
          !cts_lookup (scope, "r rotation", cts_node_is_array, &node, error)) ||
      (node && !cts_node_get_values (node, &values, error)))
    return FALSE;
  if (!node || are_zero (&values, 0))
    return TRUE;
  if (values.count != 9)
    return cts_file_refuse (error, node->line,
        "%s has %d numbers, and a rectification takes 9", node->key,
        values.count);
  memcpy (lens->rectification, values.at, sizeof lens->rectification);
  lens->has_rectification = TRUE;
  return TRUE;
}

/* The size */

static gboolean
read_lengths (const CtsNode *node, int count, int *lengths, GError **error)
{
  CtsValues values;

  if (!cts_node_get_values (node, &values, error))
    return FALSE;
  for (int i = 0; i < count; i++) {
    const double value = values.at[i];

    if (values.count != count || value < 1 || value > G_MAXINT ||
        value != floor (value))
      return cts_file_refuse (error, node->line, "%s must be %s above 0",
          node->key, count == 1 ? "a whole number" : "two whole numbers");
    lengths[i] = (int) value;
  }
  return TRUE;
}

/* Leaves the size at 0 if neither key is there. */
static gboolean
read_sides (const CtsScope *scope, const char *width_keys,
    const char *height_keys, CtsLens *lens, GError **error)
{
  const CtsNode *width, *height;

  if (!cts_lookup (scope, width_keys, NULL, &width, error) ||
      !cts_lookup (scope, height_keys, NULL, &height, error))
    return FALSE;
  if (width && height)
    return read_lengths (width, 1, &lens->width, error) &&
        read_lengths (height, 1, &lens->height, error);

  const CtsNode *lone = width ? width : height;
  return !lone ||
      cts_file_refuse (error, lone->line, "%s has no %s beside it", lone->key,
          width ? "height" : "width");
}

static double
off_centre (const CtsLens *lens, int width, int height)
{
  return MAX (fabs (lens->camera[2] / width - .5),
      fabs (lens->camera[5] / height - .5));
}

static gboolean
read_pair (const CtsNode *node, CtsLens *lens, GError **error)
{
  const CtsScope inside = { node, "", NULL };
  int size[2] = { 1, 1 };

  if (cts_keys_first (node, "w width h height", ""))
    return read_sides (&inside, "w width", "h height", lens, error);
  if (!read_lengths (node, 2, size, error))
    return FALSE;

  /* Scripts often save NumPy's shape, height first. A wrong choice here cannot
   * give a wrong picture: the video's shape would be refused. */
  const double as_written = off_centre (lens, size[0], size[1]);
  const gboolean swap =
      as_written > .08 && off_centre (lens, size[1], size[0]) < as_written / 2;
  lens->width = size[swap];
  lens->height = size[!swap];
  return TRUE;
}

static gboolean
is_collection (const CtsNode *node)
{
  return node->kind != CTS_NODE_TEXT;
}

static gboolean
read_size (const CtsScope *scope, CtsLens *lens, GError **error)
{
  for (; scope && !lens->width; scope = scope->outer) {
    const CtsNode *pair;

    if (!read_sides (scope, WIDTH_KEYS, HEIGHT_KEYS, lens, error))
      return FALSE;
    if (lens->width)
      break;
    if (!cts_lookup (scope, SIZE_KEYS, is_collection, &pair, error) ||
        !(pair ? read_pair (pair, lens, error)
               : read_sides (scope, "width", "height", lens, error)))
      return FALSE;
    /* Such as "720p": to pass over it would skip the rescaling. */
    pair = cts_keys_first (scope->map, SIZE_KEYS, scope->mark);
    if (!lens->width && pair)
      return cts_file_refuse (
          error, pair->line, "%s must be [width, height]", pair->key);
  }
  return TRUE;
}

/* The search */

typedef struct {
  GArray *cameras;
  guint visits;
} Search;

static gboolean
add_camera (
    Search *search, const CtsScope *scope, const CtsNode *node, GError **error)
{
  CtsFileCamera camera = { .line = node->line };
  CtsLens *lens = &camera.lens;

  if (search->cameras->len == MAX_CAMERAS)
    return cts_file_refuse (
        error, node->line, "more than the limit of %d cameras", MAX_CAMERAS);
  if (!read_model (scope, &camera, error))
    return FALSE;
  if (!*camera.unsupported &&
      !(read_matrix (node, lens, error) &&
          read_distortion (scope, node, lens, error) &&
          read_projection (scope, lens, error) &&
          read_rectification (scope, lens, error) &&
          read_size (scope, lens, error)))
    return FALSE;
  g_array_append_val (search->cameras, camera);
  return TRUE;
}

/* k1 may be a coefficient, and intrinsics a section or a list of cameras. */
static gboolean
may_be_matrix (const CtsNode *node)
{
  if (node->kind == CTS_NODE_LIST)
    return !node->first || node->first->kind != CTS_NODE_MAP;
  return cts_node_is_array (node) || strstr (node->name, "matrix");
}

/* cam2 comes before cam10, and left before right. */
static guint64
rank_of (const CtsNode *node)
{
  const char *digits = node->name + strcspn (node->name, "0123456789");

  if (g_str_has_prefix (node->name, "cam") && *digits)
    return g_ascii_strtoull (digits, NULL, 10);
  return G_MAXUINT64 - (strstr (node->name, "left") != NULL);
}

static int
compare_ranks (gconstpointer a, gconstpointer b)
{
  const guint64 first = rank_of (*(const CtsNode *const *) a);
  const guint64 second = rank_of (*(const CtsNode *const *) b);

  return (first > second) - (first < second);
}

static gboolean
search_map (Search *search, const CtsScope *plain, GError **error)
{
  for (guint i = 0; i < G_N_ELEMENTS (marks); i++) {
    const CtsScope scope = { plain->map, marks[i], i ? plain : plain->outer };
    const CtsNode *matrix;

    if (!cts_lookup (&scope, CAMERA_KEYS, may_be_matrix, &matrix, error) ||
        (matrix && !add_camera (search, &scope, matrix, error)))
      return FALSE;
  }
  return TRUE;
}

/* Cameras further in count only where a level has none of its own. */
static gboolean
search_node (Search *search, const CtsNode *node, const CtsScope *outer,
    int level, GError **error)
{
  const gboolean is_map = node->kind == CTS_NODE_MAP;
  const CtsScope scope = { node, "", outer };
  const guint before = search->cameras->len;
  g_autoptr (GPtrArray) inner = g_ptr_array_new ();
  guint members = 0;

  /* A list that does not start with a map is data. */
  if (!is_map && !(node->first && node->first->kind == CTS_NODE_MAP))
    return TRUE;
  for (CtsNode *item = node->first; item; item = item->next) {
    if (++search->visits > MAX_VISITS ||
        (is_map && ++members > CTS_MAX_MEMBERS))
      return cts_file_refuse (
          error, item->line, "too many keys to search for a camera");
    if (item->first && level < MAX_LEVELS && !g_str_equal (item->key, "<<"))
      g_ptr_array_add (inner, item);
  }
  if (is_map && !search_map (search, &scope, error))
    return FALSE;
  if (search->cameras->len > before)
    return TRUE;

  if (is_map)
    g_ptr_array_sort (inner, compare_ranks);
  for (guint i = 0; i < inner->len; i++)
    if (!search_node (
            search, inner->pdata[i], is_map ? &scope : outer, level + 1, error))
      return FALSE;
  return TRUE;
}

gboolean
cts_keyed_read (const CtsNode *root, GArray *cameras, GError **error)
{
  Search search = { cameras, 0 };

  for (const CtsNode *top = root->first; top; top = top->next)
    if (!search_node (&search, top, NULL, 1, error))
      return FALSE;
  return cameras->len > 0 ||
      cts_file_refuse (error, 0,
          "no calibration found: expected a matrix named camera_matrix, K, M1 "
          "or intrinsics, or COLMAP's cameras.txt");
}
