/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns the properties and the input into a plan, and decides on passthrough.
 */
#include "element-private.h"
#include "enums.h"
#include "log.h"
#include "multiview.h"

gboolean
cts_stream_is_flowing (const GstCudaTexScale *self)
{
  return self->phase == CTS_PHASE_FLOWING;
}

void
cts_stream_read_properties (GstCudaTexScale *self)
{
  GST_OBJECT_LOCK (self);
  if (self->changed || !cts_stream_is_flowing (self)) {
    cts_properties_copy (&self->stream.properties, &self->properties);
    self->stream.stale = TRUE;
  }
  self->changed = FALSE;
  GST_OBJECT_UNLOCK (self);
}

void
cts_stream_set_passthrough (GstCudaTexScale *self, gboolean passthrough)
{
  GstBaseTransform *base = GST_BASE_TRANSFORM_CAST (self);
  if (passthrough == self->stream.passthrough)
    return;
  self->stream.passthrough = passthrough;
  gst_base_transform_set_passthrough (base, passthrough);
  /* Upstream's buffers now have another reader, with other needs. */
  if (cts_stream_is_flowing (self))
    gst_base_transform_reconfigure_sink (base);
}

/* Going in or out of passthrough replaces the pools, which a controlled
 * animation should not pay for whenever it crosses the identity. */
static gboolean
can_pass_through (GstCudaTexScale *self)
{
  const CtsStream *stream = &self->stream;
  return cts_plan_get_choices (stream->plan)->identity && !stream->must_copy &&
      stream->in.cuda_caps == stream->out.cuda_caps &&
      !gst_object_has_active_control_bindings (GST_OBJECT_CAST (self));
}

static void
report_choices (GstCudaTexScale *self)
{
  CtsStream *stream = &self->stream;
  const CtsChoices *choices = cts_plan_get_choices (stream->plan);

  /* An animation plans at every frame. */
  GST_CAT_LEVEL_LOG (GST_CAT_DEFAULT,
      stream->fresh ? GST_LEVEL_INFO : GST_LEVEL_DEBUG, self,
      "%dx%d to %dx%d: %s, filter %s, read mode %s, texture memory %s%s",
      stream->frame.info.width, stream->frame.info.height,
      stream->out.info.width, stream->out.info.height,
      choices->separable ? "separable" : "warp",
      cts_enum_nick (&cts_filters, choices->filter),
      cts_enum_nick (&cts_read_modes, choices->read_mode),
      cts_enum_nick (&cts_texture_memories, choices->texture_memory),
      stream->passthrough ? ", passthrough" : "");

  if (self->on_cpu && choices->texture_memory == CTS_TEXTURE_MIPMAP &&
      !stream->warned_of_mipmap) {
    stream->warned_of_mipmap = TRUE;
    GST_ELEMENT_WARNING (self, LIBRARY, SETTINGS,
        ("texture-memory=mipmap needs the GPU; the CPU uses anti-aliased "
         "linear instead"),
        (NULL));
  }
  if (!stream->warned_of_hdr && !stream->settings.lut &&
      cts_look_needs_tone_mapping (&stream->in, &stream->out)) {
    stream->warned_of_hdr = TRUE;
    GST_ELEMENT_WARNING (self, STREAM, FORMAT,
        ("The caps ask for HDR to become SDR, but no tone mapping is done: "
         "the picture will look wrong unless lut-file converts it"),
        (NULL));
  }
}

/* After a failure the last plan stays. */
static gboolean
try_settings (GstCudaTexScale *self, CtsSettings settings,
    gboolean linear_light, GError **error)
{
  CtsStream *stream = &self->stream;
  settings.window = stream->window;
  settings.linear_light =
      linear_light ? cts_curve_cache_get (&stream->curves, &stream->in) : NULL;
  CtsPlan *plan = cts_plan_new (
      &settings, &stream->frame.layout, &stream->out.layout, error);
  if (!plan)
    return FALSE;

  g_clear_pointer (&stream->plan, cts_plan_unref);
  stream->plan = plan;
  cts_settings_keep (&stream->settings, &settings);
  stream->stale = FALSE;
  stream->keeps_views =
      cts_multiview_is_kept (plan, &stream->frame, &stream->out);
  cts_engine_configure (self->engine, plan, stream->properties.n_threads);
  cts_stream_set_passthrough (self, can_pass_through (self));
  report_choices (self);
  return TRUE;
}

/* Settings that cannot work are an error before the first frame. Later they may
 * be one step in a change of several properties, so the last good ones carry on
 * for as long as they suit the input. */
gboolean
cts_stream_plan (GstCudaTexScale *self, GError **error)
{
  CtsStream *stream = &self->stream;
  g_autoptr (GError) fault = NULL;
  CtsSettings wanted;

  if (cts_properties_resolve (&stream->properties,
          stream->orientation.direction, &wanted, &fault) &&
      try_settings (self, wanted, stream->properties.linear_light, &fault)) {
    stream->warned = FALSE;
    return TRUE;
  }
  if (!cts_stream_is_flowing (self) ||
      !try_settings (self, stream->settings,
          stream->settings.linear_light != NULL, NULL)) {
    g_propagate_error (error, g_steal_pointer (&fault));
    return FALSE;
  }
  if (!stream->warned) {
    g_prefix_error (&fault, "Keeping the last settings that worked: ");
    gst_cuda_tex_scale_post_warning (self, fault);
    stream->warned = TRUE;
  }
  return TRUE;
}

void
cts_stream_publish_map (GstCudaTexScale *self, gboolean shown)
{
  const CtsStream *stream = &self->stream;
  CtsPointMap map = { .plan = stream->plan, .shown = shown };
  if (stream->frame.info.width != stream->in.info.width ||
      stream->frame.info.height != stream->in.info.height) {
    map.origin[0] = stream->window.x;
    map.origin[1] = stream->window.y;
  }
  cts_points_set (&self->points, map);
}
