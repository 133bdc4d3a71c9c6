/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "files/numpy/npy.h"

#include <string.h>

#include "files/load.h"

#define MAX_HEADER_BYTES 65535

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
read_shape (
    const char *shape, gboolean fortran, CtsArray *array, GError **error)
{
  array->count = 1;
  for (const char *p = shape + strspn (shape, " "); *p; array->n_dims++) {
    char *end;
    const guint64 side = g_ascii_strtoull (p, &end, 10);

    if (!g_ascii_isdigit (*p) || array->n_dims == CTS_ARRAY_MAX_DIMS ||
        !g_size_checked_mul (&array->count, array->count, side))
      return cts_file_refuse (error, 0, "the shape (%s) cannot be read", shape);
    array->shape[array->n_dims] = side;
    /* Python 2 wrote an L after a long. */
    p = end + strspn (end, "L, ");
  }
  for (gsize i = 0, step = 1; i < (gsize) array->n_dims; i++) {
    const gsize axis = fortran ? i : array->n_dims - 1 - i;

    array->steps[axis] = step;
    step *= array->shape[axis];
  }
  return TRUE;
}

static gboolean
read_fields (const char *text, CtsArray *array, GError **error)
{
  g_autofree char *type =
      get_field (text, "descr", "['\"]?([^'\"]{2,20})['\"]");
  g_autofree char *order = get_field (text, "fortran_order", "(True|False)");
  g_autofree char *shape = get_field (text, "shape", "\\(([^)]{0,100})\\)");

  if (!type || !order || !shape)
    return cts_file_refuse (error, 0, "the header has no valid %s",
        !type ? "descr" : (!order ? "fortran_order" : "shape"));
  array->kind =
      (char) (strchr ("<>|", *type) && g_ascii_isalpha (type[1]) ? type[1]
                                                                 : 'V');
  array->item_bytes =
      MIN (g_ascii_strtoull (type + 2, NULL, 10), G_MAXINT / 4) *
      (array->kind == 'U' ? 4 : 1);
  array->big_endian = *type == '>';
  return read_shape (shape, *order == 'T', array, error);
}

gboolean
cts_npy_parse (const void *file, gsize size, CtsArray *array, GError **error)
{
  const guint8 *data = file;

  *array = (CtsArray){ 0 };
  if (size < 12 || !cts_file_starts_with (data, size, "\x93NUMPY"))
    return cts_file_refuse (
        error, 0, "this is not an .npy file, as numpy.save() writes them");
  if (data[6] < 1 || data[6] > 3 || data[7] != 0)
    return cts_file_refuse (error, 0,
        "the .npy version is %u.%u, not 1.0, 2.0 or 3.0", data[6], data[7]);

  const gsize start = data[6] == 1 ? 10 : 12;
  gsize length = 0, wanted;
  for (gsize i = start; i > 8; i--)
    length = length << 8 | data[i - 1];
  if (length > size - start || length > MAX_HEADER_BYTES)
    return cts_file_refuse (error, 0, "the header is cut short or too long");

  g_autofree char *text = g_strndup ((const char *) data + start, length);
  if (!read_fields (text, array, error))
    return FALSE;
  array->data = data + start + length;
  size -= start + length;
  return !(cts_array_has_numbers (array) || array->kind == 'U') ||
      (g_size_checked_mul (&wanted, array->count, array->item_bytes) &&
          wanted == size) ||
      cts_file_refuse (error, 0,
          "the header promises %zu values of %zu bytes, and the file has %zu "
          "bytes after it",
          array->count, array->item_bytes, size);
}

gboolean
cts_array_has_numbers (const CtsArray *array)
{
  const gsize bytes = array->item_bytes;

  return array->kind == 'f'
      ? bytes == 4 || bytes == 8
      : strchr ("iub", array->kind) && bytes >= 1 && bytes <= 8;
}

gsize
cts_array_find_place (const CtsArray *array, gsize index)
{
  gsize place = 0;

  for (int axis = array->n_dims - 1; axis >= 0; axis--) {
    place += index % array->shape[axis] * array->steps[axis];
    index /= array->shape[axis];
  }
  return place;
}

static guint64
read_word (const guint8 *data, gsize bytes, gboolean big_endian)
{
  guint64 word = 0;

  for (gsize i = 0; i < bytes; i++)
    word = word << 8 | data[big_endian ? i : bytes - 1 - i];
  return word;
}

double
cts_array_get (const CtsArray *array, gsize place)
{
  const gsize bytes = array->item_bytes;
  const union {
    guint64 bits;
    double value;
  } wide = { read_word (
      array->data + place * bytes, bytes, array->big_endian) };
  const union {
    guint32 bits;
    float value;
  } narrow = { (guint32) wide.bits };
  const int spare = (int) (64 - 8 * bytes) & 63;

  if (array->kind == 'f')
    return bytes == 4 ? narrow.value : wide.value;
  return array->kind == 'i' ? (double) ((gint64) (wide.bits << spare) >> spare)
                            : (double) wide.bits;
}

char *
cts_array_get_text (const CtsArray *array)
{
  GString *text = g_string_new (NULL);

  for (gsize at = 0; at < array->item_bytes; at += 4) {
    const guint64 code = read_word (array->data + at, 4, array->big_endian);
    if (code >= ' ' && code <= '~')
      g_string_append_c (text, (char) code);
  }
  return g_string_free (text, FALSE);
}
