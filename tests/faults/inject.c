/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "inject.h"

#include "support/program.h"

#include <errno.h>
#include <pthread.h>

/* Calls count only in the thread that drives the element. */
static _Thread_local Injection *current;
static GHashTable *ledger;

Injection *
inject_use (Injection *injection)
{
  Injection *before = current;

  current = injection;
  return before;
}

gboolean
inject_fails (const char *name)
{
  if (!current || ++current->calls != current->at)
    return FALSE;
  current->failed = name;
  current->failed_stopping = current->stopping;
  return TRUE;
}

gboolean
inject_runtime_fails (const char *name)
{
  return inject_fails (name) ||
      (current && current->lasts && current->failed &&
          g_str_has_prefix (current->failed, "cuda"));
}

gboolean
inject_is_stopping (void)
{
  return current && current->stopping;
}

static char *
entry_of (const char *kind, guint64 handle)
{
  if (!ledger)
    ledger = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  return g_strdup_printf ("%s %" G_GINT64_MODIFIER "x", kind, handle);
}

void
ledger_take (const char *kind, guint64 handle)
{
  char *entry = entry_of (kind, handle);

  g_hash_table_add (ledger, entry);
}

void
ledger_give_back (const char *kind, guint64 handle)
{
  g_autofree char *entry = entry_of (kind, handle);

  if (handle && !g_hash_table_remove (ledger, entry))
    fail_test ("%s is released, but not held", entry);
}

guint
ledger_count (void)
{
  return ledger ? g_hash_table_size (ledger) : 0;
}

/* The host's allocations. LeakSanitizer is their ledger. */

#define WRAP(type, failure, name, parameters, arguments) \
  type __real_##name parameters; \
  type __wrap_##name parameters; \
  type __wrap_##name parameters \
  { \
    return inject_fails (#name) ? failure : __real_##name arguments; \
  }

WRAP (gpointer, NULL, g_try_malloc, (gsize size), (size))
WRAP (gpointer, NULL, g_try_malloc0, (gsize size), (size))
WRAP (gpointer, NULL, g_try_malloc_n, (gsize n, gsize size), (n, size))
WRAP (gpointer, NULL, g_try_malloc0_n, (gsize n, gsize size), (n, size))
WRAP (gpointer, NULL, g_try_realloc_n, (gpointer old, gsize n, gsize size),
    (old, n, size))
WRAP (int, EAGAIN, pthread_create,
    (pthread_t * thread, const pthread_attr_t *attributes,
        void *(*run) (void *), void *data),
    (thread, attributes, run, data))
