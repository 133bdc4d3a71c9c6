/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A running pipeline is flushed, sought, stopped and relinked, while another
 * thread changes properties. Each frame is one flat grey that follows from its
 * time, and no setting here moves a flat picture: so a frame that is torn,
 * stale, unwritten, lost or out of order shows. */
#include "suites.h"

#include "rig/rig.h"
#include "support/program.h"

#define FRAME_TIME (GST_SECOND / 25)
#define PATIENCE (20 * G_TIME_SPAN_SECOND)

typedef struct {
  const Route *route;
  GstElement *pipeline;
  GstPad *feed; /* upstream of the stage */
  GstPad *drains[2]; /* want different caps */
  int linked; /* which of them */
  GRand *rand;

  GMutex lock; /* guards the rest */
  GCond changed;
  GstElement *stage; /* the route's elements, in a bin */
  guint64 received;
  gint64 next; /* the frame that must come next; -1 where any may */
  gboolean done, stopping;
} Plant;

static int
code_of (const GstBuffer *buffer)
{
  return 20 + (int) (GST_BUFFER_PTS (buffer) / FRAME_TIME % 211);
}

static GstPadProbeReturn
stamp (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  GstBuffer *buffer = info->data = gst_buffer_make_writable (info->data);

  gst_buffer_memset (
      buffer, 0, (guint8) code_of (buffer), gst_buffer_get_size (buffer));
  return GST_PAD_PROBE_OK;
}

static void
check_flat (GstPad *pad, GstBuffer *buffer)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  GstVideoInfo info;

  /* A flush or a stop can take the caps away from under a last frame. */
  if (!caps || !gst_video_info_from_caps (&info, caps))
    return;
  g_autofree guint8 *data = read_buffer (buffer, &info);
  for (gsize i = 0; data && i < info.size; i++)
    if (data[i] != code_of (buffer)) {
      fail_test ("byte %zu of the frame at %" GST_TIME_FORMAT " is %d, not %d",
          i, GST_TIME_ARGS (GST_BUFFER_PTS (buffer)), data[i],
          code_of (buffer));
      return;
    }
}

static GstPadProbeReturn
receive (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Plant *plant = data;
  const gboolean is_frame = info->type & GST_PAD_PROBE_TYPE_BUFFER;

  if (is_frame)
    check_flat (pad, info->data);
  g_mutex_lock (&plant->lock);
  if (is_frame) {
    const gint64 number = (gint64) (GST_BUFFER_PTS (info->data) / FRAME_TIME);

    if (plant->next >= 0)
      g_assert_cmpint (number, ==, plant->next);
    plant->next = number + 1;
    plant->received++;
    g_cond_broadcast (&plant->changed);
  } else if (GST_EVENT_TYPE (info->data) == GST_EVENT_FLUSH_STOP) {
    plant->next = -1;
  }
  g_mutex_unlock (&plant->lock);
  return GST_PAD_PROBE_OK;
}

static gboolean
await_frames (Plant *plant, int count)
{
  const gint64 deadline = g_get_monotonic_time () + PATIENCE;
  g_autoptr (GstBus) bus = gst_element_get_bus (plant->pipeline);
  g_autofree char *error = NULL;

  g_mutex_lock (&plant->lock);
  const guint64 goal = plant->received + count;
  while (
      plant->received < goal && !error && g_get_monotonic_time () < deadline) {
    g_cond_wait_until (&plant->changed, &plant->lock,
        g_get_monotonic_time () + 100 * G_TIME_SPAN_MILLISECOND);
    g_mutex_unlock (&plant->lock);
    error = bus_pop_error (bus);
    g_mutex_lock (&plant->lock);
  }
  const gboolean arrived = plant->received >= goal;
  g_mutex_unlock (&plant->lock);
  if (error || !arrived)
    fail_test ("%s: %s", plant->route->name,
        error ? error : "the frames have stopped");
  return arrived && !error;
}

/* Building */

static GstPad *
pad_of (Plant *plant, const char *element, const char *name)
{
  g_autoptr (GstElement) found =
      gst_bin_get_by_name (GST_BIN (plant->pipeline), element);

  return gst_element_get_static_pad (found, name);
}

static void
insert_stage (Plant *plant)
{
  g_autofree char *description = route_describe (plant->route);
  GstElement *stage = gst_parse_bin_from_description (description, TRUE, NULL);
  g_autoptr (GstElement) scaler =
      gst_bin_get_by_name (GST_BIN (stage), "scaler");

  scaler_set_properties (scaler, "address-mode=clamp");
  gst_bin_add (GST_BIN (plant->pipeline), stage);
  g_assert_cmpint (
      gst_pad_link (stage->srcpads->data, plant->drains[plant->linked]), ==,
      GST_PAD_LINK_OK);
  g_assert_cmpint (
      gst_pad_link (plant->feed, stage->sinkpads->data), ==, GST_PAD_LINK_OK);
  gst_element_sync_state_with_parent (stage);
  g_mutex_lock (&plant->lock);
  plant->stage = stage;
  g_mutex_unlock (&plant->lock);
}

/* The first branch wants the input's own caps, so that settings take the
 * element in and out of passthrough. Both have rows with no padding. */
static void
plant_open (Plant *plant)
{
  plant->pipeline = gst_object_ref_sink (gst_parse_launch (
      "videotestsrc name=source pattern=black ! "
      "video/x-raw,format=NV12,width=96,height=64,framerate=25/1 ! queue "
      "name=feed max-size-buffers=2 "
      "capsfilter name=drain0 caps=video/x-raw,format=NV12,width=96,height=64 "
      "! fakesink name=sink0 sync=false async=false enable-last-sample=false "
      "capsfilter name=drain1 caps=video/x-raw,format=I420,width=56,height=40 "
      "! fakesink name=sink1 sync=false async=false enable-last-sample=false",
      NULL));
  plant->feed = pad_of (plant, "feed", "src");
  gst_pad_add_probe (plant->feed, GST_PAD_PROBE_TYPE_BUFFER, stamp, NULL, NULL);
  for (int i = 0; i < 2; i++) {
    g_autoptr (GstPad) sink = pad_of (plant, i ? "sink1" : "sink0", "sink");

    plant->drains[i] = pad_of (plant, i ? "drain1" : "drain0", "sink");
    gst_pad_add_probe (sink,
        GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_FLUSH |
            GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM,
        receive, plant, NULL);
  }
  insert_stage (plant);
  if (rig_get_shared_context (plant->route))
    gst_element_set_context (
        plant->pipeline, rig_get_shared_context (plant->route));
}

/* What happens to it */

static gpointer
meddle (gpointer data)
{
  static const char plain[] =
      "zoom=1 rotation=0 pan-x=0 crop-left=0 crop-bottom=0 "
      "video-direction=identity matrix=<> texture-memory=auto";
  static const char *const settings[] = {
    "zoom=1.5",
    "zoom=0.7 rotation=10",
    "pan-x=0.3",
    "crop-left=9.5 crop-bottom=3",
    "filter-mode=area",
    "filter-mode=cubic antialias=false",
    "video-direction=90r",
    "n-threads=3",
    "n-threads=0",
    "texture-memory=array",
    "fit=cover",
    "matrix=<1,0.1,0,0,1,0>",
  };
  g_autoptr (GRand) rand = g_rand_new_with_seed (2);
  Plant *plant = data;

  for (;;) {
    g_autoptr (GstElement) scaler = NULL;
    GstStructure *point = NULL;

    g_mutex_lock (&plant->lock);
    const gboolean stopping = plant->stopping;
    g_autoptr (GstElement) stage =
        plant->stage ? gst_object_ref (plant->stage) : NULL;
    g_mutex_unlock (&plant->lock);
    if (stopping)
      return NULL;

    if (stage) {
      const int pick = g_rand_int_range (rand, 0, G_N_ELEMENTS (settings) + 4);

      scaler = gst_bin_get_by_name (GST_BIN (stage), "scaler");
      scaler_set_properties (scaler,
          pick < (int) G_N_ELEMENTS (settings) ? settings[pick] : plain);
      stats_number (scaler, "frames");
      g_signal_emit_by_name (scaler, "map-point", 10.0, 10.0, &point);
      gst_clear_structure (&point);
    }
    g_usleep (g_rand_int_range (rand, 0, 500));
  }
}

static void
seek (Plant *plant)
{
  const gint64 frame =
      g_rand_int_range (plant->rand, 1, 100) * G_GINT64_CONSTANT (1000000);
  g_autoptr (GstPad) pad =
      pad_of (plant, plant->linked ? "sink1" : "sink0", "sink");

  g_assert_true (gst_pad_push_event (pad,
      gst_event_new_seek (1, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
          GST_SEEK_TYPE_SET, frame * FRAME_TIME, GST_SEEK_TYPE_NONE, -1)));
  await_frames (plant, 1);
  g_mutex_lock (&plant->lock);
  g_assert_cmpint (plant->next, >, frame);
  g_assert_cmpint (plant->next, <, frame + 1000000);
  g_mutex_unlock (&plant->lock);
}

/* With no seek, and in the middle of whatever frame is under way. */
static void
flush (Plant *plant)
{
  g_autoptr (GstElement) source =
      gst_bin_get_by_name (GST_BIN (plant->pipeline), "source");

  g_assert_true (gst_element_send_event (source, gst_event_new_flush_start ()));
  g_assert_true (
      gst_element_send_event (source, gst_event_new_flush_stop (TRUE)));
}

static void
change_state (Plant *plant)
{
  const GstState state =
      g_rand_int_range (plant->rand, GST_STATE_NULL, GST_STATE_PLAYING);

  g_assert_cmpint (gst_element_set_state (plant->pipeline, state), !=,
      GST_STATE_CHANGE_FAILURE);
  g_mutex_lock (&plant->lock);
  if (state != GST_STATE_PAUSED)
    plant->next = 0;
  g_mutex_unlock (&plant->lock);
  g_assert_cmpint (gst_element_set_state (plant->pipeline, GST_STATE_PLAYING),
      !=, GST_STATE_CHANGE_FAILURE);
}

static GstPadProbeReturn
report_block (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Plant *plant = data;

  g_mutex_lock (&plant->lock);
  plant->done = TRUE;
  g_cond_broadcast (&plant->changed);
  g_mutex_unlock (&plant->lock);
  return GST_PAD_PROBE_OK;
}

/* Moves the stage to the other branch, or puts a new stage in its place. */
static void
relink (Plant *plant)
{
  const gint64 deadline = g_get_monotonic_time () + PATIENCE;
  const gulong probe = gst_pad_add_probe (plant->feed,
      GST_PAD_PROBE_TYPE_BLOCK | GST_PAD_PROBE_TYPE_BUFFER, report_block, plant,
      NULL);
  const gboolean replace = g_rand_boolean (plant->rand);
  GstElement *stage = plant->stage;

  g_mutex_lock (&plant->lock);
  while (!plant->done &&
      g_cond_wait_until (&plant->changed, &plant->lock, deadline))
    continue;
  g_assert_true (plant->done);
  plant->done = FALSE;
  plant->stage = replace ? NULL : stage;
  g_mutex_unlock (&plant->lock);

  if (replace) {
    gst_element_set_state (stage, GST_STATE_NULL);
    gst_bin_remove (GST_BIN (plant->pipeline), stage);
    insert_stage (plant);
  } else {
    gst_pad_unlink (stage->srcpads->data, plant->drains[plant->linked]);
    plant->linked ^= 1;
    g_assert_cmpint (
        gst_pad_link (stage->srcpads->data, plant->drains[plant->linked]), ==,
        GST_PAD_LINK_OK);
  }
  gst_pad_remove_probe (plant->feed, probe);
}

static void
run_plant (const Route *route, void (*action) (Plant *))
{
  static void (*const actions[]) (
      Plant *) = { seek, flush, change_state, relink };
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  Plant plant = { .route = route, .rand = rand };

  plant_open (&plant);
  GThread *meddler = g_thread_new ("meddler", meddle, &plant);
  gst_element_set_state (plant.pipeline, GST_STATE_PLAYING);
  for (int left = program_is_quick () ? 15 : 60;
       await_frames (&plant, g_rand_int_range (rand, 1, 12)) && left > 0;
       left--)
    (action ? action
            : actions[g_rand_int_range (rand, 0, G_N_ELEMENTS (actions))]) (
        &plant);

  gst_element_set_state (plant.pipeline, GST_STATE_NULL);
  g_mutex_lock (&plant.lock);
  plant.stopping = TRUE;
  g_mutex_unlock (&plant.lock);
  g_thread_join (meddler);
  gst_object_unref (plant.feed);
  gst_object_unref (plant.drains[0]);
  gst_object_unref (plant.drains[1]);
  gst_object_unref (plant.pipeline);
}

static void
test_seeks (const Route *route)
{
  run_plant (route, seek);
}

static void
test_flushes (const Route *route)
{
  run_plant (route, flush);
}

static void
test_states (const Route *route)
{
  run_plant (route, change_state);
}

static void
test_relinking (const Route *route)
{
  run_plant (route, relink);
}

static void
test_everything (const Route *route)
{
  run_plant (route, NULL);
}

void
add_pipeline_tests (void)
{
  add_test_on_every_route ("/threads/seeks", test_seeks);
  add_test_on_every_route ("/threads/flushes", test_flushes);
  add_test_on_every_route ("/threads/states", test_states);
  add_test_on_every_route ("/threads/relinking", test_relinking);
  add_test_on_every_route ("/threads/everything", test_everything);
}
