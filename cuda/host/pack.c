/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "host/pack.h"

#include "host/dsp.h"

/* Pass constants for the last two. */
CTS_INLINE void
pack_row (const CtsPackJob *job, int y, int element_bytes, gsize pixel_stride)
{
  const CtsTensorWriter writer = *job->writer;
  const gsize first = cts_tensor_place (&writer, job->item, 0, y),
              width = writer.tensor.width;

  for (int c = 0; c < writer.tensor.channels; c++) {
    const int plane = job->format->components[c].plane;
    const guint8 *row =
        job->frame->data[plane] + y * job->frame->stride_bytes[plane];
    CTS_INDEPENDENT
    for (gsize x = 0; x < width; x++)
      cts_tensor_store (cts_tensor_channel (&writer, c), element_bytes,
          first + x * pixel_stride, cts_tensor_read_item (row, x));
  }
}

CTS_INLINE void
pack_row_of (const CtsPackJob *job, int y, int element_bytes)
{
  if (job->writer->pixel_stride == 1)
    pack_row (job, y, element_bytes, 1);
  else
    pack_row (job, y, element_bytes, 3);
}

void
cts_pack_rows (gpointer data, int task, int worker)
{
  const CtsPackJob *job = data;
  const CtsTensor *tensor = &job->writer->tensor;

  for (int y = task * CTS_PACK_ROWS;
       y < MIN ((task + 1) * CTS_PACK_ROWS, tensor->height); y++)
    if (tensor->element_bytes == 4)
      pack_row_of (job, y, 4);
    else
      pack_row_of (job, y, 2);
}
