/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* ROS's ost.txt: [sections], in which a line of words names the lines of
 * numbers after it. Each [image] starts a camera, and gives its size to the
 * sections that follow. */
#include <string.h>

#include "files/calibration/syntaxes/parsers.h"
#include "files/load.h"
#include "files/text.h"

typedef struct {
  CtsDocument *document;
  int depth; /* of the open node */
  int map_depth; /* of the one that takes keys */
} Reader;

/* Opens a node in the one at @depth. */
static gboolean
open_at (Reader *self, int depth, CtsNodeKind kind, const char *key, guint line,
    GError **error)
{
  for (; self->depth > depth; self->depth--)
    cts_document_close (self->document);
  CtsNode *node = cts_document_open (self->document, kind, line, error);
  if (!node)
    return FALSE;
  cts_document_set_key (self->document, node, key);
  self->depth++;
  if (kind == CTS_NODE_MAP)
    self->map_depth = self->depth;
  return TRUE;
}

static gboolean
read_line (Reader *self, char *row, guint line, GError **error)
{
  if (*row == '[') {
    row[strcspn (row, "]")] = '\0';
    return open_at (self,
        g_ascii_strcasecmp (g_strstrip (row + 1), "image") != 0, CTS_NODE_MAP,
        row + 1, line, error);
  }
  if (g_ascii_isalpha (*row))
    return open_at (self, self->map_depth, CTS_NODE_LIST, row, line, error);
  if (self->depth == self->map_depth)
    return cts_file_refuse (
        error, line, "these numbers have no name above them");
  for (const char *word; (word = cts_text_next_word (&row));)
    if (!cts_document_add_text (self->document, word, -1, line, error))
      return FALSE;
  return TRUE;
}

gboolean
cts_document_read_ost (CtsDocument *self, char *text, GError **error)
{
  Reader reader = { self, 0, 0 };
  guint line = 1;

  if (!open_at (&reader, 0, CTS_NODE_MAP, "", line, error))
    return FALSE;
  for (char *row; (row = cts_text_next_line (&text)); line++) {
    row[strcspn (row, "#;")] = '\0';
    if (*g_strstrip (row) && !read_line (&reader, row, line, error))
      return FALSE;
  }
  return TRUE;
}
