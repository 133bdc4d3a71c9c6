/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "program.h"

#include "gpu.h"

#include <gst/gst.h>
#include <stdio.h>

static gboolean
is_set (const char *variable)
{
  return g_strcmp0 (g_getenv (variable), "1") == 0;
}

static void
on_log (const char *domain, GLogLevelFlags level, const char *message,
    gpointer unused)
{
  if (level & (G_LOG_LEVEL_ERROR | G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING))
    fail_test ("%s complains: %s", domain ? domain : "the program", message);
}

void
program_init (int *argc, char ***argv, gboolean needs_plugins)
{
  if (!needs_plugins)
    g_setenv ("GST_REGISTRY_DISABLE", "yes", TRUE);
  gst_init (NULL, NULL);
  g_test_init (argc, argv, NULL);
  g_test_set_nonfatal_assertions ();
  g_log_set_always_fatal (G_LOG_FATAL_MASK);
  g_log_set_default_handler (on_log, NULL);
}

int
program_run (void (*clean_up) (void))
{
  const int status = g_test_run ();

  g_log_set_default_handler (g_log_default_handler, NULL);
  g_log_set_always_fatal (G_LOG_LEVEL_WARNING | G_LOG_LEVEL_CRITICAL);
  if (clean_up)
    clean_up ();
  gst_deinit ();
  return status;
}

gboolean
program_is_quick (void)
{
  return is_set ("CTS_TEST_QUICK");
}

gboolean
program_takes_job (const char *text)
{
  const char *part = g_getenv ("CTS_TEST_PART");
  char *slash = NULL;
  const guint64 own = part ? g_ascii_strtoull (part, &slash, 10) : 0;
  const guint64 all =
      slash && *slash ? g_ascii_strtoull (slash + 1, NULL, 10) : 0;

  return all == 0 || g_str_hash (text) / 7 % all + 1 == own;
}

void
skip_gpu_test (const char *reason)
{
  if (is_set ("CTS_REQUIRE_GPU"))
    fail_test ("CTS_REQUIRE_GPU is set, but: %s", reason);
  else
    g_test_skip (reason);
}

gboolean
skip_without_gpu (void)
{
  const char *absence = gpu_absence ();

  if (absence) {
    g_autofree char *reason = g_strconcat ("no GPU: ", absence, NULL);

    skip_gpu_test (reason);
  }
  return absence != NULL;
}

static void print_line (const char *prefix, const char *format, va_list args)
    G_GNUC_PRINTF (2, 0);

static void
print_line (const char *prefix, const char *format, va_list args)
{
  g_autofree char *text = g_strdup_vprintf (format, args);

  printf ("# %s%s\n", prefix, g_strdelimit (text, "\n", ' '));
  fflush (stdout);
}

void
note (const char *format, ...)
{
  va_list args;

  va_start (args, format);
  print_line ("", format, args);
  va_end (args);
}

void
fail_test (const char *format, ...)
{
  va_list args;

  va_start (args, format);
  print_line ("FAIL ", format, args);
  va_end (args);
  g_test_fail ();
}
