/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Holds the software texture unit to fetches recorded from a real one. */
#include "host/pixel/hardware-bilinear.h"

#define SAMPLES_PATH "tests/data/texture-samples.csv"
#define N_SAMPLES 1200
#define WIDTH 7
#define HEIGHT 5
#define STRIDE_BYTES (2 * WIDTH + 3)

enum {
  BITS,
  X,
  Y,
  VALUE,
  N_COLUMNS,
};

typedef struct {
  guint8 narrow[HEIGHT][STRIDE_BYTES], wide[HEIGHT][STRIDE_BYTES];
} Texels;

static void
parse_texels (const char *line, Texels *texels)
{
  g_auto (GStrv) words = g_strsplit (strrchr (line, ':') + 2, " ", -1);
  g_assert_cmpuint (g_strv_length (words), ==, (gsize) WIDTH * HEIGHT);
  for (gsize i = 0; words[i]; i++) {
    const uint32_t code = (uint32_t) g_ascii_strtoull (words[i], NULL, 10);
    texels->narrow[i / WIDTH][i % WIDTH] = (guint8) (code >> 8);
    cts_word_write (&texels->wide[i / WIDTH][2 * (i % WIDTH)], 2, code);
  }
}

static float
parse_float (const char *text)
{
  return (float) g_ascii_strtod (text, NULL);
}

static CtsTexture
parse_texture (char **row, const Texels *texels)
{
  const gboolean wide = g_str_equal (row[BITS], "16");
  return (CtsTexture){
    .data = (const guint8 *) (wide ? texels->wide : texels->narrow),
    .stride_bytes = STRIDE_BYTES,
    .component = { .word_bytes = wide ? 2 : 1, .bits = wide ? 16 : 8 },
    .size = { WIDTH, HEIGHT },
  };
}

static void
test_recorded_fetches (void)
{
  g_autofree char *text = NULL;
  g_autoptr (GError) error = NULL;
  g_file_get_contents (SAMPLES_PATH, &text, NULL, &error);
  g_assert_no_error (error);

  /* Two comments, the second with the texels, and the columns' names. */
  g_auto (GStrv) lines = g_strsplit (g_strchomp (text), "\n", -1);
  g_assert_cmpuint (g_strv_length (lines), ==, 3 + N_SAMPLES);
  Texels texels = { 0 };
  parse_texels (lines[1], &texels);

  int n_wrong = 0;
  for (char **line = lines + 3; *line; line++) {
    g_auto (GStrv) row = g_strsplit (*line, ",", -1);
    g_assert_cmpuint (g_strv_length (row), ==, N_COLUMNS);
    const CtsTexture texture = parse_texture (row, &texels);
    const float got = (float) cts_texture_bilinear (&texture,
                          cts_texture_fixed (parse_float (row[X])),
                          cts_texture_fixed (parse_float (row[Y]))) /
        65535.f;
    if (got != parse_float (row[VALUE]) && n_wrong++ < 20)
      g_test_message ("%s: got %.9g", *line, got);
  }
  g_assert_cmpint (n_wrong, ==, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/texture-unit/recorded-fetches", test_recorded_fetches);
  return g_test_run ();
}
