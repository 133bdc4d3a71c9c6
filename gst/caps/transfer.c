/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "caps/transfer.h"

static double
to_linear (double x, gpointer transfer)
{
  return gst_video_transfer_function_decode (
      *(GstVideoTransferFunction *) transfer, x);
}

static double
from_linear (double x, gpointer transfer)
{
  return gst_video_transfer_function_encode (
      *(GstVideoTransferFunction *) transfer, x);
}

CtsCurve *
cts_curve_cache_get (CtsCurveCache *self, const CtsVideo *video)
{
  GstVideoTransferFunction transfer = video->info.colorimetry.transfer;
  /* GStreamer would take it to be linear already. */
  if (transfer == GST_VIDEO_TRANSFER_UNKNOWN)
    transfer = video->layout.format->model == CTS_MODEL_YUV
        ? GST_VIDEO_TRANSFER_BT709
        : GST_VIDEO_TRANSFER_SRGB;

  if (!self->curve || transfer != self->transfer) {
    cts_curve_cache_clear (self);
    self->transfer = transfer;
    self->curve = cts_curve_new (to_linear, from_linear, &self->transfer);
  }
  return self->curve;
}

void
cts_curve_cache_clear (CtsCurveCache *self)
{
  g_clear_pointer (&self->curve, cts_curve_unref);
}

static gboolean
is_hdr (GstVideoTransferFunction transfer)
{
  return transfer == GST_VIDEO_TRANSFER_SMPTE2084 ||
      transfer == GST_VIDEO_TRANSFER_ARIB_STD_B67;
}

gboolean
cts_look_needs_tone_mapping (const CtsVideo *in, const CtsVideo *out)
{
  const GstVideoTransferFunction to = out->info.colorimetry.transfer;
  return is_hdr (in->info.colorimetry.transfer) && !is_hdr (to) &&
      to != GST_VIDEO_TRANSFER_UNKNOWN;
}
