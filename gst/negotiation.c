/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "negotiation.h"

#include "memory/allocation.h"
#include "caps/hdr.h"
#include "caps/scan.h"
#include "caps/transform.h"
#include "planning.h"
#include "messages.h"
#include "caps/multiview.h"

/* The base class tries a failed negotiation again, with the same result. */
static void
post_refusal (GstCudaTexScale *self, const GError *error)
{
  CtsState *state = &self->state;
  if (g_strcmp0 (state->refusal, error->message) == 0)
    return;
  g_free (state->refusal);
  state->refusal = g_strdup (error->message);
  cts_post_error (self, error);
}

static void
keep_sizing (CtsSizing *sizing, const CtsSettings *settings)
{
  CtsRemapTable *map =
      settings->map ? cts_remap_table_ref (settings->map) : NULL;
  g_clear_pointer (&sizing->map, cts_remap_table_unref);
  *sizing = (CtsSizing){ cts_direction_swaps_axes (settings->direction),
    settings->input_projection, settings->output_projection, map };
}

static gboolean
sizing_differs (const CtsSizing *sizing, const CtsSettings *settings)
{
  return sizing->sideways != cts_direction_swaps_axes (settings->direction) ||
      sizing->input_projection != settings->input_projection ||
      sizing->output_projection != settings->output_projection ||
      sizing->map != settings->map;
}

/* The caps come before the crop meta, the orientation tag and a controller's
 * values, so the first frame may still correct the size. */
gboolean
cts_needs_new_size (const CtsState *state)
{
  const CtsShape *sized_for = &state->sized_for;
  CtsShape shape;

  if (sizing_differs (&state->sized_with, &state->settings))
    return TRUE;
  return state->fresh &&
      cts_settings_get_shape (
          &state->settings, &state->frame.layout, &shape, NULL) &&
      (shape.width != sized_for->width || shape.height != sized_for->height);
}

/* HDR metadata aside, since that has no bearing on the size or the memory. */
static gboolean
is_present_input (const CtsState *state, const GstCaps *caps)
{
  if (!state->plan)
    return FALSE;
  g_autoptr (GstCaps) present = cts_hdr_strip_caps (state->in_caps);
  g_autoptr (GstCaps) offered = cts_hdr_strip_caps (caps);
  return gst_caps_is_equal (offered, present);
}

/* The settings that the next plan will have. Those that cannot work are
 * reported when the caps are set. */
static CtsSettings
foresee_settings (const CtsState *state, CtsRect crop_meta)
{
  CtsSettings settings;
  if (state->warned ||
      !cts_properties_resolve (
          &state->properties, state->orientation.direction, &settings, NULL))
    settings = state->settings;
  settings.crop_meta = crop_meta;
  return settings;
}

/* Settles which picture the output is sized for. */
static void
choose_picture (
    CtsState *state, const CtsVideo *frame, const CtsSettings *settings)
{
  keep_sizing (&state->sized_with, settings);
  if (!cts_settings_get_shape (
          settings, &frame->layout, &state->sized_for, NULL))
    state->sized_for = (CtsShape){ frame->info.width, frame->info.height,
      frame->info.par_n, frame->info.par_d, FALSE };
}

/* Consumes the output's @caps, and returns them with a true multiview-mode. */
static GstCaps *
fixate_views (GstCaps *caps, const GstCaps *allowed, const CtsVideo *frame,
    const CtsSettings *settings)
{
  CtsVideo out;
  if (!cts_multiview_is_packed (frame) ||
      !cts_video_from_caps (&out, caps, NULL) || out.is_tensor)
    return caps;
  g_autoptr (CtsPlan) plan =
      cts_plan_new (settings, &frame->layout, &out.layout, NULL);
  return cts_multiview_fixate (
      caps, allowed, frame, !plan || cts_multiview_is_kept (plan, frame, &out));
}

/* The part of @allowed that differs from the present output in HDR metadata at
 * most; NULL if there is none. */
static GstCaps *
find_present_output (GstBaseTransform *base, GstCaps *allowed)
{
  g_autoptr (GstCaps) out = gst_pad_get_current_caps (base->srcpad);
  if (!out)
    return NULL;
  g_autoptr (GstCaps) present = cts_hdr_strip_caps (out);
  return gst_caps_can_intersect (present, allowed)
      ? gst_caps_intersect_full (present, allowed, GST_CAPS_INTERSECT_FIRST)
      : NULL;
}

/* Any buffer of mixed video may be interlaced. */
gboolean
cts_would_mix_fields (
    const CtsState *state, const CtsVideo *frame, const CtsVideo *out)
{
  CtsLayout in = frame->layout;
  g_autoptr (GError) error = NULL;
  CtsSettings settings;

  if (!GST_VIDEO_INFO_IS_INTERLACED (&out->info) ||
      !cts_properties_resolve (
          &state->properties, state->orientation.direction, &settings, NULL))
    return FALSE;
  in.scan = CTS_SCAN_INTERLEAVED;
  g_autoptr (CtsPlan) plan =
      cts_plan_new (&settings, &in, &out->layout, &error);
  return g_error_matches (error, CTS_ERROR, CTS_ERROR_INTERLACED);
}

/* Sizes the output for the picture that has been chosen. */
static GstCaps *
fixate_scan (CtsState *state, const GstCaps *in_caps, const CtsVideo *in,
    GstCaps *allowed, gboolean progressive)
{
  g_autoptr (GstCaps) best =
      cts_scan_caps_narrow (allowed, in_caps, in, progressive);
  return cts_caps_fixate (
      in_caps, in, best, &state->sized_for, state->properties.settings.fit);
}

static gboolean
mixes_fields (const CtsState *state, const CtsVideo *frame, const GstCaps *caps)
{
  CtsVideo out;
  return cts_video_from_caps (&out, caps, NULL) &&
      cts_would_mix_fields (state, frame, &out);
}

GstCaps *
cts_element_fixate_caps (GstBaseTransform *base, GstPadDirection direction,
    GstCaps *caps, GstCaps *other_caps)
{
  CtsState *state = &SELF (base)->state;
  g_autoptr (GstCaps) allowed = other_caps;
  const gboolean same_input = is_present_input (state, caps);
  const CtsSettings settings =
      foresee_settings (state, same_input ? state->crop_meta : (CtsRect){ 0 });
  CtsVideo in;

  /* Bad input caps are reported when the pair is set. */
  if (!cts_video_from_caps (&in, caps, NULL))
    return gst_caps_fixate (g_steal_pointer (&allowed));
  const CtsVideo *frame = same_input ? &state->frame : &in;

  /* A negotiation that only replaces the pools must not follow the crop. */
  g_autoptr (GstCaps) kept =
      same_input && !state->resize ? find_present_output (base, allowed) : NULL;
  if (!kept) {
    state->resize = FALSE;
    choose_picture (state, frame, &settings);
  }
  /* Deinterlacing goes on once begun, or an animation could toggle it. */
  GstCaps *out = fixate_scan (state, caps, &in, kept ? kept : allowed,
      same_input && state->deinterlaces);
  if (mixes_fields (state, frame, out)) {
    gst_caps_unref (out);
    out = fixate_scan (state, caps, &in, allowed, TRUE);
  }
  state->stays_interlaced = mixes_fields (state, frame, out);
  state->size_is_fixed =
      !gst_caps_is_empty (out) && cts_caps_fix_size (allowed, out);
  return fixate_views (out, allowed, frame, &settings);
}

static void
set_input_metadata (GstCudaTexScale *self, GstCaps *caps)
{
  CtsState *state = &self->state;
  CtsColorSpace *space = &state->in.layout.space;

  gst_caps_replace (&state->in_caps, caps);
  space->peak = cts_hdr_get_input_peak (
      gst_caps_get_structure (caps, 0), space->transfer, self);
  state->frame.layout.space = *space;
  state->stale = TRUE;
}

static gboolean
set_input (GstCudaTexScale *self, GstCaps *caps, GError **error)
{
  CtsState *state = &self->state;
  if (!is_present_input (state, caps)) {
    if (!cts_video_from_caps (&state->in, caps, error))
      return FALSE;
    state->frame = state->in;
    state->scan = state->in.layout.scan;
    state->crop_meta = (CtsRect){ 0 };
    state->must_copy = FALSE;
    state->fresh = TRUE;
  }
  set_input_metadata (self, caps);
  return TRUE;
}

static gboolean
set_output (CtsState *state, GstCaps *caps, GError **error)
{
  CtsColorSpace *space = &state->out.layout.space;
  if (!cts_video_from_caps (&state->out, caps, error))
    return FALSE;
  state->deinterlaces =
      state->in.info.interlace_mode != state->out.info.interlace_mode;
  /* A field that was shown by itself is no longer. */
  if (!state->deinterlaces && state->fields.n_buffers > 0)
    state->scan = state->in.layout.scan;
  space->peak =
      cts_hdr_get_output_peak (gst_caps_get_structure (state->in_caps, 0),
          state->in.layout.space.transfer, gst_caps_get_structure (caps, 0),
          space->transfer);
  return TRUE;
}

/* For any new caps, the base class would send an allocation query, which waits
 * for downstream's queues to empty, and would then replace the pool. */
gboolean
cts_absorb_caps (GstCudaTexScale *self, GstEvent *event)
{
  const CtsState *state = &self->state;
  GstCaps *caps;

  gst_event_parse_caps (event, &caps);
  if (state->resize || !is_present_input (state, caps) ||
      gst_caps_is_equal (caps, state->in_caps) ||
      cts_transfer_is_hdr (state->out.layout.space.transfer))
    return FALSE;
  set_input_metadata (self, caps);
  return TRUE;
}

gboolean
cts_element_set_caps (
    GstBaseTransform *base, GstCaps *in_caps, GstCaps *out_caps)
{
  GstCudaTexScale *self = SELF (base);
  CtsState *state = &self->state;
  g_autoptr (GError) error = NULL;

  if (set_input (self, in_caps, &error) &&
      set_output (state, out_caps, &error) &&
      cts_scan_check_pair (&state->in, &state->out, &error) &&
      cts_update_plan (self, &error)) {
    if (!cts_is_flowing (self))
      cts_publish_map (self, state->whole, FALSE);
    if (state->in.info.fps_n > 0 || !state->deinterlaces)
      cts_update_latency (self, GST_CLOCK_TIME_NONE);
    return TRUE;
  }

  g_clear_pointer (&state->plan, cts_plan_unref);
  cts_set_passthrough (self, FALSE);
  post_refusal (self, error);
  return FALSE;
}

static gboolean
is_flushing (GstPad *pad)
{
  GST_OBJECT_LOCK (pad);
  const gboolean flushing = GST_PAD_IS_FLUSHING (pad);
  GST_OBJECT_UNLOCK (pad);
  return flushing;
}

/* The metas are offered even in passthrough, which ends if a buffer then comes
 * that downstream could not read. */
gboolean
cts_element_propose_allocation (
    GstBaseTransform *base, GstQuery *decide_query, GstQuery *query)
{
  GstCudaTexScale *self = SELF (base);
  g_autoptr (GError) error = NULL;

  /* Queries, unlike buffers, still reach an element that is stopping or closed.
   */
  if (is_flushing (base->sinkpad))
    return FALSE;
  if (self->state.passthrough) {
    if (!gst_pad_peer_query (base->srcpad, query) && is_flushing (base->srcpad))
      return FALSE;
    self->state.plain_downstream = !cts_allocation_takes_video_meta (query);
  } else if (!cts_allocation_propose (self->gpu, query, &error)) {
    GST_WARNING_OBJECT (self, "Offering no pool: %s", error->message);
    return FALSE;
  }
  cts_allocation_offer_metas (query);
  return TRUE;
}

gboolean
cts_element_decide_allocation (GstBaseTransform *base, GstQuery *query)
{
  GstCudaTexScale *self = SELF (base);
  g_autoptr (GError) error = NULL;

  self->state.plain_downstream = !cts_allocation_takes_video_meta (query);
  self->state.new_pool = TRUE;
  if (cts_allocation_decide (
          self->gpu, base, query, &self->state.own_pool, &error))
    return TRUE;
  post_refusal (self, error);
  return FALSE;
}
