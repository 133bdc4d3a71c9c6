/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudatexscale, as the application sees it: properties, signals and states.
 * transform.c has the streaming thread's side.
 *
 *   gst-launch-1.0 videotestsrc ! cudatexscale ! fakesink
 */
#include "element.h"

#include "caps/transform.h"
#include "input.h"
#include "negotiation.h"
#include "transform.h"
#include "messages.h"
#include "metadata/item-meta.h"
#include "output.h"

enum {
  PROP_STATS = 1,
  PROP_FIRST_IN_TABLE,
};

G_DEFINE_TYPE_WITH_CODE (GstCudaTexScale, gst_cuda_tex_scale,
    GST_TYPE_BASE_TRANSFORM,
    G_IMPLEMENT_INTERFACE (GST_TYPE_VIDEO_DIRECTION, NULL))
#define parent_class gst_cuda_tex_scale_parent_class

/* Properties */

static void
log_calibration (GstCudaTexScale *self, const CtsUserFile *file)
{
  char *text;

  for (guint i = 0; (text = cts_calibration_describe (file->calibration, i));
       i++) {
    GST_INFO_OBJECT (self, "lens-camera=%u: %s", i, text);
    g_free (text);
  }
}

static void
gst_cuda_tex_scale_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  GstCudaTexScale *self = SELF (object);
  const guint index = id - PROP_FIRST_IN_TABLE;
  g_autoptr (CtsUserFile) file = cts_properties_read_file (index, value);
  g_autoptr (GError) error = NULL;

  if (file && file->calibration)
    log_calibration (self, file);
  GST_OBJECT_LOCK (self);
  gboolean changed = cts_properties_set (
      &self->properties, index, value, file, self->phase, &error);
  self->changed |= changed;
  GST_OBJECT_UNLOCK (self);

  if (error)
    cts_post_warning (self, error);
  if (changed && cts_properties_get_twin (index))
    g_object_notify (object, cts_properties_get_twin (index));
}

static void
gst_cuda_tex_scale_get_property (
    GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  GstCudaTexScale *self = SELF (object);
  if (id == PROP_STATS) {
    g_value_take_boxed (value, cts_runner_get_stats (self->runner));
    return;
  }
  GST_OBJECT_LOCK (self);
  cts_properties_get (&self->properties, id - PROP_FIRST_IN_TABLE, value);
  GST_OBJECT_UNLOCK (self);
}

/* Signals */

static GstStructure *
gst_cuda_tex_scale_map_point (GstCudaTexScale *self, double x, double y)
{
  return cts_points_map (&self->points, x, y, FALSE);
}

static GstStructure *
gst_cuda_tex_scale_unmap_point (GstCudaTexScale *self, double x, double y)
{
  return cts_points_map (&self->points, x, y, TRUE);
}

static GstStructure *
gst_cuda_tex_scale_unmap_buffer_point (
    GstCudaTexScale *self, GstBuffer *buffer, guint item, double x, double y)
{
  return buffer ? cts_points_unmap_buffer (buffer, self->serial, item, x, y)
                : NULL;
}

static void
add_point_signal (GObjectClass *klass, const char *name, GCallback handler)
{
  g_signal_new_class_handler (name, G_TYPE_FROM_CLASS (klass),
      G_SIGNAL_RUN_LAST | G_SIGNAL_ACTION, handler, NULL, NULL, NULL,
      GST_TYPE_STRUCTURE, 2, G_TYPE_DOUBLE, G_TYPE_DOUBLE);
}

/* States */

static void
set_on_cpu (GstCudaTexScale *self, gboolean on_cpu)
{
  GST_OBJECT_LOCK (self);
  self->on_cpu = on_cpu;
  GST_OBJECT_UNLOCK (self);
}

static gboolean
open_backend (GstCudaTexScale *self)
{
  g_autoptr (GError) error = NULL;

  cts_set_phase (self, CTS_PHASE_OPEN);
  GST_OBJECT_LOCK (self);
  const CtsProperties properties = self->properties;
  GST_OBJECT_UNLOCK (self);

  if (properties.backend != CTS_BACKEND_CPU) {
    if (cts_runner_open_cuda (self->runner, properties.device_id, &error)) {
      GST_INFO_OBJECT (self, "Running on the GPU");
      return TRUE;
    }
    if (properties.device_id >= 0)
      g_prefix_error (&error, "cuda-device-id=%d: ", properties.device_id);
    if (properties.backend == CTS_BACKEND_CUDA) {
      g_prefix_error (&error, "backend=cuda needs a usable GPU: ");
      cts_post_error (self, error);
      return FALSE;
    }
    g_prefix_error (&error, "Running on the CPU, not the GPU: ");
    /* Whoever names a device expects it to be used. */
    if (properties.device_id >= 0)
      cts_post_warning (self, error);
    else
      GST_WARNING_OBJECT (self, "%s", error->message);
  }
  cts_runner_open_cpu (self->runner);
  set_on_cpu (self, TRUE);
  return TRUE;
}

static GstStateChangeReturn
gst_cuda_tex_scale_change_state (GstElement *element, GstStateChange transition)
{
  GstCudaTexScale *self = SELF (element);
  const gboolean opening = transition == GST_STATE_CHANGE_NULL_TO_READY;
  GstStateChangeReturn result = GST_STATE_CHANGE_FAILURE;

  if (!opening || open_backend (self))
    result =
        GST_ELEMENT_CLASS (parent_class)->change_state (element, transition);
  if (transition == GST_STATE_CHANGE_READY_TO_NULL ||
      (opening && result == GST_STATE_CHANGE_FAILURE)) {
    cts_runner_close (self->runner);
    set_on_cpu (self, FALSE);
    cts_set_phase (self, CTS_PHASE_CLOSED);
  }
  return result;
}

static void
gst_cuda_tex_scale_set_context (GstElement *element, GstContext *context)
{
  cts_gpu_offer_context (SELF (element)->gpu, context);
  GST_ELEMENT_CLASS (parent_class)->set_context (element, context);
}

/* Queries and events, from any thread */

static void
add_latency (GstCudaTexScale *self, GstQuery *query)
{
  GstClockTime least, most;
  gboolean live;

  GST_OBJECT_LOCK (self);
  const GstClockTime own = self->latency;
  GST_OBJECT_UNLOCK (self);
  gst_query_parse_latency (query, &live, &least, &most);
  gst_query_set_latency (query, live, least + own,
      GST_CLOCK_TIME_IS_VALID (most) ? most + own : most);
}

static gboolean
gst_cuda_tex_scale_query (
    GstBaseTransform *base, GstPadDirection direction, GstQuery *query)
{
  /* With either query, upstream asks for its buffers back. */
  if (GST_QUERY_TYPE (query) == GST_QUERY_DRAIN ||
      GST_QUERY_TYPE (query) == GST_QUERY_ALLOCATION)
    cts_gpu_release_inputs (SELF (base)->gpu);
  if (GST_QUERY_TYPE (query) == GST_QUERY_CONTEXT &&
      cts_gpu_answer_query (SELF (base)->gpu, query))
    return TRUE;
  if (!GST_BASE_TRANSFORM_CLASS (parent_class)->query (base, direction, query))
    return FALSE;
  if (GST_QUERY_TYPE (query) == GST_QUERY_LATENCY && direction == GST_PAD_SRC)
    add_latency (SELF (base), query);
  return TRUE;
}

static GstCaps *
gst_cuda_tex_scale_transform_caps (GstBaseTransform *base,
    GstPadDirection direction, GstCaps *caps, GstCaps *filter)
{
  GstCudaTexScale *self = SELF (base);
  GST_OBJECT_LOCK (self);
  gboolean cpu = self->on_cpu || self->properties.backend == CTS_BACKEND_CPU;
  GST_OBJECT_UNLOCK (self);
  return cts_caps_transform (direction, caps, filter, !cpu);
}

static gboolean
gst_cuda_tex_scale_src_event (GstBaseTransform *base, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_NAVIGATION)
    event = cts_points_unmap_event (&SELF (base)->points, event);
  return !event ||
      GST_BASE_TRANSFORM_CLASS (parent_class)->src_event (base, event);
}

/* The type */

static void
gst_cuda_tex_scale_init (GstCudaTexScale *self)
{
  static gsize instances;

  self->serial = g_atomic_pointer_add (&instances, 1);
  cts_properties_init (&self->properties);
  cts_points_init (&self->points);
  self->gpu = cts_gpu_new (GST_ELEMENT_CAST (self));
  self->runner = cts_runner_new (self->gpu);
}

static void
gst_cuda_tex_scale_finalize (GObject *object)
{
  cts_properties_clear (&SELF (object)->properties);
  cts_points_clear (&SELF (object)->points);
  cts_runner_free (SELF (object)->runner);
  cts_gpu_free (SELF (object)->gpu);
  G_OBJECT_CLASS (parent_class)->finalize (object);
}

static void
add_template (
    GstElementClass *klass, const char *name, GstPadDirection direction)
{
  g_autoptr (GstCaps) caps = cts_caps_new_supported (direction, TRUE);
  GST_MINI_OBJECT_FLAG_SET (caps, GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
  gst_element_class_add_pad_template (
      klass, gst_pad_template_new (name, direction, GST_PAD_ALWAYS, caps));
}

static void
describe_element (GstElementClass *klass)
{
  add_template (klass, "sink", GST_PAD_SINK);
  add_template (klass, "src", GST_PAD_SRC);
  gst_element_class_set_static_metadata (klass, "CUDA texture scaler",
      "Filter/Converter/Video/Scaler/Colorspace",
      "Crops, scales, turns, warps and converts video with anti-aliasing, "
      "through CUDA texture objects or on the CPU",
      "The cudatexscale project");
}

static void
gst_cuda_tex_scale_class_init (GstCudaTexScaleClass *klass)
{
  GObjectClass *object = G_OBJECT_CLASS (klass);
  GstElementClass *element = GST_ELEMENT_CLASS (klass);
  GstBaseTransformClass *base = GST_BASE_TRANSFORM_CLASS (klass);

  object->set_property = gst_cuda_tex_scale_set_property;
  object->get_property = gst_cuda_tex_scale_get_property;
  object->finalize = gst_cuda_tex_scale_finalize;
  cts_properties_install (object, PROP_FIRST_IN_TABLE);
  g_object_class_install_property (object, PROP_STATS,
      g_param_spec_boxed ("stats", "Statistics",
          "What was chosen, and the work done since entering READY",
          GST_TYPE_STRUCTURE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
  add_point_signal (
      object, "map-point", G_CALLBACK (gst_cuda_tex_scale_map_point));
  add_point_signal (
      object, "unmap-point", G_CALLBACK (gst_cuda_tex_scale_unmap_point));
  g_signal_new_class_handler ("unmap-buffer-point", G_TYPE_FROM_CLASS (klass),
      G_SIGNAL_RUN_LAST | G_SIGNAL_ACTION,
      G_CALLBACK (gst_cuda_tex_scale_unmap_buffer_point), NULL, NULL, NULL,
      GST_TYPE_STRUCTURE, 4, GST_TYPE_BUFFER, G_TYPE_UINT, G_TYPE_DOUBLE,
      G_TYPE_DOUBLE);
  cts_item_meta_register ();

  describe_element (element);
  element->change_state = gst_cuda_tex_scale_change_state;
  element->set_context = gst_cuda_tex_scale_set_context;

  base->query = gst_cuda_tex_scale_query;
  base->transform_caps = gst_cuda_tex_scale_transform_caps;
  base->src_event = gst_cuda_tex_scale_src_event;
  base->fixate_caps = cts_element_fixate_caps;
  base->set_caps = cts_element_set_caps;
  base->propose_allocation = cts_element_propose_allocation;
  base->decide_allocation = cts_element_decide_allocation;
  base->start = cts_element_start;
  base->stop = cts_element_stop;
  base->sink_event = cts_element_sink_event;
  base->before_transform = cts_sync_properties;
  base->submit_input_buffer = cts_element_submit_input_buffer;
  base->generate_output = cts_element_generate_output;
  base->prepare_output_buffer = cts_element_prepare_output_buffer;
  base->transform = cts_element_transform;
  base->transform_meta = cts_element_transform_meta;
}
