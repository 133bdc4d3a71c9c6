/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* FFmpeg's filters as peers. A child process filters the same frames over and
 * over, prints a line for each, and is stopped between rounds. */
#include "bench/bench.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* It scales before all else, and bilinearly, which is its fastest way. Only a
 * corner of the result is summed. */
#define TONEMAP_GRAPH \
  "testsrc2=size=%dx%d,trim=end_frame=1,format=%s," \
  "setparams=range=tv:colorspace=bt2020nc:color_primaries=bt2020:" \
  "color_trc=smpte2084,loop=loop=-1:size=1,setpts=N," \
  "zscale=w=%d:h=%d:t=linear:p=bt709:npl=203,format=gbrpf32le," \
  "tonemap=hable:desat=0:peak=4.93," \
  "zscale=t=bt709:m=bt709:r=tv,format=yuv420p,format=%s,crop=16:16:0:0"

/* As many frames of noise as ours has. */
#define BWDIF_GRAPH \
  "color=gray:size=%dx%d,format=yuv420p,noise=alls=100:allf=t," \
  "trim=end_frame=%u,loop=loop=-1:size=%u,setpts=N," \
  "bwdif=mode=send_frame,crop=16:16:0:0"

typedef struct {
  BenchRunner runner;
  GPid child;
  int lines;
  gboolean in_comment;
} FfmpegRunner;

static gboolean
ffmpeg_run (BenchRunner *runner, guint frames, GError **error)
{
  FfmpegRunner *self = (FfmpegRunner *) runner;
  char c;

  kill (self->child, SIGCONT);
  while (frames > 0 && read (self->lines, &c, 1) == 1) {
    if (c == '#') {
      self->in_comment = TRUE;
    } else if (c == '\n') {
      frames -= !self->in_comment;
      self->in_comment = FALSE;
    }
  }
  kill (self->child, SIGSTOP);
  if (frames > 0)
    g_set_error (error, BENCH_ERROR, BENCH_ERROR_FAILED, "ffmpeg has stopped");
  return frames == 0;
}

static void
ffmpeg_free (BenchRunner *runner)
{
  FfmpegRunner *self = (FfmpegRunner *) runner;

  kill (self->child, SIGKILL);
  waitpid (self->child, NULL, 0);
  close (self->lines);
  g_free (self);
}

/* A stopped process would never notice that its reader had gone. */
static void
end_with_parent (gpointer data)
{
  prctl (PR_SET_PDEATHSIG, SIGKILL);
}

static BenchRunner *
open_graph (char *graph, GError **error)
{
  char *argv[] = { "ffmpeg", "-nostdin", "-v", "error",
    "-filter_complex_threads", "1", "-filter_complex", graph, "-threads", "1",
    "-flush_packets", "1", "-f", "framecrc", "-", NULL };
  FfmpegRunner *self = g_new0 (FfmpegRunner, 1);

  self->runner = (BenchRunner){ ffmpeg_run, ffmpeg_free, NULL };
  if (!g_spawn_async_with_pipes (NULL, argv, NULL,
          G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, end_with_parent,
          NULL, &self->child, NULL, &self->lines, NULL, error)) {
    g_free (self);
    return NULL;
  }
  if (ffmpeg_run (&self->runner, 1, error))
    return &self->runner;
  ffmpeg_free (&self->runner);
  return NULL;
}

BenchRunner *
bench_ffmpeg_tonemap_open (
    const BenchWork *work, const char *argument, GError **error)
{
  const gboolean planar = GST_VIDEO_INFO_N_PLANES (&work->in) == 3;
  g_autofree char *graph = g_strdup_printf (TONEMAP_GRAPH, work->in.width,
      work->in.height, planar ? "yuv420p10le" : "p010le", work->out.width,
      work->out.height, planar ? "yuv420p" : "nv12");

  return open_graph (graph, error);
}

BenchRunner *
bench_ffmpeg_bwdif_open (
    const BenchWork *work, const char *argument, GError **error)
{
  g_autofree char *graph = g_strdup_printf (BWDIF_GRAPH, work->in.width,
      work->in.height, work->ring_frames, work->ring_frames);

  return open_graph (graph, error);
}
