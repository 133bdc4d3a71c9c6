/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Maps in .npy files. peers/test_calibrations.py has those that NumPy writes.
 */
#include <string.h>

#include "files/map.h"
#include "plan/geometry/cameras/projection-setup.h"

/* The 12 values are 0, 1, 2... in the file's order. */
static GString *
make (int version, const char *type, const char *order, const char *shape)
{
  g_autofree char *header = g_strdup_printf (
      "{'descr': '%s', 'fortran_order': %s, 'shape': (%s), } \n", type, order,
      shape);
  const char start[] = { version, 0, strlen (header), 0, 0, 0 };
  GString *file = g_string_new ("\x93NUMPY");

  g_string_append_len (file, start, version == 1 ? 4 : 6);
  g_string_append (file, header);
  for (int i = 0; i < 12; i++) {
    const union {
      float value;
      guint32 bits;
    } word = { i };

    for (int b = 0; b < 4; b++)
      g_string_append_c (file, word.bits >> 8 * (*type == '>' ? 3 - b : b));
  }
  return file;
}

static void
test_forms (void)
{
  static const float by_columns[] = { 0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11 };

  for (int form = 0; form < 12; form++) {
    g_autoptr (GString) file = make (1 + form / 4, form & 1 ? ">f4" : "<f4",
        form & 2 ? "True" : "False", "2, 3, 2");
    g_autoptr (GError) error = NULL;
    g_autoptr (CtsMapFile) read =
        cts_map_file_parse (file->str, file->len, &error);
    const CtsRemapTable *map = cts_map_file_get_table (read, NULL, &error);

    g_assert_no_error (error);
    g_assert_cmpint (map->width, ==, 3);
    g_assert_cmpint (map->height, ==, 2);
    for (int i = 0; i < 12; i++)
      g_assert_cmpfloat (map->positions[i], ==, form & 2 ? by_columns[i] : i);
  }
}

static void
test_broken (void)
{
  static const char *const cases[][3] = {
    { "<i2", "4, 3, 2", "astype('float32')" },
    { "<f4", "12,", "(12), not (height, width, 2)" },
    { "<f4", "1, 4, 3", "not (height, width, 2)" },
    { "<f4", "2, 3, 2, 1", "not (height, width, 2)" },
    { "<f4", "0, 3, 2", "promises 0 values" },
    { "<f4", "4294967298, 4294967298, 2", "cannot be read" },
    { "<f4", "16384, 16384, 2", "the file has 48" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GString) file = make (1, cases[i][0], "False", cases[i][1]);
    g_autoptr (GError) error = NULL;

    g_assert_null (cts_map_file_parse (file->str, file->len, &error));
    if (!strstr (error->message, cases[i][2]))
      g_error ("wanted \"%s\" in \"%s\"", cases[i][2], error->message);
  }
}

static void
test_damage (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (5);

  for (int round = 0; round < 3000; round++) {
    g_autoptr (GString) file = make (1 + round % 3, "<f4", "False", "2, 3, 2");
    g_autoptr (GError) error = NULL;
    const int at = g_rand_int_range (rand, 0, file->len);

    file->str[at] = g_rand_int (rand);
    g_autoptr (CtsMapFile) read = cts_map_file_parse (
        file->str, round % 4 ? (int) file->len : at, &error);
    const CtsRemapTable *map =
        read ? cts_map_file_get_table (read, NULL, &error) : NULL;
    if (map)
      g_assert_true (round % 4 && map->width == 3 && map->height == 2);
    else
      g_assert_error (error, CTS_ERROR, CTS_ERROR_SETTINGS);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/map/forms", test_forms);
  g_test_add_func ("/map/broken", test_broken);
  g_test_add_func ("/map/damage", test_damage);
  return g_test_run ();
}
