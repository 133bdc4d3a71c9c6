/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* XML as OpenCV writes it, through GMarkup. An element is a map of its named
 * children, a list of its words or <_> children, or its only word. */
#include <string.h>

#include "cts.h"
#include "files/calibration/syntaxes/parsers.h"
#include "files/load.h"

#define SPACES " \t\n"

static guint
line_of (GMarkupParseContext *context)
{
  int line, column;

  g_markup_parse_context_get_position (context, &line, &column);
  /* GMarkup counts a line as soon as it stands on the break before it. */
  return line > 1 && column == 1 ? line - 1 : line;
}

static void
on_start (GMarkupParseContext *context, const char *name,
    const char **attributes, const char **values, gpointer document,
    GError **error)
{
  CtsNode *parent = cts_document_get_open (document);
  CtsNode *node =
      cts_document_open (document, CTS_NODE_LIST, line_of (context), error);

  if (!node || g_str_equal (name, "_"))
    return;
  cts_document_set_key (document, node, name);
  if (parent->line)
    parent->kind = CTS_NODE_MAP;
}

static void
on_end (GMarkupParseContext *context, const char *name, gpointer document,
    GError **error)
{
  CtsNode *node = cts_document_close (document);
  const CtsNode *only = node->first;

  if (node->kind == CTS_NODE_LIST && only && !only->next &&
      only->kind == CTS_NODE_TEXT) {
    node->kind = CTS_NODE_TEXT;
    node->text = only->text;
    node->first = NULL;
  }
}

static void
on_text (GMarkupParseContext *context, const char *data, gsize size,
    gpointer document, GError **error)
{
  g_autofree char *text = g_strndup (data, size);
  guint line = line_of (context);

  /* The parser stands at the text's end. */
  for (const char *p = text; *p; p++)
    line -= *p == '\n' && line > 1;

  for (const char *p = text; *p;) {
    if (strchr (SPACES, *p)) {
      line += *p++ == '\n';
      continue;
    }
    const gboolean quoted = *p == '"';
    p += quoted;
    const gsize length = strcspn (p, quoted ? "\"\n" : SPACES);
    if (!cts_document_add_text (document, p, length, line, error))
      return;
    p += length;
    p += quoted && *p == '"';
  }
}

gboolean
cts_document_read_xml (CtsDocument *self, const char *text, GError **error)
{
  static const GMarkupParser callbacks = { on_start, on_end, on_text, NULL,
    NULL };
  g_autoptr (GMarkupParseContext) context = g_markup_parse_context_new (
      &callbacks, G_MARKUP_TREAT_CDATA_AS_TEXT, self, NULL);
  g_autoptr (GError) cause = NULL;

  if (g_markup_parse_context_parse (context, text, -1, &cause) &&
      g_markup_parse_context_end_parse (context, &cause))
    return TRUE;
  if (cause->domain != CTS_ERROR)
    return cts_file_refuse (
        error, line_of (context), "bad XML: %.200s", cause->message);
  g_propagate_error (error, g_steal_pointer (&cause));
  return FALSE;
}
