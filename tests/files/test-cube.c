/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The .cube reader, and through it the loading and decoding of text files. */
#include <glib/gstdio.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "comma.h"
#include "files/cube.h"
#include "plan/color/ops.h"

#define TWO_ROWS "0 0 0\n1 1 1\n"
#define EIGHT_ROWS TWO_ROWS TWO_ROWS TWO_ROWS TWO_ROWS

/* Row i of the two tables together is i/4, -i, 10 + i. */
static const char sample[] = "# Made for the tests\n"
                             "TITLE \"Caf\xc3\xa9 # 2\"\n"
                             "LUT_1D_SIZE 2\n"
                             "LUT_1D_INPUT_RANGE -0.5 2.0\n"
                             "LUT_3D_SIZE 2\n"
                             "LUT_3D_INPUT_RANGE 0.25 4.0\n"
                             "\n"
                             "0.0 0 10\n0.25 -1 11\n0.5 -2 12\n0.75 -3 13\n"
                             "1.0 -4 14\n1.25 -5 15\n1.5 -6 16\n1.75 -7 17\n"
                             "2.0 -8 18\n2.25 -9 19\n";

static char *folder;

static CtsLut *
parse_bytes (const char *data, gsize size)
{
  g_autoptr (GError) error = NULL;
  CtsLut *lut = cts_cube_parse (data, size, &error);

  g_assert_no_error (error);
  return lut;
}

static CtsLut *
parse (const char *text)
{
  return parse_bytes (text, strlen (text));
}

static void
expect_near (const float values[3], double r, double g, double b)
{
  g_assert_cmpfloat_with_epsilon (values[0], r, 1e-6);
  g_assert_cmpfloat_with_epsilon (values[1], g, 1e-6);
  g_assert_cmpfloat_with_epsilon (values[2], b, 1e-6);
}

/* Takes the reference. */
static void
expect_sample (CtsLut *lut)
{
  const CtsLutTable *shaper = &lut->tables[CTS_LUT_1D];
  const CtsLutTable *cube = &lut->tables[CTS_LUT_3D];

  g_assert_cmpint (shaper->size, ==, 2);
  g_assert_cmpint (cube->size, ==, 2);
  expect_near (shaper->lo, -0.5, -0.5, -0.5);
  expect_near (shaper->hi, 2, 2, 2);
  expect_near (cube->lo, 0.25, 0.25, 0.25);
  expect_near (cube->hi, 4, 4, 4);
  for (int i = 0; i < 10; i++)
    expect_near (i < 2 ? &shaper->entries[4 * i] : &cube->entries[4 * (i - 2)],
        i / 4.0, -i, 10 + i);
  cts_lut_unref (lut);
}

static void
expect_message (const GError *error, const char *part)
{
  g_assert_error (error, CTS_ERROR, CTS_ERROR_SETTINGS);
  g_assert_true (g_utf8_validate (error->message, -1, NULL));
  if (!strstr (error->message, part)) {
    g_test_message ("\"%s\" lacks \"%s\"", error->message, part);
    g_test_fail ();
  }
}

static char *
replace (const char *text, const char *from, const char *to)
{
  g_auto (GStrv) pieces = g_strsplit (text, from, -1);

  g_assert_cmpuint (g_strv_length (pieces), >, 1);
  return g_strjoinv (to, pieces);
}

/* Good files */

static void
test_spellings (void)
{
  static const char *const changes[][2] = {
    { "\n", "\n" },
    { "\n", "\r\n" },
    { "\n", "\r" },
    { "\n", "\r\r\n" },
    { "\n", " \t\n\n  " },
    { "\n", " # a remark\n#\n" },
    { "19\n", "19" },
    { " ", "\t" },
    { "# Made", "\xef\xbb\xbf# Made" },
    { "\xc3\xa9", "\xe9" },
    { "LUT_3D_SIZE", "lut_3d_Size" },
    { "TITLE", "Title" },
    { "0.25", "2.5E-01" },
    { "0.75", "+.75" },
    { "SIZE 2", "SIZE 2.0" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (changes); i++) {
    g_autofree char *text = replace (sample, changes[i][0], changes[i][1]);

    expect_sample (parse (text));
  }
}

static void
test_utf16 (void)
{
  g_autofree char *crlf = replace (sample, "\n", "\r\n");
  g_autofree char *marked = g_strconcat ("\xef\xbb\xbf", crlf, NULL);

  for (int big = 0; big < 2; big++) {
    g_autoptr (GError) unmarked = NULL;
    gsize size;
    g_autofree char *data = g_convert (
        marked, -1, big ? "UTF-16BE" : "UTF-16LE", "UTF-8", NULL, &size, NULL);

    expect_sample (parse_bytes (data, size));
    g_assert_null (cts_cube_parse (data + 2, size - 2, &unmarked));
    expect_message (unmarked, "the byte 0x00 is not text");
  }
}

static void
test_locale (void)
{
  with_decimal_comma (folder, test_spellings);
}

static void
test_domains (void)
{
  g_autoptr (CtsLut) plain = parse ("LUT_1D_SIZE 2\n" TWO_ROWS);
  g_autoptr (CtsLut) adobe = parse (
      "DOMAIN_MIN -1 -2 -3\nLUT_3D_SIZE 2\nDOMAIN_MAX 1 2 3\n" EIGHT_ROWS);
  g_autoptr (CtsLut) both = parse (
      "LUT_3D_SIZE 2\nLUT_1D_SIZE 2\nDOMAIN_MAX 5 6 7\n" TWO_ROWS EIGHT_ROWS);

  g_assert_cmpint (plain->tables[CTS_LUT_3D].size, ==, 0);
  expect_near (plain->tables[CTS_LUT_1D].lo, 0, 0, 0);
  expect_near (plain->tables[CTS_LUT_1D].hi, 1, 1, 1);
  g_assert_cmpint (adobe->tables[CTS_LUT_1D].size, ==, 0);
  expect_near (adobe->tables[CTS_LUT_3D].lo, -1, -2, -3);
  expect_near (adobe->tables[CTS_LUT_3D].hi, 1, 2, 3);
  expect_near (both->tables[CTS_LUT_1D].hi, 5, 6, 7);
  expect_near (both->tables[CTS_LUT_3D].hi, 1, 1, 1);
}

static void
test_range_without_table (void)
{
  g_autoptr (CtsLut) cube =
      parse ("LUT_1D_INPUT_RANGE -1 3\nLUT_3D_SIZE 2\n" EIGHT_ROWS);
  g_autoptr (CtsLut) curve =
      parse ("LUT_1D_SIZE 2\nLUT_3D_INPUT_RANGE 2 0\n" TWO_ROWS);

  g_assert_cmpint (cube->tables[CTS_LUT_1D].size, ==, 0);
  expect_near (cube->tables[CTS_LUT_3D].lo, 0, 0, 0);
  expect_near (cube->tables[CTS_LUT_3D].hi, 1, 1, 1);
  g_assert_cmpint (curve->tables[CTS_LUT_3D].size, ==, 0);
  expect_near (curve->tables[CTS_LUT_1D].lo, 0, 0, 0);
  expect_near (curve->tables[CTS_LUT_1D].hi, 1, 1, 1);
}

/* An identity from video range to video range is still one. */
static void
test_video_range (void)
{
  g_autoptr (CtsLut) lut = parse (
      "LUT_IN_VIDEO_RANGE\nLUT_OUT_VIDEO_RANGE\nLUT_1D_SIZE 2\n" TWO_ROWS);
  const CtsLutTable *table = &lut->tables[CTS_LUT_1D];
  const double lo = -64.0 / 876, hi = 959.0 / 876;

  expect_near (table->lo, lo, lo, lo);
  expect_near (table->hi, hi, hi, hi);
  expect_near (&table->entries[0], lo, lo, lo);
  expect_near (&table->entries[4], hi, hi, hi);
}

/* The shortest rows there are, since the text's length bounds the memory. */
static void
test_large (void)
{
  g_autoptr (GString) text = g_string_new ("LUT_1D_SIZE 65536\nLUT_3D_SIZE 65");
  const gsize rows = (gsize) 65 * 65 * 65;

  for (gsize i = 1; i < 65536 + rows; i++)
    g_string_append (text, "\n0 0 0");
  g_string_append (text, "\n1 2 3");

  g_autoptr (CtsLut) lut = parse (text->str);
  expect_near (&lut->tables[CTS_LUT_3D].entries[4 * (rows - 1)], 1, 2, 3);
}

/* Broken files */

static void
test_broken (void)
{
  static const char *const cases[][2] = {
    { "", "no LUT_1D_SIZE or LUT_3D_SIZE" },
    { "TITLE \"x\"\n0 0 0\n", "line 2: a row comes before any LUT_1D_SIZE" },
    { "LUT_3D_SIZE 257\n", "line 1: LUT_3D_SIZE must be a whole number" },
    { "LUT_3D_SIZE 4294967298\n", "from 2 to 256" },
    { "LUT_3D_SIZE -2\n", "from 2 to 256" },
    { "LUT_3D_SIZE 2.5\n", "from 2 to 256" },
    { "LUT_1D_SIZE 1\n", "from 2 to 65536" },
    { "LUT_3D_SIZE\n", "line 1: LUT_3D_SIZE takes 1 number, not 0" },
    { "LUT_3D_SIZE 2\nLUT_3D_SIZE 3\n", "line 2: LUT_3D_SIZE was already" },
    { "LUT_2D_SIZE 2\n", "line 1: \"LUT_2D_SIZE\" is neither" },
    { "LUT_3D_SIZE 256\n" TWO_ROWS,
        "line 3: the file ends after 2 of its 16777216 rows" },
    { "LUT_1D_SIZE 2\n" EIGHT_ROWS, "line 4: there are more rows than the 2" },
    { "LUT_1D_SIZE 2\r\n\r\n0 0\r\n", "line 3: a row takes 3 numbers, not 2" },
    { "LUT_1D_SIZE 2\r\r0 0 0 0\r", "line 3: a row takes 3 numbers, not 4" },
    { "LUT_1D_SIZE 2\n0,5 0 0\n", "line 2: \"0,5\" has a comma" },
    { "LUT_1D_SIZE 2\n0 nan 0\n", "line 2: \"nan\" is not a number" },
    { "LUT_1D_SIZE 2\n0 0x1 0\n", "line 2: \"0x1\" is not a number" },
    { "LUT_1D_SIZE 2\n0 1.2.3 0\n", "line 2: \"1.2.3\" is not a number" },
    { "LUT_1D_SIZE 2\n0 \xe9 0\n", "is not a number" },
    { "LUT_1D_SIZE 2\n0 1e39 0\n", "line 2: 1e39 is too large" },
    { "LUT_1D_SIZE 2\n0 1e999 0\n", "line 2: 1e999 is too large" },
    { "LUT_1D_SIZE 2\n0 0 0\nLUT_3D_SIZE 2\n",
        "line 3: LUT_3D_SIZE must come before the first row" },
    { "LUT_1D_SIZE 2\nDOMAIN_MIN 0 1 0\n" TWO_ROWS,
        "line 2: the domain's maximum must be above" },
    { "LUT_1D_SIZE 2\nLUT_1D_INPUT_RANGE 0 2\nDOMAIN_MAX 1 1 1\n" TWO_ROWS,
        "line 3: DOMAIN_MAX disagrees with LUT_1D_INPUT_RANGE on line 2" },
    { "\x89PNG\r\n\x1a\n", "line 2: the byte 0x1a is not text" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GError) error = NULL;

    g_assert_null (cts_cube_parse (cases[i][0], strlen (cases[i][0]), &error));
    expect_message (error, cases[i][1]);
  }
}

/* Whatever the damage, the result is a finite table or a message. */
static void
test_damage (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  guint accepted = 0;

  for (int trial = 0; trial < 20000; trial++) {
    g_autoptr (GError) error = NULL;
    int size = g_rand_int_range (random, 1, 2 * sizeof sample);
    size = MIN (size, (int) strlen (sample));
    g_autofree char *data = g_strndup (sample, size);

    for (int hits = g_rand_int_range (random, 0, 4); hits > 0; hits--)
      data[g_rand_int_range (random, 0, size)] = (char) g_rand_int (random);

    g_autoptr (CtsLut) lut = cts_cube_parse (data, size, &error);
    if (!lut) {
      expect_message (error, "");
      continue;
    }
    accepted++;
    for (int i = 0; i < 4 * 8; i++)
      g_assert_true (isfinite (lut->tables[CTS_LUT_3D].entries[i]));
  }
  g_assert_cmpuint (accepted, >, 100);
}

/* Paths */

static void
expect_refused (const char *path, const char *cause)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (cts_cube_read (path, &error));
  expect_message (error, path);
  expect_message (error, cause);
}

static void
test_paths (void)
{
  g_autofree char *path =
      g_build_filename (folder, "\xc3\xa9t\xc3\xa9 100%s.cube", NULL);

  expect_refused (path, "No such file");
  expect_refused (folder, "folder");

  g_assert_true (g_file_set_contents (path, sample, -1, NULL));
  expect_sample (cts_cube_read (path, NULL));
  g_assert_cmpint (truncate (path, sizeof sample - 4), ==, 0);
  expect_refused (path, "line 17: a row takes 3 numbers, not 2");
  g_assert_cmpint (truncate (path, 0), ==, 0);
  expect_refused (path, "empty");
  g_assert_cmpint (truncate (path, CTS_CUBE_MAX_BYTES + 1), ==, 0);
  expect_refused (path, "limit of 512 MiB");
  g_assert_cmpint (g_remove (path), ==, 0);

  g_assert_cmpint (mkfifo (path, 0600), ==, 0);
  expect_refused (path, "not a regular file");
  g_assert_cmpint (g_remove (path), ==, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/cube/spellings", test_spellings);
  g_test_add_func ("/cube/utf-16", test_utf16);
  g_test_add_func ("/cube/locale", test_locale);
  g_test_add_func ("/cube/domains", test_domains);
  g_test_add_func ("/cube/stray-range", test_range_without_table);
  g_test_add_func ("/cube/video-range", test_video_range);
  g_test_add_func ("/cube/large", test_large);
  g_test_add_func ("/cube/broken", test_broken);
  g_test_add_func ("/cube/damage", test_damage);
  g_test_add_func ("/cube/paths", test_paths);

  folder = g_dir_make_tmp ("cts-cube-XXXXXX", NULL);
  g_assert_nonnull (folder);
  int status = g_test_run ();
  g_rmdir (folder);
  g_free (folder);
  return status;
}
