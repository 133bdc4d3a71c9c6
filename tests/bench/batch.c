/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A fault in a kernel spoils CUDA for the rest of its process. So jobs run in a
 * child, and after a failure, a crash or a hang a new child does the rest. */
#include "bench.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define START_TIMEOUT_SECONDS 120

typedef struct {
  guint next;
  gboolean started; /* the child has come as far as its first job */
} Progress;

gpointer
bench_shared_new (gsize bytes)
{
  gpointer memory = mmap (
      NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

  if (memory == MAP_FAILED)
    g_error ("mmap: %s", g_strerror (errno));
  return memory;
}

/* Returns NULL where there is no such element. */
static char *
element_version (const char *name)
{
  g_autoptr (GstElementFactory) factory = gst_element_factory_find (name);
  g_autoptr (GstPlugin) plugin = factory
      ? gst_plugin_feature_get_plugin (GST_PLUGIN_FEATURE (factory))
      : NULL;

  return plugin ? g_strdup (gst_plugin_get_version (plugin)) : NULL;
}

static void
print_versions (const char *ours)
{
  const BenchGpu *gpu = bench_gpu_get (NULL);
  g_autoptr (GstElementFactory) factory =
      gst_element_factory_find ("cudaconvertscale");
  g_autofree char *gstreamer = gst_version_string ();
  g_autofree char *peer = element_version ("cudaconvertscale");

  printf ("%s; %s; cudatexscale %s; cudaconvertscale %s\n",
      gpu ? gpu->description : "No GPU", gstreamer, ours,
      peer ? peer : "absent");
  if (factory && peer &&
      !gst_plugin_feature_check_version (
          GST_PLUGIN_FEATURE (factory), 1, 28, 3))
    printf ("Warning: the targets are set against cudaconvertscale 1.28.3 or "
            "later. %s is slower, and flatters the ratios.\n",
        peer);
}

static gboolean
start (BenchBatch *batch, gboolean first)
{
  g_autofree char *ours = NULL;

  gst_init (NULL, NULL);
  if (!(ours = element_version ("cudatexscale"))) {
    g_printerr ("No cudatexscale: set GST_PLUGIN_PATH to its folder.\n");
    return FALSE;
  }
  if (!first)
    return TRUE;
  print_versions (ours);
  return batch->begin (batch);
}

/* Runs jobs until one fails, and leaves @progress on that one. */
static int
run_child (BenchBatch *batch, Progress *progress)
{
  alarm (START_TIMEOUT_SECONDS);
  if (!start (batch, progress->next == 0))
    return EXIT_FAILURE;
  progress->started = TRUE;
  for (; progress->next < batch->count; progress->next++) {
    alarm (batch->timeout_seconds);
    if (!batch->run (batch, progress->next))
      return EXIT_FAILURE;
  }
  return EXIT_SUCCESS;
}

static gboolean
supervise (BenchBatch *batch)
{
  Progress *progress = bench_shared_new (sizeof *progress);
  gboolean ok = TRUE;

  for (; progress->next < batch->count; progress->next++) {
    pid_t child;
    int status;

    progress->started = FALSE;
    if ((child = fork ()) == 0)
      exit (run_child (batch, progress));
    if (child < 0 || waitpid (child, &status, 0) < 0) {
      perror ("Could not run the jobs");
      return FALSE;
    }
    if (WIFSIGNALED (status)) {
      const char *reason = WTERMSIG (status) == SIGALRM
          ? "timed out"
          : g_strsignal (WTERMSIG (status));

      if (progress->started && progress->next < batch->count)
        batch->lose (batch, progress->next, reason);
      else
        printf ("FAILED outside any job: %s\n", reason);
    }
    if (!progress->started)
      return FALSE;
    ok &= status == 0;
  }
  return ok;
}

gboolean
bench_batch_run (BenchBatch *batch, const BenchOptions *options)
{
  gboolean ok = TRUE;

  if (batch->count > 1 && options->frames == 0)
    return supervise (batch);

  if (!start (batch, TRUE))
    return FALSE;
  for (guint i = 0; i < batch->count; i++)
    ok &= batch->run (batch, i);
  return ok;
}
