/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Frames at and past the limits, and more than memory holds. */
#include "suites.h"

#include "rig/line.h"
#include "support/job.h"
#include "support/pattern.h"
#include "support/program.h"
#include "usage.h"

#include <string.h>
#include <sys/resource.h>

/* Pushes a frame with 128 MB of address space to spare; returns the error. */
static char *
refusal_under_cap (Line *line, const char *job, GstFlowReturn want)
{
  const gint64 began = g_get_monotonic_time ();
  struct rlimit was, cap;

  g_assert_cmpint (getrlimit (RLIMIT_AS, &was), ==, 0);
  cap = (struct rlimit){ usage_measure (NULL, 0).mapped_bytes + (128 << 20),
    was.rlim_max };
  g_assert_cmpint (setrlimit (RLIMIT_AS, &cap), ==, 0);
  line_set_job (line, job);
  const GstFlowReturn flow =
      line_push (line, gst_buffer_new_wrapped (g_malloc0 (4096), 4096));
  setrlimit (RLIMIT_AS, &was);

  g_assert_cmpint (flow, ==, want);
  g_assert_cmpint (g_get_monotonic_time () - began, <, 5 * G_TIME_SPAN_SECOND);
  return bus_pop_error (line->bus);
}

static void
test_too_large (const Route *route)
{
  /* With no word, the pad templates already rule the caps out. The last is
   * within the limits. */
  static const char *const rows[][2] = {
    { "GRAY8 32769x1 -> 16x16", NULL },
    { "GRAY8 16x16 -> 1x32769", NULL },
    { "GRAY8 16385x16384 -> 16x16", "16385x16384" },
    { "GRAY8 16x16 -> 32768x8193", "32768x8193" },
    { "RGBA 16x16 -> 32768x30000", "32768" },
    { "RGBA 16x16 -> 16384x16384", "could not be allocated" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (rows); i++) {
    static const char small[] = "GRAY8 16x16 -> 8x8";
    g_autoptr (Line) line = line_new_playing (route, small);
    g_autofree char *error = line
        ? refusal_under_cap (line, rows[i][0],
              i + 1 < G_N_ELEMENTS (rows) ? GST_FLOW_NOT_NEGOTIATED
                                          : GST_FLOW_ERROR)
        : NULL;

    if (!line)
      return;
    if (rows[i][1] && !(error && strstr (error, rows[i][1])))
      fail_test ("[%s] gives: %s", rows[i][0], error ? error : "no error");

    line_stop (line);
    g_assert_true (line_start (line));
    line_set_job (line, small);
    g_autoptr (RefImage) image = pattern_new (PATTERN_NOISE, &line->job.in, i);
    if (line_pass (line, line_buffer_new (line, image)))
      line_check (line, image);
  }
}

/* The reference would need gigabytes. These frames are 16x16 flat blocks, each
 * with its own code in every byte. */
static GstBuffer *
blocks_new (const GstVideoInfo *info)
{
  const gsize run = info->stride[0] / 16, rows = info->height / 16;
  guint8 *data = g_malloc (info->size);

  for (gsize i = 0; i < 16 * (gsize) info->height; i++)
    memset (data + i * run, (int) (i / 16 / rows * 16 + i % 16), run);
  return gst_buffer_new_wrapped (data, info->size);
}

/* Checks the first byte of the pixels that are @margin or more inside a block.
 */
static void
check_blocks (Line *line, int margin, gboolean turned)
{
  const GstVideoInfo *info = &line->job.out;
  const int block = info->width / 16;
  GstVideoFrame frame;
  guint64 wrong = 0;

  if (!gst_video_frame_map (&frame, info, line->output, GST_MAP_READ)) {
    fail_test ("[%s]: the output cannot be mapped", line->text);
    return;
  }
  const gsize step = GST_VIDEO_FRAME_COMP_PSTRIDE (&frame, 0);
  for (int y = 0; y < info->height; y++) {
    const guint8 *row =
        (guint8 *) frame.data[0] + (gsize) y * frame.info.stride[0];

    for (int column = 0;
         column < 16 && y % block >= margin && y % block < block - margin;
         column++) {
      const int code = y / block * 16 + column;

      for (int x = column * block + margin; x < (column + 1) * block - margin;
           x++)
        wrong += row[x * step] != (turned ? 255 - code : code);
    }
  }
  gst_video_frame_unmap (&frame);
  if (wrong)
    fail_test ("%s [%s]: %" G_GUINT64_FORMAT " pixels are wrong",
        line->route->name, line->text, wrong);
}

static void
test_largest (const Route *route)
{
  static const struct {
    const char *job;
    int margin;
    gboolean turned;
  } rows[] = {
    { "RGBx 16384x16384 -> 1024x1024", 3, FALSE },
    { "RGBx 1024x1024 -> 16384x16384", 48, FALSE },
    { "GRAY8 16384x16384 -> 16384x16384 video-direction=180", 0, TRUE },
    { "GRAY8 16384x16384 -> 4096x4096 rotation=180.001 antialias=false", 2,
        TRUE },
  };

  if (program_is_quick ()) {
    g_test_skip ("CTS_TEST_QUICK leaves out huge frames");
    return;
  }
  for (guint i = 0; i < G_N_ELEMENTS (rows); i++) {
    g_autoptr (Line) line = line_new_playing (route, rows[i].job);

    if (line && line_pass (line, blocks_new (&line->job.in)))
      check_blocks (line, rows[i].margin, rows[i].turned);
  }
}

void
add_limit_tests (void)
{
  add_route_test ("/limits/too-large", &route_cpu, test_too_large);
  add_test_on_both_backends ("/limits/largest", test_largest);
}
