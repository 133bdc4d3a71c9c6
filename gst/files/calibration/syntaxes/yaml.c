/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* YAML, with OpenCV's departures from it, through libyaml. Tags are ignored. */
#include <string.h>
#include <yaml.h>

#include "files/calibration/syntaxes/parsers.h"
#include "files/load.h"

#include "cts.h"

typedef struct {
  CtsDocument *document;
  yaml_parser_t parser;
  const char *text;
  GTree *anchors;
  guint n_merged;
} Reader;

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (yaml_event_t, yaml_event_delete)

/* Directives go, as OpenCV's "%YAML:1.0" is not a valid one. OpenCV also writes
 * \' in strings, and needs no space after a key's colon. Lines stay put. */
static char *
standardize (const char *text)
{
  GString *out = g_string_new (NULL);
  gboolean opencv = FALSE, in_key = TRUE, in_braces = FALSE;

  for (const char *p = text; *p; p++) {
    if (*p == '%' && (p == text || p[-1] == '\n')) {
      opencv |= g_ascii_strncasecmp (p, "%YAML", 5) == 0;
      p += strcspn (p, "\n") - 1;
      continue;
    }
    /* A no-break space, pasted from a web page. */
    if (p[0] == '\xc2' && p[1] == '\xa0') {
      g_string_append_c (out, ' ');
      p++;
      continue;
    }
    if (opencv && *p == '\\' && p[1] == '\'')
      continue;
    g_string_append_c (out, *p);
    if (*p == '\\' && p[1] == '\\')
      g_string_append_c (out, *++p);
    if (opencv && in_key && *p == ':' && !g_ascii_isspace (p[1]))
      g_string_append_c (out, ' ');

    if (*p == '{' || *p == '}')
      in_braces = *p == '{';
    if (*p == '\n' || *p == '{' || (*p == ',' && in_braces))
      in_key = TRUE;
    else if (!g_ascii_isalnum (*p) && !strchr (" _.-", *p))
      in_key = FALSE;
  }
  return g_string_free (out, FALSE);
}

static gboolean
out_of_memory (GError **error)
{
  g_set_error_literal (
      error, CTS_ERROR, CTS_ERROR_MEMORY, "not enough memory to read YAML");
  return FALSE;
}

static gboolean
next_event (Reader *self, yaml_event_t *event, GError **error)
{
  const yaml_parser_t *parser = &self->parser;

  yaml_event_delete (event);
  if (yaml_parser_parse (&self->parser, event))
    return TRUE;

  if (parser->error == YAML_MEMORY_ERROR)
    return out_of_memory (error);

  guint line = parser->problem_mark.line + 1;
  if (parser->error == YAML_READER_ERROR) {
    line = 1;
    for (gsize i = 0; i < parser->problem_offset && self->text[i]; i++)
      line += self->text[i] == '\n';
  }
  if (parser->error == YAML_SCANNER_ERROR) {
    const char *at = g_utf8_offset_to_pointer (self->text,
        MIN ((glong) parser->problem_mark.index,
            g_utf8_strlen (self->text, -1)));

    if (*at == '\t')
      return cts_file_refuse (
          error, line, "bad YAML: indent with spaces, not tabs");
    if (*at == '`')
      return cts_file_refuse (error, line, "bad YAML: remove the backticks");
  }
  if (parser->context)
    return cts_file_refuse (error, line, "bad YAML: %s, %s from line %zu",
        parser->problem, parser->context, parser->context_mark.line + 1);
  return cts_file_refuse (error, line, "bad YAML: %s",
      parser->problem ? parser->problem : "not enough memory");
}

static CtsNode *read_node (
    Reader *self, const yaml_event_t *event, GError **error);

static gboolean
read_list (Reader *self, GError **error)
{
  g_auto (yaml_event_t) event = { 0 };

  while (next_event (self, &event, error)) {
    if (event.type == YAML_SEQUENCE_END_EVENT)
      return TRUE;
    if (!read_node (self, &event, error))
      break;
  }
  return FALSE;
}

static int
compare_names (gconstpointer a, gconstpointer b, gpointer unused)
{
  return strcmp (a, b);
}

/* Copies the members of @from whose names are not yet among @names. */
static gboolean
merge_map (Reader *self, const CtsNode *from, GTree *names, GError **error)
{
  if (from->kind != CTS_NODE_MAP)
    return cts_file_refuse (error, from->line, "bad YAML: << takes mappings");
  for (const CtsNode *item = from->first; item; item = item->next) {
    self->n_merged++;
    if (g_tree_lookup (names, item->name))
      continue;
    g_tree_insert (names, (char *) item->name, names);
    if (!cts_document_add_copy (self->document, item, item->line, error))
      return FALSE;
  }
  /* Hidden members and empty maps take time too. */
  return cts_document_check_limits (0, ++self->n_merged, from->line, error);
}

/* Ends the open map with the members that its << keys bring, and that it lacks.
 */
static gboolean
merge (Reader *self, const GPtrArray *sources, GError **error)
{
  g_autoptr (GTree) names = g_tree_new_full (compare_names, NULL, NULL, NULL);

  for (const CtsNode *own = cts_document_get_open (self->document)->first; own;
       own = own->next)
    g_tree_insert (names, (char *) own->name, names);
  for (guint i = 0; i < sources->len; i++) {
    const CtsNode *value = sources->pdata[i];
    const gboolean is_list = value->kind == CTS_NODE_LIST;

    for (const CtsNode *map = is_list ? value->first : value; map;
         map = is_list ? map->next : NULL)
      if (!merge_map (self, map, names, error))
        return FALSE;
  }
  return TRUE;
}

static gboolean
read_map (Reader *self, GError **error)
{
  g_autoptr (GPtrArray) merged = g_ptr_array_new ();
  g_auto (yaml_event_t) key = { 0 };
  g_auto (yaml_event_t) event = { 0 };

  while (next_event (self, &key, error)) {
    const guint line = key.start_mark.line + 1;

    if (key.type == YAML_MAPPING_END_EVENT)
      return merged->len == 0 || merge (self, merged, error);
    if (key.type != YAML_SCALAR_EVENT)
      return cts_file_refuse (error, line, "a key must be plain text");
    if (!next_event (self, &event, error))
      break;
    CtsNode *value = read_node (self, &event, error);
    if (!value)
      break;
    value->line = line;
    cts_document_set_key (
        self->document, value, (const char *) key.data.scalar.value);
    if (g_str_equal (value->key, "<<"))
      g_ptr_array_add (merged, value);
  }
  return FALSE;
}

static CtsNode *
read_alias (Reader *self, const char *anchor, guint line, GError **error)
{
  const CtsNode *original = g_tree_lookup (self->anchors, anchor);

  if (!original) {
    cts_file_refuse (error, line,
        "bad YAML: the alias *%.40s has no complete anchor before it", anchor);
    return NULL;
  }
  return cts_document_add_copy (self->document, original, line, error);
}

/* cts_document_open() bounds the recursion. */
static CtsNode *
read_node (Reader *self, const yaml_event_t *event, GError **error)
{
  const guint line = event->start_mark.line + 1;
  const yaml_char_t *anchor;
  CtsNode *node;

  if (event->type == YAML_ALIAS_EVENT)
    return read_alias (
        self, (const char *) event->data.alias.anchor, line, error);

  if (event->type == YAML_SCALAR_EVENT) {
    const char *text = (const char *) event->data.scalar.value;

    if (g_str_equal (text, "~") || g_ascii_strcasecmp (text, "null") == 0)
      text = "";
    anchor = event->data.scalar.anchor;
    node = cts_document_add_text (self->document, text, -1, line, error);
  } else {
    const gboolean list = event->type == YAML_SEQUENCE_START_EVENT;

    anchor = list ? event->data.sequence_start.anchor
                  : event->data.mapping_start.anchor;
    if (!cts_document_open (
            self->document, list ? CTS_NODE_LIST : CTS_NODE_MAP, line, error) ||
        !(list ? read_list (self, error) : read_map (self, error)))
      return NULL;
    node = cts_document_close (self->document);
  }
  /* Known only once complete, an anchor cannot hold itself. A tree keeps the
   * time bounded where chosen names would defeat a hash table. */
  if (node && anchor)
    g_tree_replace (self->anchors, g_strdup ((const char *) anchor), node);
  return node;
}

static gboolean
read_stream (Reader *self, GError **error)
{
  g_auto (yaml_event_t) event = { 0 };

  while (next_event (self, &event, error)) {
    if (event.type == YAML_STREAM_END_EVENT)
      return TRUE;
    if (event.type == YAML_DOCUMENT_START_EVENT &&
        !(next_event (self, &event, error) && read_node (self, &event, error)))
      break;
  }
  return FALSE;
}

gboolean
cts_document_read_yaml (CtsDocument *self, const char *text, GError **error)
{
  g_autofree char *standard = standardize (text);
  g_autoptr (GTree) anchors =
      g_tree_new_full (compare_names, NULL, g_free, NULL);
  Reader reader = { .document = self, .text = standard, .anchors = anchors };

  if (!yaml_parser_initialize (&reader.parser))
    return out_of_memory (error);
  yaml_parser_set_input_string (
      &reader.parser, (const guchar *) standard, strlen (standard));
  const gboolean ok = read_stream (&reader, error);
  yaml_parser_delete (&reader.parser);
  return ok;
}
