/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One tree for YAML, JSON and XML. Errors name the line. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

#define CTS_DOCUMENT_MAX_DEPTH 64
#define CTS_DOCUMENT_MAX_NODES (1 << 20)

typedef enum {
  CTS_NODE_TEXT, /* numbers too; a null is empty */
  CTS_NODE_LIST,
  CTS_NODE_MAP,
} CtsNodeKind;

/* A YAML alias shares its anchor's children. There are no cycles, but a walk of
 * the whole tree may never end: bound it. */
typedef struct CtsNode CtsNode;
struct CtsNode {
  CtsNodeKind kind;
  guint line;
  const char *key; /* as written; empty in a list */
  const char *name; /* the key's cts_document_fold() */
  const char *text; /* empty for lists and maps */
  CtsNode *first, *next;
};

typedef struct CtsDocument CtsDocument;

CtsDocument *cts_document_new (void);
void cts_document_free (CtsDocument *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CtsDocument, cts_document_free)

/* A list of the file's top-level values. YAML may have several. */
const CtsNode *cts_document_get_root (const CtsDocument *self);

/* Lowers the case and drops ASCII spaces and punctuation, in place. */
char *cts_document_fold (char *word);

/* These two append to the open node. A list or map stays open until closed. */
CtsNode *cts_document_add_text (CtsDocument *self, const char *text,
    gssize length, guint line, GError **error);
CtsNode *cts_document_open (
    CtsDocument *self, CtsNodeKind kind, guint line, GError **error);

/* Returns the node that it closed. */
CtsNode *cts_document_close (CtsDocument *self);
CtsNode *cts_document_get_open (CtsDocument *self);

/* Appends a node with the key and content of @original. */
CtsNode *cts_document_add_copy (
    CtsDocument *self, const CtsNode *original, guint line, GError **error);

void cts_document_set_key (CtsDocument *self, CtsNode *node, const char *key);

/* Fails past either limit. */
gboolean cts_document_check_limits (
    guint depth, guint n_nodes, guint line, GError **error);

G_END_DECLS
