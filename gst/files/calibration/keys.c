/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "files/calibration/keys.h"

#include <string.h>

#include "files/load.h"
#include "files/text.h"

/* A column of one-element rows, in a list of its own. */
#define MAX_ARRAY_DEPTH 3
#define MAX_NUMBER_LENGTH 1000

static gboolean
is_one_of (const char *word, gsize length, const char *stems)
{
  while (*stems) {
    const gsize stem = strcspn (stems, " ");

    if (stem == length && memcmp (stems, word, length) == 0)
      return TRUE;
    stems += stem + (stems[stem] == ' ');
  }
  return FALSE;
}

gboolean
cts_keys_matches (const char *name, const char *stems, const char *mark)
{
  const gsize length = strlen (name), marked = strlen (mark);

  if (length <= marked)
    return FALSE;
  return (g_str_has_suffix (name, mark) &&
             is_one_of (name, length - marked, stems)) ||
      (marked > 1 && g_str_has_prefix (name, mark) &&
          is_one_of (name + marked, length - marked, stems));
}

static gboolean
is_wanted (const CtsNode *node, const char *stems, const char *mark)
{
  return (node->kind != CTS_NODE_TEXT || *node->text) &&
      cts_keys_matches (node->name, stems, mark);
}

const CtsNode *
cts_keys_first (const CtsNode *map, const char *stems, const char *mark)
{
  int left = CTS_MAX_MEMBERS;

  if (map->kind != CTS_NODE_MAP)
    return NULL;
  for (const CtsNode *node = map->first; node && left--; node = node->next)
    if (is_wanted (node, stems, mark))
      return node;
  return NULL;
}

static gboolean
agree (const CtsNode *a, const CtsNode *b)
{
  CtsValues first, second;

  if (!cts_node_get_values (a, &first, NULL) ||
      !cts_node_get_values (b, &second, NULL))
    return *a->text && strnlen (a->text, 64) < 64 &&
        g_ascii_strcasecmp (a->text, b->text) == 0;
  for (int i = 0; i < CTS_MAX_VALUES; i++)
    if (first.at[i] != second.at[i])
      return FALSE;
  return first.count == second.count;
}

static gboolean
refuse_pair (const CtsNode *first, const CtsNode *second, GError **error)
{
  g_autofree char *place = g_strdup_printf (" on line %u", first->line);

  return cts_file_refuse (error, second->line,
      "%s disagrees with %s%s; keep one of them", second->key, first->key,
      first->line ? place : "");
}

gboolean
cts_lookup (const CtsScope *scope, CtsKey key,
    gboolean (*accept) (const CtsNode *node), const CtsNode **found,
    GError **error)
{
  const char *stems = cts_key_spellings (key);
  int left = CTS_MAX_MEMBERS;

  *found = NULL;
  for (const CtsNode *node = scope->map->first; node && left--;
       node = node->next) {
    if (!is_wanted (node, stems, scope->mark) || (accept && !accept (node)))
      continue;
    if (!*found)
      *found = node;
    else if (!agree (*found, node))
      return refuse_pair (*found, node, error);
  }
  return TRUE;
}

gboolean
cts_lookup_shared (
    const CtsScope *scope, CtsKey key, const CtsNode **found, GError **error)
{
  for (*found = NULL; scope && !*found; scope = scope->outer)
    if (!cts_lookup (scope, key, NULL, found, error))
      return FALSE;
  return TRUE;
}

gboolean
cts_node_is_array (const CtsNode *node)
{
  const char *text = node->text;

  return node->kind == CTS_NODE_LIST ||
      (*text && strchr ("[+-.0123456789", *text) &&
          memchr (text, ' ', strnlen (text, MAX_NUMBER_LENGTH))) ||
      *text == '[' || cts_keys_first (node, "data", "") ||
      (cts_keys_first (node, "rows", "") && cts_keys_first (node, "dt", ""));
}

gboolean
cts_node_is_scalar (const CtsNode *node)
{
  return node->kind == CTS_NODE_TEXT && !cts_node_is_array (node);
}

gboolean
cts_node_says (const CtsNode *node, const char *words)
{
  g_autofree char *word = g_strndup (node ? node->text : "", 64);

  return cts_keys_matches (cts_document_fold (word), words, "");
}

/* A text may hold several. Only brackets make a comma a separator. */
static gboolean
append_number (const CtsNode *node, CtsValues *values, GError **error)
{
  if (strnlen (node->text, MAX_NUMBER_LENGTH) == MAX_NUMBER_LENGTH)
    return cts_file_refuse (
        error, node->line, "\"%.40s...\" is not a number", node->text);

  g_autofree char *text = g_strdup (node->text);
  char *rest = g_strdelimit (text, *text == '[' ? "[],;" : ";", ' ');
  const char *word =
      cts_node_is_array (node) ? cts_text_next_word (&rest) : NULL;
  if (!word)
    *rest = '\0';
  do {
    if (values->count == CTS_MAX_VALUES)
      return cts_file_refuse (error, node->line, "too many numbers");
    if (!cts_text_parse_number (word ? word : node->text, node->line,
            &values->at[values->count++], error))
      return FALSE;
  } while ((word = cts_text_next_word (&rest)));
  return TRUE;
}

/* Every inner list must add a number, which bounds the walk. */
static gboolean
append (const CtsNode *node, int depth, CtsValues *values, GError **error)
{
  int row_length = 0;

  if (node->kind == CTS_NODE_TEXT)
    return append_number (node, values, error);
  if (node->kind == CTS_NODE_MAP || depth == MAX_ARRAY_DEPTH ||
      (depth > 0 && !node->first))
    return cts_file_refuse (error, node->line,
        "expected a list of numbers, or rows, cols and data; save a NumPy "
        "array with tolist()");

  for (const CtsNode *item = node->first; item; item = item->next) {
    const int before = values->count;

    if (!append (item, depth + 1, values, error))
      return FALSE;
    if (row_length && values->count - before != row_length)
      return cts_file_refuse (error, item->line, "the rows differ in length");
    row_length = values->count - before;
  }
  return TRUE;
}

static gboolean
read_values (const CtsNode *node, CtsValues *values, GError **error)
{
  const CtsNode *data = cts_keys_first (node, "data", "");

  if (!data)
    return append (node, 0, values, error);
  int left = CTS_MAX_MEMBERS;
  for (const CtsNode *other = data->next; other && left--; other = other->next)
    if (g_str_equal (other->name, "data"))
      return cts_file_refuse (error, other->line, "data is given twice");
  if (!append (data, 0, values, error))
    return FALSE;

  /* Only the product counts: some writers swap the two. */
  const CtsNode *rows = cts_keys_first (node, "rows", "");
  const CtsNode *cols = cts_keys_first (node, "cols", "");
  CtsValues shape = { 0 };
  if (!rows || !cols)
    return TRUE;
  if (!append_number (rows, &shape, error) ||
      !append_number (cols, &shape, error))
    return FALSE;
  return shape.at[0] * shape.at[1] == values->count ||
      cts_file_refuse (error, data->line,
          "data has %d numbers for %s rows and %s cols", values->count,
          rows->text, cols->text);
}

gboolean
cts_node_get_values (const CtsNode *node, CtsValues *values, GError **error)
{
  *values = (CtsValues){ 0 };
  if (read_values (node, values, error))
    return TRUE;
  g_prefix_error (error, "%s: ", node->key);
  return FALSE;
}

gboolean
cts_node_get_number (const CtsNode *node, double *value, GError **error)
{
  CtsValues values;

  if (!cts_node_get_values (node, &values, error))
    return FALSE;
  *value = values.at[0];
  return values.count == 1 ||
      cts_file_refuse (error, node->line, "%s must be one number", node->key);
}

gboolean
cts_values_are_zero (const CtsValues *values, int from)
{
  for (int i = from; i < values->count; i++)
    if (values->at[i] != 0)
      return FALSE;
  return TRUE;
}
