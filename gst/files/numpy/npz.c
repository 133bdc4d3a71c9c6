/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "files/numpy/npz.h"

#include <archive.h>
#include <archive_entry.h>
#include <string.h>

#include "files/load.h"

#define MAX_MEMBERS 1000
#define SUFFIX ".npy"

typedef struct archive Archive;
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Archive, archive_read_free)

gboolean
cts_npz_recognize (const void *data, gsize size)
{
  return cts_file_starts_with (data, size, "PK\x03\x04") ||
      cts_file_starts_with (data, size, "PK\x05\x06");
}

static gboolean
refuse (Archive *archive, GError **error)
{
  const char *cause = archive_error_string (archive);

  return cts_file_refuse (
      error, 0, "bad .npz archive: %.200s", cause ? cause : "it is cut short");
}

static void
member_free (gpointer data)
{
  CtsNpzMember *member = data;

  g_free (member->name);
  g_free (member->bytes);
  g_free (member);
}

static gboolean
unpack_member (Archive *archive, struct archive_entry *entry,
    GPtrArray *members, GError **error)
{
  const char *path = archive_entry_pathname (entry);
  const gsize size = archive_entry_size (entry);

  if (!path || !g_str_has_suffix (path, SUFFIX))
    return TRUE;
  CtsNpzMember *member = g_new0 (CtsNpzMember, 1);
  g_ptr_array_add (members, member);
  member->name =
      g_utf8_make_valid (path, (gssize) (strlen (path) - strlen (SUFFIX)));
  /* The spare byte has the archive reach the end, and check its sum. */
  if (!(member->bytes = cts_file_allocate (size + 1, error)))
    return FALSE;
  if (archive_read_data (archive, member->bytes, size + 1) != (la_ssize_t) size)
    return refuse (archive, error);
  if (cts_npy_parse (member->bytes, size, &member->array, error))
    return TRUE;
  g_prefix_error (error, "%s: ", member->name);
  return FALSE;
}

/* With no @members to add to, it only checks the sizes that the archive
 * states. No more than those is ever read. */
static gboolean
walk (const void *data, gsize size, gsize max_bytes, GPtrArray *members,
    GError **error)
{
  g_autoptr (Archive) archive = archive_read_new ();
  struct archive_entry *entry;
  gsize left = max_bytes;
  int status, count = 0;

  if (!archive)
    return cts_file_refuse (error, 0, "not enough memory to read the archive");
  if (archive_read_support_format_zip_seekable (archive) != ARCHIVE_OK ||
      archive_read_open_memory (archive, data, size) != ARCHIVE_OK)
    return refuse (archive, error);
  /* A warning is about a name's encoding. */
  while ((status = archive_read_next_header (archive, &entry)) == ARCHIVE_OK ||
      status == ARCHIVE_WARN) {
    if ((guint64) archive_entry_size (entry) > left)
      return cts_file_refuse (error, 0,
          "the archive unpacks to more than the limit of %zu MiB",
          max_bytes >> 20);
    if (++count > MAX_MEMBERS)
      return cts_file_refuse (error, 0,
          "the archive has more than the limit of %d arrays", MAX_MEMBERS);
    left -= archive_entry_size (entry);
    if (members && !unpack_member (archive, entry, members, error))
      return FALSE;
  }
  return status == ARCHIVE_EOF || refuse (archive, error);
}

GPtrArray *
cts_npz_unpack (const void *data, gsize size, gsize max_bytes, GError **error)
{
  g_autoptr (GPtrArray) members = g_ptr_array_new_with_free_func (member_free);

  return walk (data, size, max_bytes, NULL, error) &&
          walk (data, size, max_bytes, members, error)
      ? g_steal_pointer (&members)
      : NULL;
}
