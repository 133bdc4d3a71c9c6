/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where regions come from, the buffers that they fill, and the way back. */
#include "element/suites.h"

#include "rig/optics.h"
#include "rig/tensor.h"
#include "support/program.h"

#ifdef HAVE_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

#define SQUARES "NV12 96x64 -> RGBP 16x16 "

static const TensorSpec four_floats = { "float32", FALSE, 4 };

static GstBuffer *
frame_of (const RefImage *image, int second)
{
  GstBuffer *buffer = buffer_of_image (image);

  GST_BUFFER_PTS (buffer) = second * GST_SECOND;
  GST_BUFFER_DURATION (buffer) = GST_SECOND;
  return buffer;
}

/* As "id: matrix" for each item. */
static char *
describe_items (GstBuffer *buffer)
{
  const GValue *items = item_meta_of (buffer)
      ? gst_structure_get_value (item_meta_of (buffer), "items")
      : NULL;
  GString *text = g_string_new (NULL);

  for (guint i = 0; items && i < gst_value_array_get_size (items); i++) {
    const GstStructure *item =
        gst_value_get_structure (gst_value_array_get_value (items, i));
    const GValue *matrix = gst_structure_get_value (item, "matrix");

    g_string_append_printf (text, "%s%d:", i ? "; " : "",
        g_value_get_int (gst_structure_get_value (item, "id")));
    for (guint m = 0; matrix && m < gst_value_array_get_size (matrix); m++)
      g_string_append_printf (text, " %g",
          g_value_get_double (gst_value_array_get_value (matrix, m)) + 0.);
  }
  return g_string_free (text, FALSE);
}

static void
expect_items (GstBuffer *buffer, const char *want)
{
  g_autofree char *got = describe_items (buffer);

  g_assert_cmpstr (got, ==, want);
}

static void
expect_unmapped (Rig *rig, GstBuffer *buffer, int item, const char *want)
{
  g_autoptr (GstStructure) point = NULL;
  double x = 0, y = 0;

  g_signal_emit_by_name (
      rig->scaler, "unmap-buffer-point", buffer, item, 4., 8., &point);
  if (point)
    gst_structure_get (
        point, "x", G_TYPE_DOUBLE, &x, "y", G_TYPE_DOUBLE, &y, NULL);
  g_autofree char *got =
      point ? g_strdup_printf ("%.1f,%.1f", x, y) : g_strdup ("none");
  g_assert_cmpstr (got, ==, want);
}

/* Metas are added at the element's pad, as cudaupload would drop them. */
static GstPadProbeReturn
add_boxes (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  const GArray *boxes = data;

  info->data = gst_buffer_make_writable (info->data);
  for (guint i = 0; i < boxes->len; i++) {
    const CtsRegion *box = &g_array_index (boxes, CtsRegion, i);
    add_region_meta (info->data, 100 + (int) i,
        (CtsRect){
            (int) box->x, (int) box->y, (int) box->width, (int) box->height });
  }
  return GST_PAD_PROBE_OK;
}

static GArray *
attach_boxes (Rig *rig)
{
  GArray *boxes = g_array_new (FALSE, FALSE, sizeof (CtsRegion));

  gst_pad_add_probe (rig->scaler->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER,
      add_boxes, boxes, (GDestroyNotify) g_array_unref);
  return boxes;
}

static void
draw_boxes (GArray *boxes, int count, GRand *rand)
{
  g_array_set_size (boxes, count);
  for (int i = 0; i < count; i++)
    g_array_index (boxes, CtsRegion, i) =
        (CtsRegion){ g_rand_int_range (rand, -20, 100),
          g_rand_int_range (rand, -20, 70), g_rand_int_range (rand, 0, 70),
          g_rand_int_range (rand, 0, 70) };
}

static int
count_gaps (Rig *rig)
{
  GstEvent *event;
  int count = 0;

  while ((event = gst_harness_try_pull_event (rig->harness))) {
    count += GST_EVENT_TYPE (event) == GST_EVENT_GAP;
    gst_event_unref (event);
  }
  return count;
}

static void
test_new_boxes_each_frame (const Route *route)
{
  static const int counts[] = { 3, 0, 9, 4, 1, 0, 2 };
  g_autoptr (Rig) rig = tensor_rig_new (route);
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);

  if (!rig)
    return;
  GArray *boxes = attach_boxes (rig);
  tensor_rig_set_job (rig, SQUARES "region-metas=true", four_floats);
  for (int f = 0; f < (int) G_N_ELEMENTS (counts); f++) {
    g_autoptr (RefImage) input = pattern_new (PATTERN_NOISE, &rig->job.in, f);

    draw_boxes (boxes, counts[f], rand);
    g_assert_cmpint (
        gst_harness_push (rig->harness, frame_of (input, f)), ==, GST_FLOW_OK);
    for (int first = 0; first < counts[f]; first += 4) {
      g_autoptr (GstBuffer) output = gst_harness_try_pull (rig->harness);

      if (!tensor_check (rig, four_floats, input,
              &g_array_index (boxes, CtsRegion, first),
              MIN (4, counts[f] - first), output))
        return;
      g_assert_cmpuint (GST_BUFFER_PTS (output), ==, f * GST_SECOND);
    }
    g_assert_cmpuint (gst_harness_buffers_in_queue (rig->harness), ==, 0);
    g_assert_cmpint (count_gaps (rig), ==, counts[f] == 0);
  }
}

static void
test_launches_do_not_grow (const Route *route)
{
  g_autoptr (Rig) rig = tensor_rig_new (route);
  g_autoptr (GRand) rand = g_rand_new_with_seed (2);

  if (!rig)
    return;
  GArray *boxes = attach_boxes (rig);
  tensor_rig_set_job (
      rig, SQUARES "region-metas=true", (TensorSpec){ "float16", FALSE, 500 });
  g_autoptr (RefImage) input = pattern_new (PATTERN_NOISE, &rig->job.in, 0);
  for (int count = 5; count <= 500; count *= 10) {
    const guint64 before = stats_number (rig->scaler, "launches");

    draw_boxes (boxes, count, rand);
    g_autoptr (GstBuffer) output = rig_push (rig, frame_of (input, count));
    g_assert_cmpuint (stats_number (rig->scaler, "launches") - before, ==, 2);
  }
}

/* A filter step writes floats itself, but for rows that it cannot align. */
static void
test_launches_for_one_item (const Route *route)
{
  static const char *const jobs[] = { "NV12 96x64 -> RGBP 48x32",
    "NV12 96x64 -> RGBP 46x32" };

  for (guint i = 0; i < G_N_ELEMENTS (jobs); i++) {
    g_autoptr (Rig) rig = tensor_rig_new (route);

    if (!rig)
      return;
    tensor_rig_set_job (rig, jobs[i], (TensorSpec){ "float16", FALSE, 1 });
    g_autoptr (RefImage) input = pattern_new (PATTERN_NOISE, &rig->job.in, 0);
    g_autoptr (GstBuffer) output = rig_push (rig, buffer_of_image (input));
    g_assert_cmpuint (stats_number (rig->scaler, "launches"), ==, 1 + i);
  }
}

static void
test_video_items (const Route *route)
{
  static const char *const jobs[] = { "NV12 96x64 -> 32x24",
    "NV12 96x64 -> RGBA 32x24 address-mode=mirror",
    "NV12 96x64 -> 96x64 linear-light=true filter-mode=linear" };
  static const CtsRegion tiles[] = { { 0, 0, 96, 64 }, { 40.5, 7, 30, 41 },
    { -10, 40, 50, 50 } };

  for (guint j = 0; j < G_N_ELEMENTS (jobs); j++) {
    g_autoptr (Rig) rig = rig_new (route);

    if (!rig)
      return;
    set_regions (rig->scaler, tiles, G_N_ELEMENTS (tiles));
    rig_set_job (rig, jobs[j]);
    for (int f = 0; f < 2; f++) {
      g_autoptr (RefImage) input = pattern_new (PATTERN_NOISE, &rig->job.in, f);

      gst_harness_push (rig->harness, frame_of (input, f));
      g_assert_cmpuint (gst_harness_buffers_in_queue (rig->harness), ==, 3);
      for (guint i = 0; i < G_N_ELEMENTS (tiles); i++) {
        g_autoptr (GstBuffer) output = gst_harness_try_pull (rig->harness);

        rig->job.settings.has_region = TRUE;
        rig->job.settings.region = tiles[i];
        if (!rig_check (rig, input, output))
          return;
        g_assert_cmpuint (GST_BUFFER_PTS (output), ==, f * GST_SECOND);
      }
    }
  }
}

/* The numbers are worked out by hand. */
static void
test_meta (void)
{
  static const char *const rows[][3] = {
    { "", "-1: 6 0 0 0 4 0 0 0 1", "24.0,32.0" },
    { "regions=<8,16,32,16,200,0,9,9>",
        "0: 2 0 8 0 1 16 0 0 1; 1:", "16.0,24.0" },
    { "regions=<0.5,0.25,0.5,0.5> normalized-coords=true",
        "0: 3 0 48 0 2 16 0 0 1", "60.0,32.0" },
    { "regions=<8,16,32,16> region-margin=0.5 video-direction=horiz",
        "0: -4 0 56 0 2 8 0 0 1", "40.0,24.0" },
    { "region-metas=true", "7: 1 0 -4 0 3 10 0 0 1", "0.0,34.0" },
    { "regions=<0,0,64,64> input-projection=fisheye fov=90",
        "0:", "22.6,32.0" },
    { "regions=<200,0,9,9>", "0:", "none" },
  };

  for (guint r = 0; r < G_N_ELEMENTS (rows); r++) {
    g_autoptr (Rig) rig = tensor_rig_new (&route_cpu);
    g_autofree char *text = g_strconcat (
        SQUARES "fit=stretch", *rows[r][0] ? " " : "", rows[r][0], NULL);

    tensor_rig_set_job (rig, text, four_floats);
    g_autoptr (RefImage) input = pattern_new (PATTERN_BARS, &rig->job.in, 0);
    GstBuffer *frame = frame_of (input, 0);
    add_region_meta (frame, 7, (CtsRect){ -4, 10, 16, 48 });
    g_autoptr (GstBuffer) output = rig_push (rig, frame);

    /* Later frames and settings leave it alone. */
    scaler_set_properties (rig->scaler, "zoom=2 region-metas=false");
    g_autoptr (GstBuffer) later = rig_push (rig, frame_of (input, 1));
    if (!output)
      return;
    g_autoptr (GstBuffer) copy = gst_buffer_copy_deep (output);
    expect_items (copy, rows[r][1]);
    expect_unmapped (rig, output, 0, rows[r][2]);
    expect_unmapped (rig, copy, 0, rows[r][2]);
    expect_unmapped (rig, output, 3, "none");
    expect_unmapped (rig, output, -1, "none");
  }
}

/* A recycled buffer must not keep an older frame's map. */
static void
test_meta_of_video (const Route *route)
{
  g_autoptr (Rig) rig = rig_new (route);

  if (!rig)
    return;
  rig_set_job (rig, "NV12 96x64 -> 48x32");
  g_autoptr (RefImage) input = pattern_new (PATTERN_BARS, &rig->job.in, 0);
  for (int pan = 0; pan < 4; pan++) {
    g_autofree char *want = g_strdup_printf ("%d.0,16.0", 8 - 2 * pan);

    g_object_set (rig->scaler, "pan-x", (double) pan, NULL);
    g_autoptr (GstBuffer) output = rig_push (rig, frame_of (input, pan));
    expect_unmapped (rig, output, 0, want);
  }

  rig_set_job (rig, "NV12 96x64 -> 96x64 pan-x=0");
  g_autoptr (GstBuffer) passed = rig_push (rig, frame_of (input, 4));
  g_assert_null (item_meta_of (passed));
  expect_unmapped (rig, passed, 0, "4.0,8.0");
}

static void
test_camera_matrix (void)
{
  g_autoptr (Rig) rig = tensor_rig_new (&route_cpu);
  const Camera *camera = &cameras[0];
  const double want[9] = { camera->fx / 10, 0, (camera->cx + .5) / 10 - .5, 0,
    camera->fy / 10, (camera->cy + .5) / 10 - .5 + 4, 0, 0, 1 };

  optics_set_file (&(Optics){ .file = FILE_PINHOLE }, rig->scaler);
  tensor_rig_set_job (rig, "NV12 320x240 -> RGBP 32x32", four_floats);
  g_autoptr (RefImage) input = pattern_new (PATTERN_BARS, &rig->job.in, 0);
  g_autoptr (GstBuffer) output = rig_push (rig, frame_of (input, 0));
  if (!output)
    return;
  const GValue *got =
      gst_structure_get_value (item_meta_of (output), "camera-matrix");
  for (guint i = 0; i < 9; i++)
    g_assert_cmpfloat_with_epsilon (
        g_value_get_double (gst_value_array_get_value (got, i)), want[i], 1e-6);
}

#ifdef HAVE_ANALYTICS
static void
test_detections (void)
{
  g_autoptr (Rig) rig = tensor_rig_new (&route_cpu);
  GstAnalyticsMtd entry;

  tensor_rig_set_job (rig, SQUARES "region-metas=true", four_floats);
  g_autoptr (RefImage) input = pattern_new (PATTERN_NOISE, &rig->job.in, 0);
  GstBuffer *frame = frame_of (input, 0);
  GstAnalyticsRelationMeta *meta =
      gst_buffer_add_analytics_relation_meta (frame);
  gst_analytics_relation_meta_add_one_cls_mtd (meta, 1, 1, &entry);
  gst_analytics_relation_meta_add_od_mtd (meta, 1, -8, 4, 32, 32, 1, &entry);
  g_autoptr (GstBuffer) output = rig_push (rig, frame);

  tensor_check (
      rig, four_floats, input, &(CtsRegion){ -8, 4, 32, 32 }, 1, output);
  expect_items (output, "1: 2 0 -8 0 2 4 0 0 1");
}
#endif

static void
test_bad_regions_while_playing (void)
{
  g_autoptr (Rig) rig = tensor_rig_new (&route_cpu);

  tensor_rig_set_job (rig, SQUARES "regions=<0,0,8,8>", four_floats);
  g_autoptr (RefImage) input = pattern_new (PATTERN_NOISE, &rig->job.in, 0);
  g_autoptr (GstBuffer) first = rig_push (rig, frame_of (input, 0));

  scaler_set_properties (rig->scaler, "regions=<0,0,8>");
  for (int f = 1; f < 3; f++)
    g_assert_cmpint (
        gst_harness_push (rig->harness, frame_of (input, f)), ==, GST_FLOW_OK);
  g_autoptr (GPtrArray) warnings = bus_pop_warnings (rig->bus);
  g_assert_cmpuint (warnings->len, ==, 1);
  g_assert_cmpint (count_gaps (rig), ==, 2);

  scaler_set_properties (rig->scaler, "regions=<9,9,8,8>");
  g_autoptr (GstBuffer) output = rig_push (rig, frame_of (input, 3));
  tensor_check (rig, four_floats, input, &(CtsRegion){ 9, 9, 8, 8 }, 1, output);
}

static void
test_limit (void)
{
  g_autoptr (Rig) rig = tensor_rig_new (&route_cpu);
  g_autoptr (GRand) rand = g_rand_new_with_seed (3);
  GArray *boxes = attach_boxes (rig);

  tensor_rig_set_job (rig, "NV12 96x64 -> GRAY8 4x4 region-metas=true",
      (TensorSpec){ "uint8", FALSE, 4096 });
  g_autoptr (RefImage) input = pattern_new (PATTERN_NOISE, &rig->job.in, 0);
  draw_boxes (boxes, 4096, rand);
  g_autoptr (GstBuffer) output = rig_push (rig, frame_of (input, 0));
  draw_boxes (boxes, 4097, rand);
  g_assert_cmpint (
      gst_harness_push (rig->harness, frame_of (input, 1)), ==, GST_FLOW_ERROR);
  g_autofree char *error = bus_pop_error (rig->bus);
  g_assert_true (error && g_strrstr (error, "4097 regions"));
}

void
add_region_tests (void)
{
  add_test_on_every_route ("/regions/each-frame", test_new_boxes_each_frame);
  add_route_test ("/regions/launches", &route_cuda, test_launches_do_not_grow);
  add_route_test ("/regions/one-item", &route_cuda, test_launches_for_one_item);
  add_test_on_every_route ("/regions/video", test_video_items);
  g_test_add_func ("/regions/meta", test_meta);
  add_test_on_both_backends ("/regions/meta-of-video", test_meta_of_video);
  g_test_add_func ("/regions/camera-matrix", test_camera_matrix);
#ifdef HAVE_ANALYTICS
  g_test_add_func ("/regions/detections", test_detections);
#endif
  g_test_add_func (
      "/regions/bad-while-playing", test_bad_regions_while_playing);
  g_test_add_func ("/regions/limit", test_limit);
}
