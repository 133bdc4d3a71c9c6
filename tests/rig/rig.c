/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "rig.h"

#include "cube.h"
#include "support/compare.h"
#include "support/job.h"
#include "support/pattern.h"
#include "support/program.h"

#include <stdio.h>
#include <string.h>

/* Life */

static GstContext *shared_context;

static GstPadProbeReturn
remember_memory (GstPad *pad, GstPadProbeInfo *info, gpointer memory)
{
  if (gst_buffer_n_memory (info->data) > 0)
    *(gconstpointer *) memory = gst_buffer_peek_memory (info->data, 0);
  return GST_PAD_PROBE_OK;
}

static void
watch_pad (Rig *rig, const char *name, gconstpointer *memory)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (rig->scaler, name);

  gst_pad_add_probe (
      pad, GST_PAD_PROBE_TYPE_BUFFER, remember_memory, (gpointer) memory, NULL);
}

static GstPadProbeReturn
count_caps (GstPad *pad, GstPadProbeInfo *info, gpointer count)
{
  *(int *) count += GST_EVENT_TYPE (info->data) == GST_EVENT_CAPS;
  return GST_PAD_PROBE_OK;
}

static void
watch_caps (Rig *rig)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (rig->scaler, "src");

  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, count_caps,
      &rig->n_caps_events, NULL);
}

Rig *
rig_new_described (
    const Route *route, const char *description, GstContext *context)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GstBus) bus = gst_bus_new ();
  g_autoptr (GstElement) bin = gst_parse_bin_from_description_full (
      description, TRUE, NULL, GST_PARSE_FLAG_FATAL_ERRORS, &error);
  Rig *rig;

  if (!bin) {
    fail_test ("%s: %s", description, error->message);
    return NULL;
  }
  gst_object_ref_sink (bin);
  gst_element_set_bus (bin, bus);
  if (context)
    gst_element_set_context (bin, context);
  /* The harness would abort on an element that does not start. */
  if (gst_element_set_state (bin, GST_STATE_PAUSED) !=
      GST_STATE_CHANGE_SUCCESS) {
    g_autofree char *why = bus_pop_error (bus);

    fail_test ("%s does not start: %s", description, why ? why : "no error");
    gst_element_set_state (bin, GST_STATE_NULL);
    return NULL;
  }

  rig = g_new0 (Rig, 1);
  rig->route = route;
  rig->bus = g_steal_pointer (&bus);
  rig->scaler = gst_bin_get_by_name (GST_BIN (bin), "scaler");
  rig->harness = gst_harness_new_with_element (bin, "sink", "src");
  watch_pad (rig, "sink", &rig->last_in);
  watch_pad (rig, "src", &rig->last_out);
  watch_caps (rig);
  return rig;
}

GstContext *
rig_get_shared_context (const Route *route)
{
  if (route == &route_cpu)
    return NULL;
  if (!shared_context) {
    g_autoptr (GstElement) scaler =
        gst_object_ref_sink (gst_element_factory_make ("cudatexscale", NULL));

    gst_element_set_state (scaler, GST_STATE_READY);
    shared_context = element_cuda_context (scaler);
    gst_element_set_state (scaler, GST_STATE_NULL);
  }
  return shared_context;
}

gboolean
scaler_is_registered (void)
{
  g_autoptr (GstElementFactory) factory =
      gst_element_factory_find ("cudatexscale");

  if (!factory)
    puts ("Bail out! No cudatexscale element; is GST_PLUGIN_PATH set?");
  return factory != NULL;
}

Rig *
rig_new_with (const Route *route, const char *before, const char *properties)
{
  g_autofree char *description =
      route_describe_with (route, before, properties);

  return rig_new_described (route, description, rig_get_shared_context (route));
}

Rig *
rig_new (const Route *route)
{
  return rig_new_with (route, "", "");
}

void
rig_free (Rig *rig)
{
  g_autofree char *error = NULL;

  if (!rig)
    return;
  gst_harness_teardown (rig->harness);
  error = bus_pop_error (rig->bus);
  if (error)
    fail_test ("%s: an error was posted: %s", rig->route->name, error);
  gst_object_unref (rig->scaler);
  gst_object_unref (rig->bus);
  g_free (rig->text);
  g_free (rig);
}

void
rig_release_shared_context (void)
{
  g_clear_pointer (&shared_context, gst_context_unref);
}

/* Jobs */

GstCaps *
cuda_caps (const GstVideoInfo *info)
{
  GstCaps *caps = gst_video_info_to_caps (info);

  gst_caps_set_features (caps, 0, gst_caps_features_from_string (CUDA_FEATURE));
  return caps;
}

GstCaps *
caps_with_peak (GstCaps *caps, double nits)
{
  g_autofree char *levels = g_strdup_printf ("%.0f:0", nits);

  if (nits > 0)
    gst_caps_set_simple (
        caps, "content-light-level", G_TYPE_STRING, levels, NULL);
  return caps;
}

const char *
caps_field (const GstCaps *caps, const char *field)
{
  const char *text = caps
      ? gst_structure_get_string (gst_caps_get_structure (caps, 0), field)
      : NULL;

  return text ? text : "none";
}

void
scaler_set_properties (GstElement *scaler, const char *text)
{
  g_auto (GStrv) words = g_strsplit (text, " ", -1);

  for (char **word = words; *word; word++) {
    char *equals = strchr (*word, '=');

    if (!equals)
      continue;
    *equals = '\0';
    if (g_str_equal (*word, "lut-file"))
      set_lut_file (scaler, equals + 1);
    else if (g_object_class_find_property (G_OBJECT_GET_CLASS (scaler), *word))
      gst_util_set_object_arg (G_OBJECT (scaler), *word, equals + 1);
    else
      fail_test ("there is no property '%s'", *word);
  }
}

static void
send_caps (Rig *rig, GstCaps *caps)
{
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_harness_push_event (rig->harness, gst_event_new_caps (caps));
  gst_harness_push_event (rig->harness, gst_event_new_segment (&segment));
  gst_caps_unref (caps);
}

void
rig_set_caps (Rig *rig, GstCaps *in, GstCaps *allowed_out)
{
  gst_harness_set_sink_caps (rig->harness, allowed_out);
  send_caps (rig, in);
}

void
rig_take_video_meta (Rig *rig)
{
  rig->takes_meta = TRUE;
  gst_harness_add_propose_allocation_meta (
      rig->harness, GST_VIDEO_META_API_TYPE, NULL);
}

/* Colorimetry and siting that do not change are left for the element to carry
 * over, but for those of RGB, which it may narrow. */
static GstCaps *
ask_for_output (const RefJob *job)
{
  const GstVideoInfo *in = &job->in, *out = &job->out;
  GstCaps *caps = caps_with_peak (gst_video_info_to_caps (out), job->out_peak);
  GstStructure *fields = gst_caps_get_structure (caps, 0);

  gst_structure_remove_fields (fields, "framerate", "interlace-mode", NULL);
  if (in->finfo == out->finfo && !GST_VIDEO_INFO_IS_RGB (in) &&
      in->chroma_site == out->chroma_site &&
      gst_video_colorimetry_is_equal (&in->colorimetry, &out->colorimetry))
    gst_structure_remove_fields (fields, "colorimetry", "chroma-site", NULL);
  return caps;
}

void
rig_set_job (Rig *rig, const char *text)
{
  RefJob job = job_parse (text);
  g_autoptr (GstCaps) asked = ask_for_output (&job);
  g_autoptr (GstCaps) before = rig->text ? ask_for_output (&rig->job) : NULL;

  scaler_set_properties (rig->scaler, text);
  if (!before || !gst_caps_is_equal (asked, before))
    gst_harness_set_sink_caps (rig->harness, g_steal_pointer (&asked));
  if (!rig->text || !gst_video_info_is_equal (&job.in, &rig->job.in) ||
      job.in_peak != rig->job.in_peak)
    send_caps (
        rig, caps_with_peak (gst_video_info_to_caps (&job.in), job.in_peak));
  rig_expect (rig, text);
}

void
rig_set_open_job (Rig *rig, const char *text)
{
  rig_expect (rig, text);
  rig_set_caps (rig, gst_video_info_to_caps (&rig->job.in),
      gst_caps_new_empty_simple ("video/x-raw"));
}

GstCaps *
rig_negotiate (Rig *rig, const char *in, const char *asked)
{
  g_autofree char *from =
      g_strconcat ("video/x-raw,framerate=30/1,format=", in, NULL);
  g_autofree char *to = g_strconcat ("video/x-raw", asked, NULL);
  g_autoptr (GstCaps) sent = gst_caps_from_string (from);

  g_free (rig->text);
  rig->text = g_strdup_printf ("%s [%s to '%s']", rig->route->name, in, asked);
  rig_set_caps (rig, gst_caps_ref (sent), gst_caps_from_string (to));

  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (rig->harness->sinkpad);
  if (caps && gst_video_info_from_caps (&rig->job.in, sent) &&
      gst_video_info_from_caps (&rig->job.out, caps))
    return g_steal_pointer (&caps);
  fail_test ("%s is not negotiated", rig->text);
  return NULL;
}

void
rig_expect (Rig *rig, const char *text)
{
  rig->job = job_parse (text);
  g_free (rig->text);
  rig->text = g_strdup_printf ("%s [%s]", rig->route->name, text);
}

/* Frames */

GstBuffer *
buffer_of_image (const RefImage *image)
{
  guint8 *data = g_malloc (image->info.size);

  memset (data, 0xa5, image->info.size);
  ref_image_pack (image, &image->info, data);
  return gst_buffer_new_wrapped (data, image->info.size);
}

guint8 *
read_buffer (GstBuffer *buffer, const GstVideoInfo *info)
{
  GstVideoFrame frame;
  guint8 *data;

  if (!gst_video_frame_map (&frame, info, buffer, GST_MAP_READ)) {
    fail_test ("a buffer cannot be mapped as %dx%d", info->width, info->height);
    return NULL;
  }
  data = g_malloc0 (info->size);
  for (int p = 0; p < (int) GST_VIDEO_INFO_N_PLANES (info); p++)
    for (gsize y = 0; y < (gsize) ref_plane_rows (info, p); y++)
      memcpy (data + info->offset[p] + y * info->stride[p],
          (guint8 *) frame.data[p] + y * frame.info.stride[p],
          ref_plane_row_bytes (info, p));
  gst_video_frame_unmap (&frame);
  return data;
}

RefImage *
image_of_buffer (GstBuffer *buffer, const GstVideoInfo *info)
{
  g_autofree guint8 *data = read_buffer (buffer, info);

  return data ? ref_image_unpack (info, data) : NULL;
}

GstBuffer *
rig_push (Rig *rig, GstBuffer *buffer)
{
  GstFlowReturn flow = gst_harness_push (rig->harness, buffer);
  GstBuffer *output = gst_harness_try_pull (rig->harness);

  if (flow != GST_FLOW_OK || !output) {
    g_autofree char *why = bus_pop_error (rig->bus);

    fail_test ("%s: the flow is %s, with %s buffer: %s", rig->text,
        gst_flow_get_name (flow), output ? "a" : "no", why ? why : "no error");
    gst_clear_buffer (&output);
  }
  return output;
}

gboolean
check_result (GstElement *scaler, const char *text, const RefJob *job,
    const RefImage *want, GstBuffer *output)
{
  const char *kernel = stats_string (scaler, "kernel");
  g_autofree guint8 *data = read_buffer (output, &job->out);
  g_autofree char *fault = data ? compare_with_reference (want, &job->out, data,
                                      tolerance_of_kernel (job, kernel))
                                : NULL;

  if (fault)
    fail_test ("%s %s frame %" G_GUINT64_FORMAT ": %s", text, kernel,
        stats_number (scaler, "frames"), fault);
  return data && !fault;
}

gboolean
check_output (GstElement *scaler, const char *text, const RefJob *job,
    const RefImage *input, GstBuffer *output)
{
  g_autoptr (RefImage) want = ref_resample (job, input);
  return check_result (scaler, text, job, want, output);
}

static gboolean
has_default_layout (GstBuffer *buffer, const GstVideoInfo *info)
{
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);

  for (guint p = 0; meta && p < meta->n_planes; p++)
    if (meta->offset[p] != info->offset[p] ||
        meta->stride[p] != info->stride[p])
      return FALSE;
  return gst_buffer_get_size (buffer) == info->size;
}

static gboolean
pad_is_as_asked (
    Rig *rig, const char *name, const GstVideoInfo *want, gboolean cuda)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (rig->scaler, name);
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  g_autofree char *text = gst_caps_to_string (caps);
  GstVideoInfo got;

  if (caps && gst_video_info_from_caps (&got, caps) &&
      got.finfo == want->finfo && got.width == want->width &&
      got.height == want->height && got.par_n == want->par_n &&
      got.par_d == want->par_d &&
      gst_caps_features_contains (
          gst_caps_get_features (caps, 0), CUDA_FEATURE) == cuda)
    return TRUE;
  fail_test ("%s: the %s pad has %s", rig->text, name, text);
  return FALSE;
}

gboolean
rig_check (Rig *rig, const RefImage *input, GstBuffer *output)
{
  const Route *route = rig->route;

  if (!output || !pad_is_as_asked (rig, "sink", &rig->job.in, route->cuda_in) ||
      !pad_is_as_asked (rig, "src", &rig->job.out, route->cuda_out))
    return FALSE;
  if (!rig->takes_meta && !route->cuda_out &&
      !has_default_layout (output, &rig->job.out)) {
    fail_test ("%s: %zu bytes in a layout that downstream cannot know",
        rig->text, gst_buffer_get_size (output));
    return FALSE;
  }
  return check_output (rig->scaler, rig->text, &rig->job, input, output);
}

gboolean
rig_check_frame (Rig *rig, guint32 seed)
{
  g_autoptr (RefImage) input = pattern_new (PATTERN_NOISE, &rig->job.in, seed);
  g_autoptr (GstBuffer) output = rig_push (rig, buffer_of_image (input));

  return rig_check (rig, input, output);
}

gboolean
rig_check_row (const Route *route, const char *row, guint32 seed)
{
  g_autoptr (GPtrArray) jobs = job_expand (row);

  for (guint j = 0; j < (program_is_quick () ? 1 : jobs->len); j++) {
    g_autoptr (Rig) rig = rig_new (route);

    if (!rig)
      return FALSE;
    rig_set_job (rig, jobs->pdata[j]);
    rig_check_frame (rig, seed);
  }
  return TRUE;
}

char *
rig_expect_refusal (Rig *rig, const char *text)
{
  char *error;

  rig_set_job (rig, text);
  g_assert_cmpint (gst_harness_push (rig->harness,
                       gst_buffer_new_allocate (NULL, rig->job.in.size, NULL)),
      <, GST_FLOW_EOS);
  error = bus_pop_error (rig->bus);
  return error ? error : g_strdup ("no error");
}
