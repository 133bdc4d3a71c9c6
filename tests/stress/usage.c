/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "usage.h"

#include "support/program.h"

#include <malloc.h>
#include <string.h>

/* A sanitizer replaces malloc(), and keeps its own count. */
/* NOLINTNEXTLINE(readability-redundant-declaration) */
size_t __sanitizer_get_current_allocated_bytes (void) __attribute__ ((weak));

/* glibc counts the small blocks that it keeps for a thread as in use. With that
 * cache full, they add the same to every count, whichever tests ran before. */
static void
fill_thread_cache (void)
{
  const gsize step_bytes = 16, largest_cached_bytes = 1032;
  gpointer blocks[64];

  for (gsize bytes = 8; bytes <= largest_cached_bytes; bytes += step_bytes) {
    for (gsize i = 0; i < G_N_ELEMENTS (blocks); i++)
      blocks[i] = g_malloc (bytes);
    for (gsize i = 0; i < G_N_ELEMENTS (blocks); i++)
      g_free (blocks[i]);
  }
}

static gint64
count_heap (void)
{
  if (__sanitizer_get_current_allocated_bytes)
    return (gint64) __sanitizer_get_current_allocated_bytes ();
  fill_thread_cache ();
  const struct mallinfo2 heap = mallinfo2 ();
  return (gint64) (heap.uordblks + heap.hblkhd);
}

static gint64
read_status (const char *name)
{
  g_autofree char *status = NULL;

  g_assert_true (
      g_file_get_contents ("/proc/self/status", &status, NULL, NULL));
  const char *line = status ? strstr (status, name) : NULL;
  g_assert_nonnull (line);
  return line ? g_ascii_strtoll (line + strlen (name), NULL, 10) : 0;
}

static gint64
count_entries (const char *path)
{
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);
  gint64 count = 0;

  while (folder && g_dir_read_name (folder))
    count++;
  return count;
}

Usage
usage_measure (Line *const *lines, int n_lines)
{
  /* Free pages that malloc() is keeping would count as resident. */
  malloc_trim (0);
  Usage usage = {
    .resident_bytes = read_status ("VmRSS:") * 1024,
    .mapped_bytes = read_status ("VmSize:") * 1024,
    .threads = count_entries ("/proc/self/task"),
    .files = count_entries ("/proc/self/fd"),
  };
  for (int i = 0; i < n_lines; i++) {
    usage.device_bytes +=
        (gint64) stats_number (lines[i]->scaler, "device-bytes");
    usage.textures += (gint64) stats_number (lines[i]->scaler, "textures-live");
  }
  usage.heap_bytes = count_heap ();
  return usage;
}

void
usage_expect_flat (const Usage *before, const Usage *after, gint64 slack_bytes)
{
  /* A thread that has been joined can stay listed for a moment. */
  const gint64 slack_threads = 8;

  g_assert_cmpint (after->heap_bytes, <=, before->heap_bytes + slack_bytes);
  g_assert_cmpint (after->threads, <=, before->threads + slack_threads);
  g_assert_cmpint (after->files, <=, before->files);
  g_assert_cmpint (after->device_bytes, ==, before->device_bytes);
  g_assert_cmpint (after->textures, ==, before->textures);
}
