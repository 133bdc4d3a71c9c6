/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "view-rig.h"

#include "support/program.h"

#include <string.h>

/* In input pixels. A curved map moves a spot's centroid by about twice its
 * variance, 4.5, over the focal length, which is 60 or more here. */
#define CURVED_SPOT_PRECISION 0.2

Rig *
view_rig_new (const Route *route, const Optics *optics, const char *job)
{
  g_autofree char *properties = optics_describe (optics);
  Rig *rig = rig_new_with (route, "", properties);

  if (rig)
    optics_set_file (optics, rig->scaler);
  if (rig && job) {
    g_autofree char *text = NULL;

    rig_set_job (rig, job);
    text = rig->text;
    rig->text =
        g_strdup_printf ("%s file %d%s", text, optics->file, properties);
  }
  return rig;
}

/* Off both axes, so that every angle and coefficient tells. */
Point
target_of (const Rig *rig)
{
  return (Point){ .78 * rig->job.out.width, .33 * rig->job.out.height };
}

Point
source_of (const Rig *rig, const Optics *optics, Point out)
{
  return optics_unmap (optics, &rig->job.in, &rig->job.out, out);
}

void
expect_near (
    const Rig *rig, const char *what, Point got, Point want, double distance)
{
  if (!point_is_near (got, want, distance))
    fail_test ("%s %s: %s gives the input's %.3f,%.3f, not %.3f,%.3f",
        rig->text, stats_string (rig->scaler, "kernel"), what, got.x, got.y,
        want.x, want.y);
}

gboolean
has_size (const Rig *rig, int width, int height)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (rig->harness->sinkpad);
  GstVideoInfo got = { 0 };

  if (caps && gst_video_info_from_caps (&got, caps) && got.width == width &&
      got.height == height && got.par_n == got.par_d)
    return TRUE;
  fail_test ("%s: the output is %dx%d at %d/%d, not %dx%d", rig->text,
      got.width, got.height, got.par_n, got.par_d, width, height);
  return FALSE;
}

RefImage *
show (Rig *rig, GstBuffer *buffer)
{
  g_autoptr (GstBuffer) output = rig_push (rig, buffer);

  return output && has_size (rig, rig->job.out.width, rig->job.out.height)
      ? image_of_buffer (output, &rig->job.out)
      : NULL;
}

void
check_spot (Rig *rig, const Optics *optics, GstClockTime time)
{
  const Point in = source_of (rig, optics, target_of (rig));
  g_autoptr (RefImage) input = spot_new (&rig->job.in, in);
  g_autoptr (RefImage) image = NULL;
  GstBuffer *buffer = buffer_of_image (input);

  GST_BUFFER_PTS (buffer) = time;
  image = show (rig, buffer);
  if (image)
    expect_near (rig, "the spot", source_of (rig, optics, spot_find (image)),
        in, CURVED_SPOT_PRECISION);
}

void
expect_warning (Rig *rig, const char *word)
{
  g_autoptr (GPtrArray) warnings = bus_pop_warnings (rig->bus);

  if (warnings->len != (word != NULL) ||
      (word && !strstr (warnings->pdata[0], word)))
    fail_test ("%s: wanted %s, and got %u warnings: %s", rig->text,
        word ? word : "none", warnings->len,
        warnings->len ? (char *) warnings->pdata[0] : "");
}
