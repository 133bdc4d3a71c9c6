/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "files/npy.h"

#include <string.h>

#include "files/load.h"

#define MAGIC "\x93NUMPY"
#define MAX_HEADER_BYTES 65535
#define PIXEL_BYTES (2 * sizeof (float))
#define MAX_BYTES (CTS_MAX_PIXELS * PIXEL_BYTES + 12 + MAX_HEADER_BYTES)

#define ADVICE \
  "save the map with numpy.save(path, numpy.dstack((map_x, " \
  "map_y)).astype('float32'))"

typedef struct {
  gsize width, height, offset;
  gboolean big_endian, fortran;
} Header;

/* The group of @value in the header, which is a Python dictionary; or NULL. */
static char *
get_field (const char *text, const char *key, const char *value)
{
  g_autofree char *pattern =
      g_strdup_printf ("['\"]%s['\"]\\s*+:\\s*+%s", key, value);
  g_autoptr (GRegex) regex = g_regex_new (pattern, G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  return g_regex_match (regex, text, 0, &match) ? g_match_info_fetch (match, 1)
                                                : NULL;
}

static gboolean
read_shape (const char *shape, Header *header, GError **error)
{
  const char *p = shape;
  guint64 sides[3] = { 0 };

  for (int i = 0; i < 3; i++) {
    char *end;

    sides[i] = g_ascii_strtoull (p, &end, 10);
    /* Python 2 wrote an L after a long. */
    p = end + strspn (end, "L, ");
  }
  if (*p || sides[2] != 2)
    return cts_file_refuse (
        error, 0, "the shape is (%s), not (height, width, 2); " ADVICE, shape);
  if (sides[0] < 1 || sides[0] > CTS_MAX_SIDE || sides[1] < 1 ||
      sides[1] > CTS_MAX_SIDE || sides[0] * sides[1] > CTS_MAX_PIXELS)
    return cts_file_refuse (error, 0,
        "the shape is (%s); a map has sides of 1 to %d, and %d pixels at most",
        shape, CTS_MAX_SIDE, CTS_MAX_PIXELS);
  header->height = sides[0];
  header->width = sides[1];
  return TRUE;
}

static gboolean
read_fields (const char *text, Header *header, GError **error)
{
  g_autofree char *type =
      get_field (text, "descr", "['\"]?([^'\"]{1,20})['\"]");
  g_autofree char *order = get_field (text, "fortran_order", "(True|False)");
  g_autofree char *shape = get_field (text, "shape", "\\(([^)]{0,100})\\)");

  if (!type || !order || !shape)
    return cts_file_refuse (error, 0, "the header has no valid %s",
        !type ? "descr" : (!order ? "fortran_order" : "shape"));
  if (!g_str_equal (type, "<f4") && !g_str_equal (type, ">f4"))
    return cts_file_refuse (error, 0, "the dtype is %s, not float32; " ADVICE,
        *type == '[' ? "a record" : type);
  header->big_endian = *type == '>';
  header->fortran = *order == 'T';
  return read_shape (shape, header, error);
}

static gboolean
read_header (const guint8 *data, gsize size, Header *header, GError **error)
{
  if (size >= 2 && memcmp (data, "PK", 2) == 0)
    return cts_file_refuse (error, 0, "this is an .npz archive; " ADVICE);
  if (size < 12 || memcmp (data, MAGIC, strlen (MAGIC)) != 0)
    return cts_file_refuse (error, 0, "this is not an .npy file; " ADVICE);
  if (data[6] < 1 || data[6] > 3 || data[7] != 0)
    return cts_file_refuse (error, 0,
        "the .npy version is %u.%u, not 1.0, 2.0 or 3.0", data[6], data[7]);

  const gsize start = data[6] == 1 ? 10 : 12;
  gsize length = 0;
  for (gsize i = start; i > 8; i--)
    length = length << 8 | data[i - 1];
  if (length > size - start || length > MAX_HEADER_BYTES)
    return cts_file_refuse (error, 0, "the header is cut short or too long");
  header->offset = start + length;

  g_autofree char *text = g_strndup ((const char *) data + start, length);
  if (!read_fields (text, header, error))
    return FALSE;

  const gsize wanted = header->width * header->height * PIXEL_BYTES;
  return size - header->offset == wanted ||
      cts_file_refuse (error, 0,
          "a %zux%zu map takes %zu bytes after the header, and the file has "
          "%zu",
          header->width, header->height, wanted, size - header->offset);
}

static void
copy_positions (const guint8 *data, const Header *header, float *out)
{
  const gsize width = header->width, height = header->height;
  const gsize step_y = header->fortran ? 1 : 2 * width;
  const gsize step_x = header->fortran ? height : 2;
  const gsize step_axis = header->fortran ? width * height : 1;

  for (gsize y = 0; y < height; y++)
    for (gsize x = 0; x < width; x++)
      for (gsize axis = 0; axis < 2; axis++) {
        const gsize index = y * step_y + x * step_x + axis * step_axis;
        guint32 word;

        memcpy (&word, data + index * sizeof word, sizeof word);
        word = header->big_endian ? GUINT32_FROM_BE (word)
                                  : GUINT32_FROM_LE (word);
        memcpy (out++, &word, sizeof word);
      }
}

CtsRemapTable *
cts_npy_parse_map (const void *data, gsize size, GError **error)
{
  Header header = { 0 };

  if (!read_header (data, size, &header, error))
    return NULL;
  float *positions = cts_file_allocate (size - header.offset, error);
  if (!positions)
    return NULL;
  copy_positions ((const guint8 *) data + header.offset, &header, positions);
  return cts_remap_table_new (header.width, header.height, positions);
}

CtsRemapTable *
cts_npy_read_map (const char *path, GError **error)
{
  g_autoptr (GBytes) bytes = cts_file_load (path, MAX_BYTES, error);

  if (!bytes)
    return NULL;
  CtsRemapTable *map = cts_npy_parse_map (
      g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), error);
  if (!map)
    cts_file_prefix_error (error, path);
  return map;
}
