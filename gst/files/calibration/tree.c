/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "files/calibration/tree.h"

#include <string.h>

#include "files/load.h"

struct CtsDocument {
  GPtrArray *nodes;
  GStringChunk *strings;
  CtsNode root;
  guint depth;
  struct {
    CtsNode *node, **tail;
  } open[CTS_DOCUMENT_MAX_DEPTH + 1];
};

gboolean
cts_document_check_limits (
    guint depth, guint n_nodes, guint line, GError **error)
{
  if (depth > CTS_DOCUMENT_MAX_DEPTH)
    return cts_file_refuse (error, line,
        "the nesting is deeper than the limit of %d levels",
        CTS_DOCUMENT_MAX_DEPTH);
  if (n_nodes > CTS_DOCUMENT_MAX_NODES)
    return cts_file_refuse (error, line,
        "the file has more than the limit of %d values",
        CTS_DOCUMENT_MAX_NODES);
  return TRUE;
}

CtsNode *
cts_document_add_copy (
    CtsDocument *self, const CtsNode *original, guint line, GError **error)
{
  if (!cts_document_check_limits (0, self->nodes->len + 1, line, error))
    return NULL;
  CtsNode *node = cts_file_allocate (sizeof *node, error);
  if (!node)
    return NULL;

  *node = *original;
  node->line = line;
  node->next = NULL;
  g_ptr_array_add (self->nodes, node);
  *self->open[self->depth].tail = node;
  self->open[self->depth].tail = &node->next;
  return node;
}

CtsNode *
cts_document_add_text (CtsDocument *self, const char *text, gssize length,
    guint line, GError **error)
{
  const CtsNode node = { CTS_NODE_TEXT, .key = "", .name = "",
    .text = g_string_chunk_insert_len (self->strings, text, length) };

  return cts_document_add_copy (self, &node, line, error);
}

CtsNode *
cts_document_open (
    CtsDocument *self, CtsNodeKind kind, guint line, GError **error)
{
  if (!cts_document_check_limits (self->depth + 1, 0, line, error))
    return NULL;
  CtsNode *node = cts_document_add_text (self, "", 0, line, error);
  if (!node)
    return NULL;

  node->kind = kind;
  self->depth++;
  self->open[self->depth].node = node;
  self->open[self->depth].tail = &node->first;
  return node;
}

CtsNode *
cts_document_close (CtsDocument *self)
{
  return self->depth ? self->open[self->depth--].node : &self->root;
}

CtsNode *
cts_document_get_open (CtsDocument *self)
{
  return self->open[self->depth].node;
}

char *
cts_document_fold (char *word)
{
  char *out = word;

  for (const char *in = word; *in; in++)
    if (!g_ascii_ispunct (*in) && !g_ascii_isspace (*in))
      *out++ = g_ascii_tolower (*in);
  *out = '\0';
  return word;
}

void
cts_document_set_key (CtsDocument *self, CtsNode *node, const char *key)
{
  /* No key of ours is this long, and messages quote keys. */
  const gssize length =
      g_utf8_find_prev_char (key, key + strnlen (key, 64) + 1) - key;

  node->key = g_string_chunk_insert_len (self->strings, key, length);
  node->name = cts_document_fold (
      g_string_chunk_insert_len (self->strings, key, length));
}

CtsDocument *
cts_document_new (void)
{
  CtsDocument *self = g_new0 (CtsDocument, 1);

  self->nodes = g_ptr_array_new_with_free_func (g_free);
  self->strings = g_string_chunk_new (4096);
  self->root = (CtsNode){ CTS_NODE_LIST, .key = "", .name = "", .text = "" };
  self->open[0].node = &self->root;
  self->open[0].tail = &self->root.first;
  return self;
}

void
cts_document_free (CtsDocument *self)
{
  g_ptr_array_unref (self->nodes);
  g_string_chunk_free (self->strings);
  g_free (self);
}

const CtsNode *
cts_document_get_root (const CtsDocument *self)
{
  return &self->root;
}
