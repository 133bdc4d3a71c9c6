/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A tensor's shape, and the plan for one of its items. */
#include "plan/error.h"
#include "plan/plan.h"
#include "plan/tensor/store.h"

/* NNStreamer's. */
#define MAX_RANK 16

static gboolean
parse_type (CtsTensor *tensor, const char *type, GError **error)
{
  static const char *const names[] = { "uint8", "float16", "float32" };
  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    if (g_str_equal (type, names[i])) {
      tensor->element_bytes = 1 << i;
      return TRUE;
    }
  g_set_error (error, CTS_ERROR, CTS_ERROR_LAYOUT,
      "The tensor's types=%s is not supported; use float32, float16 or "
      "uint8",
      type);
  return FALSE;
}

static gboolean
are_channels (guint64 count)
{
  return count == 1 || count == 3;
}

/* Returns the fault, or NULL. NNStreamer fills unused dimensions with 1 or 0.
 */
static const char *
parse_dimensions (CtsTensor *tensor, const char *text)
{
  g_auto (GStrv) words = g_strsplit (text, ":", MAX_RANK + 1);
  const guint rank = g_strv_length (words);
  guint64 sizes[MAX_RANK] = { 1, 1, 1, 1 };

  if (rank < 3 || rank > MAX_RANK)
    return "they must be W:H:C:N or C:W:H:N";
  for (guint i = 0; i < rank; i++) {
    if (!g_ascii_string_to_unsigned (
            g_strstrip (words[i]), 10, 0, G_MAXUINT64, &sizes[i], NULL))
      return "each must be a whole number";
    if (i >= 4 && sizes[i] > 1)
      return "those after the fourth must be 1";
  }

  const gboolean interleaved = !are_channels (sizes[2]);
  const guint64 channels = sizes[interleaved ? 0 : 2],
                width = sizes[interleaved], height = sizes[interleaved + 1];
  if (!are_channels (channels))
    return "C must be 1 or 3, in W:H:C:N or C:W:H:N";
  if (MIN (width, height) < 1 || MAX (width, height) > CTS_MAX_SIDE)
    return "each side must be from 1 to " G_STRINGIFY (CTS_MAX_SIDE);
  if (width * height > CTS_MAX_PIXELS)
    return "an item may have 2^28 pixels at most";
  if (sizes[3] < 1 || sizes[3] > CTS_MAX_ITEMS)
    return "N must be from 1 to " G_STRINGIFY (CTS_MAX_ITEMS);
  if (width * height * channels * sizes[3] * tensor->element_bytes >
      CTS_MAX_TENSOR_BYTES)
    return "a tensor may have " G_STRINGIFY (
        CTS_MAX_TENSOR_BYTES) " bytes at most";

  *tensor = (CtsTensor){ tensor->element_bytes, (int) width, (int) height,
    (int) channels, (int) sizes[3], interleaved };
  return NULL;
}

gboolean
cts_tensor_parse (
    CtsTensor *tensor, const char *type, const char *dimensions, GError **error)
{
  if (!parse_type (tensor, type, error))
    return FALSE;
  const char *fault = parse_dimensions (tensor, dimensions);
  if (fault)
    g_set_error (error, CTS_ERROR, CTS_ERROR_LAYOUT,
        "The tensor's dimensions=%s cannot be used: %s", dimensions, fault);
  return !fault;
}

gsize
cts_tensor_bytes (const CtsTensor *tensor)
{
  return (gsize) tensor->width * tensor->height * tensor->channels *
      tensor->n_items * tensor->element_bytes;
}

static gboolean
check_normalizing (const CtsNumbers *numbers, const char *name,
    const CtsTensor *tensor, GError **error)
{
  if (numbers->count > 0 && tensor->element_bytes == 1)
    return cts_refuse (error,
        "%s cannot apply to a tensor of uint8; use float32 or float16", name);
  return numbers->count <= tensor->channels ||
      cts_refuse (error, "%s has 3 numbers, and the tensor 1 channel", name);
}

/* An item of bytes is itself a frame. Floats are packed from 16-bit planes. */
static const char *
name_item_format (const CtsTensor *tensor, const CtsSettings *settings)
{
  if (tensor->element_bytes > 1)
    return tensor->channels > 1 ? "GBR_16LE" : "GRAY16_LE";
  if (tensor->channels == 1)
    return "GRAY8";
  if (!tensor->interleaved)
    return "RGBP";
  return settings->tensor_channels == CTS_CHANNELS_BGR ? "BGR" : "RGB";
}

static CtsLayout
item_layout (
    const CtsTensor *tensor, const CtsSettings *settings, const CtsLayout *in)
{
  return (CtsLayout){
    .format = cts_format_find (name_item_format (tensor, settings)),
    .width = tensor->width,
    .height = tensor->height,
    .par_n = 1,
    .par_d = 1,
    /* For grey of RGB, as in OpenCV and Pillow. */
    .kr = .299,
    .kb = .114,
    .full_range = TRUE,
    .space = { cts_transfer_is_hdr (in->space.transfer) ? CTS_TRANSFER_SRGB
                                                        : in->space.transfer,
        CTS_PRIMARIES_BT709 },
    .is_item = TRUE,
  };
}

CtsPlan *
cts_plan_new_for_tensor (const CtsSettings *settings, const CtsLayout *in,
    const CtsTensor *tensor, GError **error)
{
  const CtsLayout out = item_layout (tensor, settings, in);
  CtsSettings own = *settings;

  /* The texture unit's weights are too coarse for a tensor's tolerance. */
  if (own.read_mode == CTS_READ_AUTO &&
      own.texture_memory != CTS_TEXTURE_MIPMAP)
    own.read_mode = CTS_READ_ELEMENT_TYPE;
  g_autoptr (CtsPlan) plan = cts_plan_new (&own, in, &out, error);
  if (!plan ||
      !check_normalizing (&own.tensor_mean, "tensor-mean", tensor, error) ||
      !check_normalizing (&own.tensor_std, "tensor-std", tensor, error))
    return NULL;
  plan->tensor = *tensor;
  plan->choices.identity = FALSE;
  return g_steal_pointer (&plan);
}

static double
number_for (const CtsNumbers *numbers, int channel, double usual)
{
  return numbers->count ? numbers->values[channel % numbers->count] : usual;
}

CtsTensorWriter
cts_tensor_writer_of (const CtsTensor *tensor, const CtsSettings *settings)
{
  const uint32_t pixels = (uint32_t) tensor->width * tensor->height;
  CtsTensorWriter writer = {
    .tensor = *tensor,
    .pixel_stride = tensor->interleaved ? tensor->channels : 1,
    .item_stride = pixels * tensor->channels,
  };

  writer.row_stride = writer.pixel_stride * tensor->width;
  for (int c = 0; c < tensor->channels; c++) {
    const int channel = settings->tensor_channels == CTS_CHANNELS_BGR
        ? tensor->channels - 1 - c
        : c;
    writer.offsets[c] = channel * (tensor->interleaved ? 1 : pixels);
    writer.mean[c] = (float) number_for (&settings->tensor_mean, channel, 0);
    writer.per_std[c] =
        (float) (1 / number_for (&settings->tensor_std, channel, 1));
  }
  return writer;
}
