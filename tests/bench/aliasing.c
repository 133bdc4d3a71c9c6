/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What each scaler leaves of a zone plate, and how long it takes. */
#include "bench.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <stdio.h>

#include "support/zoneplate.h"

#define IN_WIDTH 3840
#define IN_HEIGHT 2160
#define OUT_WIDTH 640
#define OUT_HEIGHT 360
#define MARGIN 4
#define TABLE_NAME "aliasing.csv"

typedef struct {
  BenchJob job; /* with a peer, only the peer runs */
  const char *label, *format;
  BenchScaleLuma scale;
} Scaler;

static const BenchPeer cudaconvertscale = { "cudaconvertscale",
  bench_element_open, "cudaconvertscale" };
static const BenchPeer npp_lanczos = { "NPP lanczos", bench_npp_resize_open,
  "lanczos" };
static const BenchPeer npp_super = { "NPP super", bench_npp_resize_open,
  "super" };

/* clang-format off */
static const Scaler scalers[] = {
  { { "ours-lanczos", .properties = "" },
    "Lanczos (default)", "NV12", bench_element_scale_luma },
  { { "ours-cubic", .properties = "filter-mode=cubic" },
    "cubic", "NV12", bench_element_scale_luma },
  { { "ours-linear", .properties = "filter-mode=linear" },
    "linear", "NV12", bench_element_scale_luma },
  { { "ours-linear-aliased", .properties = "filter-mode=linear antialias=false" },
    "linear without antialias", "NV12", bench_element_scale_luma },
  { { "cudaconvertscale", .peer = &cudaconvertscale },
    "cudaconvertscale", "NV12", bench_element_scale_luma },
  { { "npp-lanczos", .peer = &npp_lanczos },
    "NPP Lanczos", "I420", bench_npp_scale_luma },
  { { "npp-super", .peer = &npp_super },
    "NPP super sampling", "I420", bench_npp_scale_luma },
};
/* clang-format on */

static gboolean
fail_on_file (const char *path, GError **error)
{
  g_set_error (error, BENCH_ERROR, BENCH_ERROR_FAILED, "could not write %s: %s",
      path, g_strerror (errno));
  return FALSE;
}

static char *
picture_path (const char *folder, const BenchJob *job)
{
  return g_strdup_printf ("%s/%s.pgm", folder, job->name);
}

GPtrArray *
bench_aliasing_begin (const char *folder, GError **error)
{
  g_autofree char *table = g_build_filename (folder, TABLE_NAME, NULL);
  GPtrArray *jobs;

  if (g_mkdir_with_parents (folder, 0777) != 0) {
    fail_on_file (folder, error);
    return NULL;
  }
  if (!g_file_set_contents (table, "name,label,microseconds,dB\n", -1, error))
    return NULL;

  jobs = g_ptr_array_new ();
  for (guint i = 0; i < G_N_ELEMENTS (scalers); i++) {
    g_autofree char *stale = picture_path (folder, &scalers[i].job);

    g_unlink (stale);
    g_ptr_array_add (jobs, (gpointer) &scalers[i].job);
  }
  return jobs;
}

static gboolean
write_picture (
    const char *folder, const BenchJob *job, const guint8 *luma, GError **error)
{
  g_autofree char *path = picture_path (folder, job);
  g_autoptr (GString) file = g_string_new (NULL);

  g_string_printf (file, "P5\n%d %d\n255\n", OUT_WIDTH, OUT_HEIGHT);
  g_string_append_len (
      file, (const char *) luma, (gssize) OUT_WIDTH * OUT_HEIGHT);
  return g_file_set_contents (path, file->str, (gssize) file->len, error);
}

/* Row by row, so that a later scaler's crash loses nothing. */
static gboolean
append_row (const char *folder, const char *name, const char *label, double us,
    double db, GError **error)
{
  g_autofree char *path = g_build_filename (folder, TABLE_NAME, NULL);
  char us_text[G_ASCII_DTOSTR_BUF_SIZE], db_text[G_ASCII_DTOSTR_BUF_SIZE];
  FILE *table = fopen (path, "a");
  int written;

  if (!table)
    return fail_on_file (path, error);
  written = fprintf (table, "%s,%s,%s,%s\n", name, label,
      g_ascii_formatd (us_text, sizeof us_text, "%.1f", us),
      g_ascii_formatd (db_text, sizeof db_text, "%.1f", db));
  return (fclose (table) == 0 && written > 0) || fail_on_file (path, error);
}

static char *
caps_text (BenchDevice device, const char *format, int width, int height)
{
  return g_strdup_printf ("video/x-raw%s,format=%s,width=%d,height=%d",
      device == BENCH_GPU ? "(memory:CUDAMemory)" : "", format, width, height);
}

gboolean
bench_aliasing_run (const BenchJob *listed, const BenchOptions *options,
    const char *folder, GError **error)
{
  const Scaler *scaler = (const Scaler *) listed;
  BenchJob job = *listed;
  BenchDevice device = job.peer || bench_gpu_get (NULL) ? BENCH_GPU : BENCH_CPU;
  g_autofree char *in_caps =
      caps_text (device, scaler->format, IN_WIDTH, IN_HEIGHT);
  g_autofree char *out_caps =
      caps_text (device, scaler->format, OUT_WIDTH, OUT_HEIGHT);
  g_autofree char *label = g_strconcat (
      scaler->label, device == BENCH_CPU ? " on the CPU" : "", NULL);
  g_autofree guint8 *plate = g_malloc_n (IN_HEIGHT, IN_WIDTH);
  g_autofree guint8 *luma = g_malloc0_n (OUT_HEIGHT, OUT_WIDTH);
  BenchPicture picture = { scaler->scale, plate, luma };
  double us, db;

  job.device = device;
  job.in_caps = in_caps;
  job.out_caps = out_caps;
  zone_plate_draw (plate, IN_WIDTH, IN_WIDTH, IN_HEIGHT);
  if (!bench_measure_one (&job, options, &picture, &us, error))
    return FALSE;

  db = zone_plate_aliasing_db (luma, OUT_WIDTH, OUT_WIDTH, OUT_HEIGHT,
      (double) IN_WIDTH / OUT_WIDTH, MARGIN);
  printf ("%-28s %8.1f %8.1f  %s\n", job.name, us, db, label);
  return write_picture (folder, &job, luma, error) &&
      append_row (folder, job.name, label, us, db, error);
}

void
bench_aliasing_print_heading (void)
{
  printf ("A zone plate from %dx%d to %dx%d: microseconds a frame, and the "
          "aliasing left.\n\n%-28s %8s %8s\n",
      IN_WIDTH, IN_HEIGHT, OUT_WIDTH, OUT_HEIGHT, "scaler", "time", "dB");
}
