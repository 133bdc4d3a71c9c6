/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "planning.h"

#include "properties/enums.h"
#include "messages.h"
#include "caps/multiview.h"
#include "caps/scan.h"

void
cts_read_properties (GstCudaTexScale *self)
{
  GST_OBJECT_LOCK (self);
  if (self->changed || !cts_is_flowing (self)) {
    cts_properties_copy (&self->state.properties, &self->properties);
    self->state.stale = TRUE;
  }
  self->changed = FALSE;
  GST_OBJECT_UNLOCK (self);
}

void
cts_set_passthrough (GstCudaTexScale *self, gboolean passthrough)
{
  GstBaseTransform *base = GST_BASE_TRANSFORM_CAST (self);
  if (passthrough == self->state.passthrough)
    return;
  self->state.passthrough = passthrough;
  gst_base_transform_set_passthrough (base, passthrough);
  /* Upstream's buffers now have another reader, with other needs. */
  if (cts_is_flowing (self))
    gst_base_transform_reconfigure_sink (base);
}

/* Going in or out of passthrough replaces the pools, which a controlled
 * animation should not pay for whenever it crosses the identity. */
static gboolean
can_pass_through (GstCudaTexScale *self)
{
  const CtsState *state = &self->state;
  return cts_plan_get_choices (state->plan)->identity && !state->must_copy &&
      !cts_properties_have_regions (&state->properties) &&
      !state->deinterlaces && state->fields.n_buffers == 0 &&
      state->in.cuda_caps == state->out.cuda_caps &&
      !gst_object_has_active_control_bindings (GST_OBJECT_CAST (self));
}

static void
report_choices (GstCudaTexScale *self)
{
  CtsState *state = &self->state;
  const CtsChoices *choices = cts_plan_get_choices (state->plan);

  /* An animation plans at every frame. */
  GST_CAT_LEVEL_LOG (GST_CAT_DEFAULT,
      state->fresh ? GST_LEVEL_INFO : GST_LEVEL_DEBUG, self,
      "%dx%d to %dx%d: %s, filter %s, read mode %s, texture memory %s%s",
      state->frame.info.width, state->frame.info.height, state->out.info.width,
      state->out.info.height, choices->separable ? "separable" : "warp",
      cts_enum_nick (&cts_filters, choices->filter),
      cts_enum_nick (&cts_read_modes, choices->read_mode),
      cts_enum_nick (&cts_texture_memories, choices->texture_memory),
      state->passthrough ? ", passthrough" : "");

  if (self->on_cpu && choices->texture_memory == CTS_TEXTURE_MIPMAP &&
      !state->warned_of_mipmap) {
    state->warned_of_mipmap = TRUE;
    GST_ELEMENT_WARNING (self, LIBRARY, SETTINGS,
        ("texture-memory=mipmap needs the GPU; the CPU uses anti-aliased "
         "linear instead"),
        (NULL));
  }
}

/* Caps come before any field is shown. */
static CtsLayout
describe_input (const CtsState *state)
{
  CtsLayout layout = state->frame.layout;
  layout.scan = state->deinterlaces && state->scan == CTS_SCAN_INTERLEAVED
      ? CTS_SCAN_TOP_FIELD
      : state->scan;
  return layout;
}

/* After a failure the last plan stays. */
static gboolean
try_settings (GstCudaTexScale *self, CtsSettings settings, GError **error)
{
  CtsState *state = &self->state;
  settings.crop_meta = state->crop_meta;
  settings.deinterlace = state->deinterlaces;
  settings.deinterlace_method = state->fields.method;
  const CtsLayout layout = describe_input (state), *in = &layout;
  CtsPlan *plan = state->out.is_tensor
      ? cts_plan_new_for_tensor (&settings, in, &state->out.tensor, error)
      : cts_plan_new (&settings, in, &state->out.layout, error);
  if (!plan)
    return FALSE;

  g_clear_pointer (&state->plan, cts_plan_unref);
  g_clear_pointer (&state->whole, cts_batch_unref);
  state->plan = plan;
  state->whole = cts_batch_new (plan, NULL, 0, NULL);
  cts_settings_keep (&state->settings, &settings);
  state->stale = FALSE;
  state->keeps_views = cts_multiview_is_kept (plan, &state->frame, &state->out);
  cts_runner_configure (self->runner, plan, state->properties.n_threads);
  cts_set_passthrough (self, can_pass_through (self));
  report_choices (self);
  return TRUE;
}

/* Settings that cannot work are an error before the first frame. Later they may
 * be one step in a change of several properties, so the last good ones carry on
 * for as long as they suit the input. */
gboolean
cts_update_plan (GstCudaTexScale *self, GError **error)
{
  CtsState *state = &self->state;
  g_autoptr (GError) fault = NULL;
  CtsSettings wanted;

  if (cts_properties_resolve (
          &state->properties, state->orientation.direction, &wanted, &fault) &&
      try_settings (self, wanted, &fault)) {
    state->warned = FALSE;
    return TRUE;
  }
  if (!cts_is_flowing (self) || !try_settings (self, state->settings, NULL)) {
    g_propagate_error (error, g_steal_pointer (&fault));
    return FALSE;
  }
  if (!state->warned) {
    g_prefix_error (&fault, "Keeping the last settings that worked: ");
    cts_post_warning (self, fault);
    state->warned = TRUE;
  }
  return TRUE;
}

void
cts_publish_map (GstCudaTexScale *self, CtsBatch *batch, gboolean shown)
{
  const CtsState *state = &self->state;
  CtsPointMap map = { .batch = batch, .shown = shown };
  if (state->frame.info.width != state->in.info.width ||
      state->frame.info.height != state->in.info.height) {
    map.origin[0] = state->crop_meta.x;
    map.origin[1] = state->crop_meta.y;
  }
  cts_points_set (&self->points, map);
}

void
cts_update_latency (GstCudaTexScale *self, GstClockTime buffer_time)
{
  const CtsState *state = &self->state;
  const GstVideoInfo *in = &state->in.info;
  const gboolean alternate =
      in->interlace_mode == GST_VIDEO_INTERLACE_MODE_ALTERNATE;
  GstClockTime latency = 0;

  if (state->deinterlaces && in->fps_n > 0)
    latency = gst_util_uint64_scale_int_ceil (GST_SECOND, in->fps_d, in->fps_n);
  else if (state->deinterlaces && GST_CLOCK_TIME_IS_VALID (buffer_time))
    latency = buffer_time << alternate;
  if (state->properties.settings.deinterlace_method == CTS_DEINTERLACE_BOB)
    latency = alternate && !cts_scan_doubles_rate (&state->in, &state->out)
        ? latency / 2
        : 0;

  GST_OBJECT_LOCK (self);
  const gboolean changed = latency != self->latency;
  self->latency = latency;
  GST_OBJECT_UNLOCK (self);
  if (changed && state->plan)
    gst_element_post_message (GST_ELEMENT_CAST (self),
        gst_message_new_latency (GST_OBJECT_CAST (self)));
}
