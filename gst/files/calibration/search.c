/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Calibrations in a document. The kinds differ in little but their spellings
 * and nesting, so one search serves: a camera is where a camera matrix is, or
 * failing any, where a focal length is. */
#include <string.h>

#include "files/calibration/reading.h"

#define MAX_CAMERAS 256
#define MAX_LEVELS 5
/* A bound on the search, which aliases could otherwise multiply. */
#define MAX_VISITS 50000

/* What sets apart the keys of cameras in one map, in the cameras' order. The
 * first two also mark keys that cameras share. */
static const char *const marks[] = { "", "camera", "0", "1", "2", "3", "4", "5",
  "6", "7", "8", "9", "00", "01", "02", "03", "04", "05", "camera0", "camera1",
  "camera2", "camera3", "cam0", "cam1", "cam2", "cam3", "left", "l", "right",
  "r" };

typedef struct {
  const CtsNode *root;
  CtsKey anchor;
  GArray *cameras;
  GHashTable *seen;
  guint visits;
} Search;

static gboolean search_root (Search *search, GError **error);

/* SLAM systems give the rectified camera as loose numbers, and the raw ones as
 * matrices with only a rotation. */
static gboolean
take_rectified_camera (Search *search, CtsReading *reading,
    const CtsNode *rotation, GError **error)
{
  g_autoptr (GArray) loose = g_array_new (FALSE, FALSE, sizeof (CtsFileCamera));
  Search other = { search->root, CTS_KEY_FX, loose, search->seen,
    search->visits };
  const gboolean found = search->anchor != CTS_KEY_FX &&
      search_root (&other, NULL) && loose->len == 1;
  const CtsLens *view =
      found ? &g_array_index (loose, CtsFileCamera, 0).lens : NULL;
  CtsLens *lens = &reading->camera->lens;

  search->visits = other.visits;
  for (guint i = 0; view && i < G_N_ELEMENTS (view->distortion); i++)
    if (view->distortion[i] != 0 || view->model == CTS_LENS_NONE)
      view = NULL;
  if (!view)
    return cts_file_refuse (error, rotation->line,
        "%s may be a rectification or a pose; give it a projection P or a "
        "translation T, or remove it",
        rotation->key);
  memcpy (lens->projection, view->camera, sizeof lens->projection);
  lens->has_projection = TRUE;
  if (!lens->width) {
    lens->width = view->width;
    lens->height = view->height;
  }
  return cts_read_rectification (reading, rotation, error);
}

/* OpenCV numbers what rectifies the left and the right camera. */
static const char *
find_alias (const CtsScope *scope)
{
  const gboolean is_left = cts_keys_matches (scope->mark, "left l", "");
  const gboolean from_0 = cts_keys_first (scope->map, "r p", "0") != NULL;
  static const char *const numbers[] = { "0", "1", "2" };

  if (!is_left && !cts_keys_matches (scope->mark, "right r", ""))
    return NULL;
  return numbers[!from_0 + !is_left];
}

static gboolean
add_camera (
    Search *search, const CtsScope *scope, const CtsNode *node, GError **error)
{
  const gboolean is_section = search->anchor == CTS_KEY_FX && scope->outer &&
      !*scope->mark &&
      cts_keys_matches (
          scope->map->name, cts_key_spellings (CTS_KEY_INTRINSICS_SECTION), "");
  CtsFileCamera camera = { .line = node->line };
  CtsReading reading = { &camera, scope, is_section ? scope->outer : scope,
    node, find_alias (scope), search->seen };
  const CtsNode *rotation = NULL;

  if (search->cameras->len == MAX_CAMERAS)
    return cts_file_refuse (
        error, node->line, "more than the limit of %d cameras", MAX_CAMERAS);
  if (!cts_read_model (&reading, error))
    return FALSE;
  if (!*camera.unsupported &&
      !(cts_read_intrinsics (&reading, error) &&
          cts_read_distortion (&reading, error) &&
          cts_read_view (&reading, &rotation, error) &&
          cts_read_size (&reading, error) &&
          (!rotation ||
              take_rectified_camera (search, &reading, rotation, error))))
    return FALSE;
  g_array_append_val (search->cameras, camera);
  return TRUE;
}

/* k1 may be a coefficient, and intrinsics a section or a list of cameras. An
 * empty list is a calibration that was not made. */
static gboolean
may_be_matrix (const CtsNode *node)
{
  if (node->kind == CTS_NODE_LIST)
    return node->first && node->first->kind != CTS_NODE_MAP;
  return cts_node_is_array (node) ||
      (strstr (node->name, "matrix") && !cts_keys_first (node, "fx", ""));
}

static gboolean
has_any_mark (const CtsNode *node, CtsKey key, guint first)
{
  for (guint i = first; i < G_N_ELEMENTS (marks); i++)
    if (cts_keys_matches (node->name, cts_key_spellings (key), marks[i]))
      return TRUE;
  return FALSE;
}

/* A wrong map with no message is the worst outcome. */
static gboolean
check_leftovers (const Search *search, const CtsNode *map, GError **error)
{
  for (const CtsNode *node = map->first; node; node = node->next)
    if ((has_any_mark (node, CTS_KEY_PROJECTION, 0) ||
            has_any_mark (node, CTS_KEY_RECTIFICATION, 0) ||
            has_any_mark (node, CTS_KEY_PROJECTION_OR_POSE, 1) ||
            has_any_mark (node, CTS_KEY_ROTATION, 1)) &&
        !g_hash_table_contains (search->seen, node) &&
        cts_node_changes_view (node))
      return cts_file_refuse (error, node->line,
          "%s would change the map, and belongs to no camera; mark it as that "
          "camera's matrix is, or remove it",
          node->key);
  return TRUE;
}

static gboolean
search_map (Search *search, const CtsScope *plain, GError **error)
{
  const CtsScope shared = { plain->map, marks[1], plain };
  const guint before = search->cameras->len;
  g_autoptr (GHashTable) anchors = g_hash_table_new (NULL, NULL);
  gboolean all_read = TRUE;

  for (guint i = 0; i < G_N_ELEMENTS (marks); i++) {
    const CtsScope scope = { plain->map, marks[i],
      i > 1 ? &shared : (i ? plain : plain->outer) };
    const CtsNode *anchor;

    if (!cts_lookup (&scope, search->anchor,
            search->anchor == CTS_KEY_FX ? cts_node_is_scalar : may_be_matrix,
            &anchor, error))
      return FALSE;
    /* camera_matrix is not the matrix that is marked "camera". */
    if (anchor && g_hash_table_add (anchors, (gpointer) anchor) &&
        !add_camera (search, &scope, anchor, error))
      return FALSE;
  }
  for (guint i = before; i < search->cameras->len; i++)
    all_read &= !*g_array_index (search->cameras, CtsFileCamera, i).unsupported;
  return search->cameras->len == before || !all_read ||
      check_leftovers (search, plain->map, error);
}

/* cam2 comes before cam10, and the one left before the right. */
static guint64
rank_of (const CtsNode *node, const CtsNode *left)
{
  const char *digits = node->name + strcspn (node->name, "0123456789");

  if (g_str_has_prefix (node->name, "cam") && *digits)
    return g_ascii_strtoull (digits, NULL, 10);
  return G_MAXUINT64 - (node == left);
}

static int
compare_ranks (gconstpointer a, gconstpointer b, gpointer left)
{
  const guint64 first = rank_of (*(const CtsNode *const *) a, left);
  const guint64 second = rank_of (*(const CtsNode *const *) b, left);

  return (first > second) - (first < second);
}

static void
sort_sections (GPtrArray *sections)
{
  gpointer left = NULL;
  int count = 0;

  for (guint i = 0; i < sections->len; i++)
    if (strstr (((const CtsNode *) sections->pdata[i])->name, "left") &&
        count++ == 0)
      left = sections->pdata[i];
  g_ptr_array_sort_with_data (
      sections, compare_ranks, count == 1 ? left : NULL);
}

/* Other lists are data. Luxonis lists pairs of a number and a map. */
static gboolean
holds_maps (const CtsNode *list)
{
  const CtsNode *first = list->first;

  if (first && first->kind == CTS_NODE_LIST)
    first = first->first;
  return first &&
      (first->kind == CTS_NODE_MAP ||
          (first->next && first->next->kind == CTS_NODE_MAP));
}

/* Cameras further in count only where a level has none of its own. */
static gboolean
search_node (Search *search, const CtsNode *node, const CtsScope *outer,
    int level, GError **error)
{
  const gboolean is_map = node->kind == CTS_NODE_MAP;
  const CtsScope scope = { node, "", outer };
  const guint before = search->cameras->len;
  /* Gyroflow reads no other section. */
  const CtsNode *only = cts_keys_first (node, "fisheyeparams", "");
  g_autoptr (GPtrArray) inner = g_ptr_array_new ();
  guint members = 0;

  if (!is_map && !holds_maps (node))
    return TRUE;
  for (CtsNode *item = node->first; item; item = item->next) {
    if (++search->visits > MAX_VISITS ||
        (is_map && ++members > CTS_MAX_MEMBERS))
      return cts_file_refuse (
          error, item->line, "too many keys to search for a camera");
    if (item->first && level < MAX_LEVELS && !g_str_equal (item->key, "<<") &&
        (!only || item == only))
      g_ptr_array_add (inner, item);
  }
  if (is_map && !search_map (search, &scope, error))
    return FALSE;
  if (search->cameras->len > before)
    return TRUE;

  if (is_map)
    sort_sections (inner);
  for (guint i = 0; i < inner->len; i++)
    if (!search_node (
            search, inner->pdata[i], is_map ? &scope : outer, level + 1, error))
      return FALSE;
  return TRUE;
}

static gboolean
search_root (Search *search, GError **error)
{
  for (const CtsNode *top = search->root->first; top; top = top->next)
    if (!search_node (search, top, NULL, 1, error))
      return FALSE;
  return TRUE;
}

gboolean
cts_keyed_read (const CtsNode *root, GArray *cameras, GError **error)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  Search matrices = { root, CTS_KEY_MATRIX, cameras, seen, 0 };
  Search loose = { root, CTS_KEY_FX, cameras, seen, 0 };

  if (!search_root (&matrices, error) ||
      (cameras->len == 0 && !search_root (&loose, error)))
    return FALSE;
  return cameras->len > 0 ||
      cts_file_refuse (error, 0,
          "no calibration found: expected a matrix named camera_matrix, K, M1 "
          "or intrinsics; fx, fy, cx and cy; or COLMAP's cameras.txt");
}
