/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "cube.h"

#include "support/pattern.h"
#include "support/program.h"

#include <glib/gstdio.h>

char *
temporary_cube (const char *text)
{
  g_autoptr (GError) error = NULL;
  char *path = NULL;
  int file = g_file_open_tmp ("cts-XXXXXX.cube", &path, &error);

  if (file < 0 || !g_close (file, &error) ||
      !g_file_set_contents_full (
          path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, &error))
    fail_test ("%s", error->message);
  return path;
}

void
set_lut_file (GstElement *scaler, const char *name)
{
  const CtsLutTable *tables = pattern_lut (name);
  g_autoptr (GString) text = g_string_new (NULL);
  g_autofree char *path = NULL;
  char number[G_ASCII_DTOSTR_BUF_SIZE];

  for (int t = 0; t < CTS_N_LUTS; t++)
    if (tables[t].size)
      g_string_append_printf (
          text, "LUT_%dD_SIZE %d\n", t == CTS_LUT_3D ? 3 : 1, tables[t].size);
  for (int t = 0; t < CTS_N_LUTS; t++) {
    const int size = tables[t].size;

    for (int i = 0; i < 3 * size * (t == CTS_LUT_3D ? size * size : 1); i++)
      g_string_append_printf (text, "%s%c",
          g_ascii_formatd (number, sizeof number, "%.9g", tables[t].entries[i]),
          i % 3 == 2 ? '\n' : ' ');
  }
  path = temporary_cube (text->str);
  g_object_set (scaler, "lut-file", path, NULL);
  g_unlink (path);
}
