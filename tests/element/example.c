/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The application in docs/examples, run on files. */
#include "suites.h"

#include "rig/rig.h"
#include "rig/spot.h"
#include "support/job.h"
#include "support/program.h"

#include <glib/gstdio.h>
#include <math.h>

#define EXAMPLE "example-pan-zoom"
#define FPS 4
#define N_FRAMES (4 * FPS + 1)

static const Point spot = { 210, 60 };

/* Beside this program, or else where the build leaves it. */
static char *
find_example (void)
{
  g_autofree char *beside = g_test_build_filename (G_TEST_BUILT, EXAMPLE, NULL);

  return g_file_test (beside, G_FILE_TEST_IS_EXECUTABLE)
      ? g_steal_pointer (&beside)
      : g_test_build_filename (
            G_TEST_BUILT, "..", "..", "docs", "examples", EXAMPLE, NULL);
}

/* Returns what the example says if it fails, and otherwise NULL. */
static char *
run_example (const char *in_path, const char *out_path)
{
  g_autofree char *program = find_example ();
  g_autofree char *source = g_strdup_printf (
      "filesrc location=\"%s\" ! rawvideoparse format=gray8 width=320 "
      "height=180 framerate=%d/1",
      in_path, FPS);
  g_autofree char *sink =
      g_strdup_printf ("filesink location=\"%s\"", out_path);
  g_autofree char *said = NULL;
  g_autoptr (GError) error = NULL;
  char *argv[] = { program, source, sink, NULL };
  int status = 0;

  if (!g_spawn_sync (NULL, argv, NULL, G_SPAWN_DEFAULT, NULL, NULL, NULL, &said,
          &status, &error))
    return g_strdup (error->message);
  return status ? g_strdup_printf ("status %d: %s", status, said) : NULL;
}

static void
write_input (const char *path, const GstVideoInfo *info)
{
  g_autoptr (RefImage) image = spot_new (info, spot);
  g_autofree guint8 *data = g_malloc0 (N_FRAMES * info->size);

  for (gsize i = 0; i < N_FRAMES; i++)
    ref_image_pack (image, info, data + i * info->size);
  g_assert_true (g_file_set_contents (
      path, (char *) data, (gssize) (N_FRAMES * info->size), NULL));
}

static void
check_motion (const char *path, const GstVideoInfo *info)
{
  g_autofree char *data = NULL;
  gsize size = 0;

  g_assert_true (g_file_get_contents (path, &data, &size, NULL));
  g_assert_cmpuint (size, ==, N_FRAMES * info->size);
  for (gsize i = 0; i < size / info->size; i++) {
    g_autoptr (RefImage) image =
        ref_image_unpack (info, (guint8 *) data + i * info->size);
    double share = 1 - fabs ((double) i / FPS - 2) / 2, zoom = 1 + share;
    Point want = { 320 + zoom * (2 * spot.x - 320) - 250 * share,
      180 + zoom * (2 * spot.y - 180) + 125 * share };
    Point got = spot_find (image);

    if (!point_is_near (got, want, SPOT_PRECISION))
      fail_test ("frame %zu has the spot at %.3f,%.3f, not %.3f,%.3f", i, got.x,
          got.y, want.x, want.y);
  }
}

static void
test_pan_zoom (void)
{
  const RefJob job = job_parse ("GRAY8 320x180 -> 640x360");
  g_autofree char *folder = g_dir_make_tmp ("cts-example-XXXXXX", NULL);
  g_autofree char *in_path = g_build_filename (folder, "in.gray", NULL);
  g_autofree char *out_path = g_build_filename (folder, "out.gray", NULL);
  g_autofree char *no_input = run_example (in_path, out_path);
  g_autofree char *failure = NULL;

  if (!no_input || !g_str_has_prefix (no_input, "status"))
    fail_test ("with no input file: %s", no_input ? no_input : "success");

  write_input (in_path, &job.in);
  failure = run_example (in_path, out_path);
  if (failure)
    fail_test (EXAMPLE " fails: %s", failure);
  else
    check_motion (out_path, &job.out);
  g_remove (in_path);
  g_remove (out_path);
  g_rmdir (folder);
}

void
add_example_tests (void)
{
  g_test_add_func ("/example/pan-zoom", test_pan_zoom);
}
