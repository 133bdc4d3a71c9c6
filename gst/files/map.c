/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "files/map.h"

#include <string.h>

#include "files/load.h"
#include "files/numpy/npz.h"

/* The largest map in float32, with its headers. */
#define MAX_BYTES (CTS_MAX_PIXELS * 2 * sizeof (float) + (1 << 20))

/* Of the two arrays in an archive. */
static const char *const names[][2] = { { "map_x", "map_y" },
  { "mapx", "mapy" }, { "map1", "map2" }, { "xmap", "ymap" },
  { "x_map", "y_map" }, { "x", "y" }, { "arr_0", "arr_1" } };

/* A table of two files belongs to both, and goes with either. */
typedef struct {
  CtsMapFile *x, *y;
  CtsRemapTable *table;
} Joined;

struct CtsMapFile {
  int width, height;
  CtsRemapTable *table;
  float *plane; /* in its place, if the file has one coordinate */
};

static GMutex joined_lock;
static GSList *all_joined;

/* One coordinate in an array: its first item, and the axes of y and x. */
typedef struct {
  const CtsArray *array;
  gsize first;
  int axis;
} Plane;

static gboolean
refuse_shape (const CtsArray *array, const char *rule, GError **error)
{
  g_autoptr (GString) shape = g_string_new (NULL);

  for (int i = 0; i < array->n_dims; i++)
    g_string_append_printf (shape, "%s%zu", i ? ", " : "", array->shape[i]);
  return cts_file_refuse (error, 0, "the shape is (%s)%s", shape->str, rule);
}

/* Appends the one or two coordinates in @array to @planes. */
static gboolean
find_planes (const CtsArray *array, GArray *planes, GError **error)
{
  const gsize *shape = array->shape;
  const gboolean is_stack =
      array->n_dims == 3 && shape[2] != 2 && shape[0] == 2;
  const gsize height = shape[is_stack], width = shape[is_stack + 1];

  if (array->kind != 'f' || !cts_array_has_numbers (array))
    return cts_file_refuse (error, 0,
        "the dtype is not float32 or float64; make OpenCV's maps as CV_32FC1, "
        "or use astype('float32')");
  if (array->n_dims != 2 && !is_stack && !(array->n_dims == 3 && shape[2] == 2))
    return refuse_shape (array,
        ", not (height, width, 2), (2, height, width) or (height, width)",
        error);
  if (MIN (width, height) < 1 || MAX (width, height) > CTS_MAX_SIDE ||
      width * height > CTS_MAX_PIXELS)
    return refuse_shape (array,
        "; a map has sides of 1 to 32768, and 2^28 pixels at most", error);
  for (int i = 0; i < array->n_dims - 1; i++) {
    const Plane plane = { array, i * array->steps[is_stack ? 0 : 2], is_stack };
    g_array_append_val (planes, plane);
  }
  return TRUE;
}

static gboolean
find_members (const GPtrArray *members, GArray *planes, GError **error)
{
  for (guint n = 0; n < G_N_ELEMENTS (names); n++) {
    const CtsArray *found[2] = { NULL, NULL };

    for (guint i = 0; i < 2 * members->len; i++) {
      const CtsNpzMember *member = members->pdata[i / 2];
      if (g_ascii_strcasecmp (member->name, names[n][i % 2]) == 0)
        found[i % 2] = &member->array;
    }
    if (found[0] && found[1])
      return find_planes (found[0], planes, error) &&
          find_planes (found[1], planes, error);
  }
  return members->len == 1
      ? find_planes (
            &((const CtsNpzMember *) members->pdata[0])->array, planes, error)
      : cts_file_refuse (error, 0,
            "the archive has no map_x and map_y; save it with "
            "numpy.savez(path, map_x=..., map_y=...)");
}

static CtsMapFile *
copy_planes (const Plane *planes, guint count, GError **error)
{
  const gsize *size = planes->array->shape + planes->axis;

  if (count > 2 ||
      memcmp (size, planes[count - 1].array->shape + planes[count - 1].axis,
          2 * sizeof *size) != 0) {
    cts_file_refuse (error, 0,
        "the arrays of x and y must both have one shape (height, width)");
    return NULL;
  }
  float *values =
      cts_file_allocate (size[0] * size[1] * count * sizeof *values, error);
  if (!values)
    return NULL;
  for (gsize y = 0, at = 0; y < size[0]; y++)
    for (gsize x = 0; x < size[1]; x++)
      for (const Plane *plane = planes; plane < planes + count; plane++) {
        const gsize *steps = plane->array->steps + plane->axis;
        values[at++] = (float) cts_array_get (
            plane->array, plane->first + y * steps[0] + x * steps[1]);
      }

  CtsMapFile *self = g_new0 (CtsMapFile, 1);
  self->width = (int) size[1];
  self->height = (int) size[0];
  if (count == 2)
    self->table = cts_remap_table_new (self->width, self->height, values);
  else
    self->plane = values;
  return self;
}

CtsMapFile *
cts_map_file_parse (const void *data, gsize size, GError **error)
{
  g_autoptr (GArray) planes = g_array_new (FALSE, FALSE, sizeof (Plane));
  g_autoptr (GPtrArray) members = NULL;
  CtsArray array;
  gboolean found;

  if (cts_npz_recognize (data, size)) {
    members = cts_npz_unpack (data, size, MAX_BYTES, error);
    found = members && find_members (members, planes, error);
  } else {
    found = cts_npy_parse (data, size, &array, error) &&
        find_planes (&array, planes, error);
  }
  return found
      ? copy_planes (&g_array_index (planes, Plane, 0), planes->len, error)
      : NULL;
}

CtsMapFile *
cts_map_file_read (const char *path, GError **error)
{
  g_autoptr (GBytes) bytes = cts_file_load (path, MAX_BYTES, error);

  if (!bytes)
    return NULL;
  CtsMapFile *self = cts_map_file_parse (
      g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), error);
  if (!self)
    cts_file_prefix_error (error, path);
  return self;
}

void
cts_map_file_free (CtsMapFile *self)
{
  g_mutex_lock (&joined_lock);
  for (GSList *link = all_joined, *next; link; link = next) {
    Joined *joined = link->data;

    next = link->next;
    if (joined->x == self || joined->y == self) {
      cts_remap_table_unref (joined->table);
      g_free (joined);
      all_joined = g_slist_delete_link (all_joined, link);
    }
  }
  g_mutex_unlock (&joined_lock);
  g_clear_pointer (&self->table, cts_remap_table_unref);
  g_free (self->plane);
  g_free (self);
}

static CtsRemapTable *
join (CtsMapFile *x, CtsMapFile *y, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&joined_lock);
  const gsize count = (gsize) x->width * x->height;

  for (const GSList *link = all_joined; link; link = link->next) {
    const Joined *joined = link->data;
    if (joined->x == x && joined->y == y)
      return joined->table;
  }
  float *positions = cts_file_allocate (2 * count * sizeof *positions, error);
  if (!positions)
    return NULL;
  for (gsize i = 0; i < count; i++) {
    positions[2 * i] = x->plane[i];
    positions[2 * i + 1] = y->plane[i];
  }
  const Joined joined = { x, y,
    cts_remap_table_new (x->width, x->height, positions) };
  all_joined = g_slist_prepend (all_joined, g_memdup2 (&joined, sizeof joined));
  return joined.table;
}

CtsRemapTable *
cts_map_file_get_table (CtsMapFile *self, CtsMapFile *y, GError **error)
{
  if (!y && self->table)
    return self->table;
  if (!y)
    cts_file_refuse (error, 0,
        "map-file has the shape (height, width), and so only x; set map-y-file "
        "too");
  else if (self->table || y->table)
    cts_file_refuse (error, 0,
        "with map-y-file, each file holds one array of the shape (height, "
        "width), and %s has both x and y",
        self->table ? "map-file" : "map-y-file");
  else if (self->width != y->width || self->height != y->height)
    cts_file_refuse (error, 0, "map-file is %dx%d, and map-y-file %dx%d",
        self->width, self->height, y->width, y->height);
  else
    return join (self, y, error);
  return NULL;
}
