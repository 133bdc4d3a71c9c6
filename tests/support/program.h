/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What every test program shares. */
#pragma once

#include <glib.h>

/* Starts GLib's test framework and GStreamer. Failed assertions, warnings and
 * criticals fail their test and let the program go on. */
void program_init (int *argc, char ***argv, gboolean needs_plugins);

/* Runs the tests, calls @clean_up if it is not NULL, and ends GStreamer, which
 * is when its leak tracer speaks. Returns the exit status. */
int program_run (void (*clean_up) (void));

/* CTS_TEST_QUICK=1: leave out huge frames and long loops. */
gboolean program_is_quick (void);

/* CTS_TEST_PART=2/8 takes the second eighth of a long table's jobs. */
gboolean program_takes_job (const char *text);

/* Returns TRUE if there is no GPU, having skipped the running test, or failed
 * it under CTS_REQUIRE_GPU=1. */
gboolean skip_without_gpu (void);

/* Skips the running test for lack of something that a GPU machine has, or
 * fails it under CTS_REQUIRE_GPU=1. */
void skip_gpu_test (const char *reason);

/* Prints a line of the log at once, so that a later crash does not lose it. */
void note (const char *format, ...) G_GNUC_PRINTF (1, 2);

/* Fails the running test, and says why. */
void fail_test (const char *format, ...) G_GNUC_PRINTF (1, 2);
