/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* OpenCV as a peer. It has no C interface, so opencv_warp.py runs it in a child
 * process. A round costs one exchange over a socket, which is lost in it. */
#include "bench/bench.h"

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define HELPER "tests/bench/opencv_warp.py"

typedef struct {
  BenchRunner runner;
  GPid child; /* 0: none */
  int socket;
} OpencvRunner;

static gboolean
opencv_run (BenchRunner *runner, guint frames, GError **error)
{
  OpencvRunner *self = (OpencvRunner *) runner;
  char text[16], reply;
  int length = g_snprintf (text, sizeof text, "%u\n", frames);

  if (send (self->socket, text, length, MSG_NOSIGNAL) == length &&
      read (self->socket, &reply, 1) == 1)
    return TRUE;
  g_set_error (error, BENCH_ERROR, BENCH_ERROR_FAILED, HELPER " has stopped");
  return FALSE;
}

static void
opencv_free (BenchRunner *runner)
{
  OpencvRunner *self = (OpencvRunner *) runner;

  close (self->socket);
  if (self->child)
    waitpid (self->child, NULL, 0);
  g_free (self);
}

/* A distribution's OpenCV is only in its own Python, which may not be first. */
static char *
find_python (void)
{
  static char *const pythons[] = { "python3", "/usr/bin/python3" };

  for (guint i = 0; i < G_N_ELEMENTS (pythons); i++) {
    char *argv[] = { pythons[i], "-c", "import cv2", NULL };
    int status;

    if (g_spawn_sync (NULL, argv, NULL,
            G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, NULL,
            NULL, &status, NULL) &&
        status == 0)
      return pythons[i];
  }
  return NULL;
}

BenchRunner *
bench_opencv_warp_open (
    const BenchWork *work, const char *argument, GError **error)
{
  g_autofree char *job =
      g_strdup_printf ("%d %d %d %d %u %d", work->in.width, work->in.height,
          work->out.width, work->out.height, work->ring_frames, BENCH_OUTPUTS);
  char *argv[] = { find_python (),
    g_file_test (HELPER, G_FILE_TEST_EXISTS) ? HELPER
                                             : BENCH_SOURCE_ROOT "/" HELPER,
    job, (char *) work->job->properties, NULL };
  OpencvRunner *self;
  int ends[2];
  gboolean ok;

  if (!argv[0]) {
    g_set_error (error, BENCH_ERROR, BENCH_ERROR_UNAVAILABLE,
        "no Python here has OpenCV");
    return NULL;
  }
  if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0) {
    g_set_error (error, BENCH_ERROR, BENCH_ERROR_FAILED, "socketpair failed");
    return NULL;
  }
  self = g_new0 (OpencvRunner, 1);
  self->runner = (BenchRunner){ opencv_run, opencv_free, NULL };
  self->socket = ends[0];
  ok = g_spawn_async_with_fds (NULL, argv, NULL,
      G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, &self->child,
      ends[1], ends[1], -1, error);
  close (ends[1]);
  if (ok && opencv_run (&self->runner, 0, error))
    return &self->runner;
  opencv_free (&self->runner);
  return NULL;
}
