/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Normalising a pixel, and writing it into a tensor. */
#pragma once

#include "plan/color/pixel.h"

G_BEGIN_DECLS

/* Arrays go by the picture's component: R, G and B, or grey. Places and strides
 * count elements. */
typedef struct {
  guint8 *data;
  CtsTensor tensor;
  uint32_t pixel_stride, row_stride, item_stride, offsets[3];
  float mean[3], per_std[3];
} CtsTensorWriter;

/* All but its @data. */
CtsTensorWriter cts_tensor_writer_of (
    const CtsTensor *tensor, const CtsSettings *settings);

CTS_INLINE uint32_t
cts_tensor_place (const CtsTensorWriter *writer, int item, int x, int y)
{
  return (uint32_t) item * writer->item_stride +
      (uint32_t) y * writer->row_stride + (uint32_t) x * writer->pixel_stride;
}

/* What the writer has for one component. */
typedef struct {
  guint8 *data;
  float mean, per_std;
} CtsTensorChannel;

CTS_INLINE CtsTensorChannel
cts_tensor_channel (const CtsTensorWriter *writer, int c)
{
  const CtsTensorChannel channel = { writer->data +
        (size_t) writer->offsets[c] * writer->tensor.element_bytes,
    writer->mean[c], writer->per_std[c] };
  return channel;
}

CTS_INLINE float
cts_tensor_normalize (CtsTensorChannel channel, float value)
{
  return (cts_saturate (value) - channel.mean) * channel.per_std;
}

/* A component of the pixel at @place, from 0 to 1. @element_bytes is the
 * tensor's own, for callers that know it as a constant. */
CTS_INLINE void
cts_tensor_store (
    CtsTensorChannel channel, int element_bytes, size_t place, float value)
{
  const float normal = cts_tensor_normalize (channel, value);
  if (element_bytes == 4)
    ((float *) channel.data)[place] = normal;
  else if (element_bytes == 2)
    ((uint16_t *) channel.data)[place] = (uint16_t) cts_float_to_half (normal);
  else
    channel.data[place] = (guint8) cts_pixel_round (value, 255.f);
}

/* A plan makes an item of floats as a frame with a plane of 16 bits for each
 * component. */
CTS_INLINE float
cts_tensor_item_value (uint32_t code)
{
  return (float) code * (1.f / 65535);
}

CTS_INLINE float
cts_tensor_read_item (const guint8 *row, size_t x)
{
  return cts_tensor_item_value (((const uint16_t *) row)[x]);
}

G_END_DECLS
