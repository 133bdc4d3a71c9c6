/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "files/load.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cts.h"

gboolean
cts_file_refuse (GError **error, guint line, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *raw = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  g_autofree char *cause = g_utf8_make_valid (raw, -1);
  g_set_error_literal (error, CTS_ERROR, CTS_ERROR_SETTINGS, cause);
  if (line)
    g_prefix_error (error, "line %u: ", line);
  return FALSE;
}

void
cts_file_prefix_error (GError **error, const char *path)
{
  g_autofree char *name = g_filename_display_name (path);

  g_prefix_error (error, "%s: ", name);
}

gboolean
cts_file_starts_with (const void *data, gsize size, const char *start)
{
  return size >= strlen (start) && memcmp (data, start, strlen (start)) == 0;
}

gpointer
cts_file_allocate (gsize bytes, GError **error)
{
  gpointer memory = g_try_malloc (bytes);

  if (!memory)
    g_set_error (error, CTS_ERROR, CTS_ERROR_MEMORY,
        "not enough memory for %" G_GSIZE_FORMAT " bytes", bytes);
  return memory;
}

static gboolean
check_file (const struct stat *status, gsize max_bytes, GError **error)
{
  if (S_ISDIR (status->st_mode))
    return cts_file_refuse (error, 0, "this is a folder, not a file");
  if (!S_ISREG (status->st_mode))
    return cts_file_refuse (
        error, 0, "this is a pipe, socket or device, not a regular file");
  if ((guint64) status->st_size > max_bytes)
    return cts_file_refuse (error, 0,
        "the file is larger than the limit of %" G_GSIZE_FORMAT " MiB",
        max_bytes >> 20);
  if (status->st_size == 0)
    return cts_file_refuse (error, 0, "the file is empty");
  return TRUE;
}

static gboolean
refuse_errno (GError **error)
{
  return cts_file_refuse (error, 0, "%s", g_strerror (errno));
}

/* Not mapped: a mapped file that someone truncates would kill the process. */
static GBytes *
read_whole (int fd, gsize size, GError **error)
{
  g_autofree guint8 *data = cts_file_allocate (size, error);
  gsize done = 0;

  if (!data)
    return NULL;
  while (done < size) {
    gssize count = read (fd, data + done, size - done);

    if (count > 0) {
      done += count;
    } else if (count == 0) {
      cts_file_refuse (error, 0, "the file shrank while it was read");
      return NULL;
    } else if (errno != EINTR) {
      refuse_errno (error);
      return NULL;
    }
  }
  return g_bytes_new_take (g_steal_pointer (&data), size);
}

GBytes *
cts_file_load (const char *path, gsize max_bytes, GError **error)
{
  /* Without O_NONBLOCK, opening a FIFO would wait for a writer. */
  int fd = open (path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
  GBytes *bytes = NULL;
  struct stat status;

  if (fd < 0 || fstat (fd, &status) < 0)
    refuse_errno (error);
  else if (check_file (&status, max_bytes, error))
    bytes = read_whole (fd, status.st_size, error);

  if (fd >= 0)
    close (fd);
  if (!bytes)
    cts_file_prefix_error (error, path);
  return bytes;
}
