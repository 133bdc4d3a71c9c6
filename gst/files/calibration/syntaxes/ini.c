/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* INI, through GKeyFile. Each section is a map, and no node has a line. */
#include <string.h>

#include "files/calibration/syntaxes/parsers.h"
#include "files/load.h"
#include "files/text.h"

/* For the keys that come before any section. */
#define TOP "cudatexscale top"

/* GKeyFile knows no comments after a value, nor those that start with a
 * semicolon. Counts the keys. */
static GString *
standardize (char *text, gsize *n_keys)
{
  GString *out = g_string_new ("[" TOP "]\n");

  for (char *line; (line = cts_text_next_line (&text));) {
    line[strcspn (line, "#")] = '\0';
    if (*g_strstrip (line) == ';')
      continue;
    *n_keys += strchr (line, '=') != NULL;
    g_string_append_c (g_string_append (out, line), '\n');
  }
  return out;
}

/* Takes each distinct key off `n_left`. */
static gboolean
add_keys (CtsDocument *self, GKeyFile *file, const char *group, gsize *n_left,
    GError **error)
{
  g_auto (GStrv) keys = g_key_file_get_keys (file, group, NULL, NULL);
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);

  for (char **key = keys; *key; key++) {
    g_autofree char *value = g_key_file_get_value (file, group, *key, NULL);
    CtsNode *node =
        cts_document_add_text (self, value ? value : "", -1, 0, error);

    if (!node)
      return FALSE;
    cts_document_set_key (self, node, *key);
    *n_left -= (gsize) g_hash_table_add (seen, *key);
  }
  return TRUE;
}

gboolean
cts_document_read_ini (CtsDocument *self, char *text, GError **error)
{
  gsize n_keys = 0;
  g_autoptr (GString) standard = standardize (text, &n_keys);
  g_autoptr (GKeyFile) file = g_key_file_new ();
  g_autoptr (GError) cause = NULL;

  if (!cts_document_check_limits (0, (guint) n_keys, 0, error))
    return FALSE;
  if (!g_key_file_load_from_data (file, standard->str, standard->len,
          G_KEY_FILE_KEEP_TRANSLATIONS, &cause))
    return cts_file_refuse (error, 0, "bad INI: %.200s", cause->message);

  g_auto (GStrv) groups = g_key_file_get_groups (file, NULL);
  for (char **group = groups; *group; group++) {
    CtsNode *map = cts_document_open (self, CTS_NODE_MAP, 0, error);

    if (!map || !add_keys (self, file, *group, &n_keys, error))
      return FALSE;
    cts_document_set_key (self, map, *group);
    if (group > groups)
      cts_document_close (self);
  }
  cts_document_close (self);
  return n_keys == 0 ||
      cts_file_refuse (error, 0, "bad INI: a section has the same key twice");
}
