/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The CPU's floor: one thread reads the input's bytes and writes the output's.
 */
#include "bench/bench.h"

#include <string.h>

typedef struct {
  BenchRunner runner;
  const BenchWork *work;
  guint64 *in;
  guint8 *out;
  gsize in_words;
  guint64 frame;
} HostFloor;

static gboolean
host_floor_run (BenchRunner *runner, guint frames, GError **error)
{
  HostFloor *self = (HostFloor *) runner;
  gsize words = self->in_words, out_bytes = self->work->out.size;

  for (guint i = 0; i < frames; i++, self->frame++) {
    const guint64 *in =
        self->in + self->frame % self->work->ring_frames * words;
    guint64 sum = 0;

    for (gsize word = 0; word < words; word++)
      sum ^= in[word];
    memset (self->out + self->frame % BENCH_OUTPUTS * out_bytes,
        (int) (sum % 251), out_bytes);
  }
  return TRUE;
}

static void
host_floor_free (BenchRunner *runner)
{
  HostFloor *self = (HostFloor *) runner;

  g_free (self->in);
  g_free (self->out);
  g_free (self);
}

BenchRunner *
bench_host_floor_open (const BenchWork *work, GError **error)
{
  HostFloor *self = g_new0 (HostFloor, 1);
  gsize ring_bytes = work->in.size * work->ring_frames;

  self->runner = (BenchRunner){ host_floor_run, host_floor_free, NULL };
  self->work = work;
  self->in_words = work->in.size / sizeof (guint64);
  /* Untouched pages would all be the kernel's one page of zeros. */
  self->in = memset (g_malloc (ring_bytes), 1, ring_bytes);
  self->out = g_malloc_n (BENCH_OUTPUTS, work->out.size);
  return &self->runner;
}

double
bench_host_copy_rate (void)
{
  const gsize bytes = 128 << 20;
  g_autofree guint8 *block = memset (g_malloc (2 * bytes), 1, 2 * bytes);
  double rate = 0;

  for (int round = 0; round < 3; round++) {
    GstClockTime begin = gst_util_get_timestamp ();
    double us;

    memcpy (block + bytes, block, bytes);
    us = (double) (gst_util_get_timestamp () - begin) / GST_USECOND;
    rate = MAX (rate, 2.0 * (double) bytes / us);
  }
  return rate;
}
