/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Between real elements, every sink must show what it shows on the same line
 * with videoconvertscale. CTS_WALK_SEED and CTS_WALK_JOBS take the walk
 * further. */
#include "neighbours.h"

#include "rig/rig.h"
#include "support/program.h"

#include <stdlib.h>

/* Pixels from an edge, past which the choice of filter hardly shows. */
#define REACH 8
/* Codes: for what ringing is left there, videoconvertscale's 8-bit matrices,
 * and a lossy codec. Blocks differ by 20 or more in their first component. */
#define TOLERANCE 5

static int
difference (const guint8 *a, const guint8 *b)
{
  int most = 0;

  for (int c = 0; c < GST_VIDEO_MAX_COMPONENTS; c++)
    most = MAX (most, abs (a[c] - b[c]));
  return most;
}

static gboolean
is_interior (const Picture *picture, int x, int y)
{
  const int at = y * picture->width + x;

  for (int dy = -REACH; dy <= REACH; dy++)
    for (int dx = -REACH; dx <= REACH; dx++)
      if (difference (picture->pixels[at],
              picture->pixels[at + dy * picture->width + dx]) > 2)
        return FALSE;
  return TRUE;
}

/* Returns how the pictures differ, or NULL. */
static char *
compare (const Picture *ours, const Picture *peer)
{
  gboolean has_interior = FALSE;

  if (ours->width != peer->width || ours->height != peer->height)
    return g_strdup_printf ("it is %dx%d, not %dx%d", ours->width, ours->height,
        peer->width, peer->height);
  for (int y = REACH; y < peer->height - REACH; y++)
    for (int x = REACH; x < peer->width - REACH; x++) {
      const guint8 *got = ours->pixels[y * peer->width + x];
      const guint8 *wanted = peer->pixels[y * peer->width + x];

      has_interior = has_interior || is_interior (peer, x, y);
      if (difference (got, wanted) > TOLERANCE && is_interior (peer, x, y))
        return g_strdup_printf ("pixel %d,%d is %08x, not %08x", x, y,
            GST_READ_UINT32_BE (got), GST_READ_UINT32_BE (wanted));
    }
  return has_interior ? NULL : g_strdup ("the peer's has no flat block");
}

static void
check_sink (gpointer name, gpointer peer_pictures, gpointer our_sinks)
{
  const GPtrArray *ours = g_hash_table_lookup (our_sinks, name);
  const GPtrArray *peer = peer_pictures;

  if (ours->len != N_FRAMES || peer->len != N_FRAMES) {
    fail_test ("%s got %u frames of %d, and %u from the peer", (char *) name,
        ours->len, N_FRAMES, peer->len);
    return;
  }
  for (int i = 0; i < N_FRAMES; i++) {
    g_autofree char *fault = compare (ours->pdata[i], peer->pdata[i]);

    if (fault)
      fail_test ("frame %d at %s: %s", i, (char *) name, fault);
  }
}

static void
check_line (const Route *route, const char *line)
{
  g_autofree char *scaler =
      route_describe_with (route, "", "add-borders=false");
  g_autoptr (GHashTable) peer =
      play (line, "videoconvertscale add-borders=false", NULL);
  g_autoptr (GHashTable) ours =
      peer ? play (line, scaler, rig_get_shared_context (route)) : NULL;

  if (ours)
    g_hash_table_foreach (peer, check_sink, ours);
}

/* With the origin in place, only the video meta's size tells of the crop. */
#define CROPPED_AT_THE_FAR_SIDES \
  SOURCE " ! video/x-raw,format=I420,width=320,height=240" \
         " ! videocrop right=120 bottom=100 ! " SCALER

static void
test_crop_into_videomedian (const Route *route)
{
  check_line (route, CROPPED_AT_THE_FAR_SIDES " ! videomedian ! " SINK "plain");
}

/* The canvas has room for what was cut off. */
static void
test_crop_into_compositor (const Route *route)
{
  check_line (route,
      CROPPED_AT_THE_FAR_SIDES
      " ! compositor background=black ! "
      "video/x-raw,format=I420,width=320,height=240 ! " SINK "plain");
}

static guint
read_number (const char *variable, guint usual)
{
  const char *text = g_getenv (variable);
  return text ? (guint) g_ascii_strtoull (text, NULL, 10) : usual;
}

/* The walk stops at a failure, so that the log ends with its seed and line. */
static void
test_walk (const Route *route)
{
  const guint seed = read_number ("CTS_WALK_SEED", 7);
  const guint count =
      read_number ("CTS_WALK_JOBS", program_is_quick () ? 40 : 150);
  g_autoptr (GRand) rand = g_rand_new_with_seed (seed);

  for (guint i = 0; i < count && !g_test_failed (); i++) {
    g_autofree char *line = launch_random (rand);

    note ("CTS_WALK_SEED=%u, job %u", seed, i + 1);
    check_line (route, line);
  }
}

int
main (int argc, char **argv)
{
  program_init (&argc, &argv, TRUE);
  if (!scaler_is_registered ())
    return 1;
  add_test_on_both_backends ("/crop/compositor", test_crop_into_compositor);
  add_test_on_both_backends ("/crop/videomedian", test_crop_into_videomedian);
  add_test_on_both_backends ("/walk", test_walk);
  return program_run (rig_release_shared_context);
}
