/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "fields/queue.h"

#include "fields/label.h"

static int
count_fields (const CtsVideo *video)
{
  return video->info.interlace_mode == GST_VIDEO_INTERLACE_MODE_ALTERNATE ? 1
                                                                          : 2;
}

/* The buffers that must come after one before it is shown. */
static int
count_ahead (const CtsFieldQueue *self)
{
  const int fields = count_fields (&self->video);
  return self->method == CTS_DEINTERLACE_BWDIF ? CTS_SHOWN_FIELD / fields
                                               : 2 - fields;
}

static int
place_of (const CtsFieldQueue *self, gint64 index)
{
  const int sides = self->method == CTS_DEINTERLACE_BWDIF ? 2 : 1;
  return (int) (index % (1 + sides * count_ahead (self)));
}

/* NULL before the first and after the last. */
static const CtsKeptBuffer *
peek (const CtsFieldQueue *self, gint64 index)
{
  return index >= 0 && index < self->n_buffers
      ? &self->kept[place_of (self, index)]
      : NULL;
}

void
cts_field_queue_clear (CtsFieldQueue *self)
{
  for (int place = 0; place < CTS_N_FIELDS; place++)
    gst_clear_buffer (&self->kept[place].label);
  self->n_buffers = self->next_field = 0;
  self->is_ending = FALSE;
}

/* Adding */

static int
first_parity (const CtsVideo *video, GstBuffer *buffer)
{
  if (count_fields (video) == 1)
    return cts_video_get_scan (video, buffer) == CTS_SCAN_BOTTOM_FIELD;
  return !GST_BUFFER_FLAG_IS_SET (buffer, GST_VIDEO_BUFFER_FLAG_TFF) &&
      (GST_VIDEO_INFO_FIELD_ORDER (&video->info) !=
              GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST ||
          GST_BUFFER_FLAG_IS_SET (buffer, GST_VIDEO_BUFFER_FLAG_ONEFIELD));
}

/* Whether it has the rows of two fields, and the pixels of one. */
static gboolean
lacks_a_field (const CtsVideo *video, GstBuffer *buffer)
{
  return cts_video_get_scan (video, buffer) == CTS_SCAN_INTERLEAVED &&
      GST_BUFFER_FLAG_IS_SET (buffer, GST_VIDEO_BUFFER_FLAG_ONEFIELD);
}

gboolean
cts_field_queue_continues (
    const CtsFieldQueue *self, GstBuffer *buffer, const CtsVideo *video)
{
  const CtsKeptBuffer *last = peek (self, self->n_buffers - 1);

  return last && !self->is_ending && !GST_BUFFER_IS_DISCONT (buffer) &&
      video->info.width == self->video.info.width &&
      video->info.height == self->video.info.height &&
      !lacks_a_field (video, buffer) &&
      (count_fields (video) == 2 ||
          first_parity (video, buffer) != last->parity);
}

int
cts_field_queue_get_place (const CtsFieldQueue *self)
{
  return place_of (self, self->n_buffers);
}

void
cts_field_queue_add (
    CtsFieldQueue *self, GstBuffer *buffer, const CtsFrame *kept)
{
  const CtsVideo *video = &self->video;
  const CtsKeptBuffer *last = peek (self, self->n_buffers - 1);
  const GstVideoFieldOrder order = GST_VIDEO_INFO_FIELD_ORDER (&video->info);
  const int parity = first_parity (video, buffer),
            fields = count_fields (video);
  const gboolean may_be_second = order == GST_VIDEO_FIELD_ORDER_UNKNOWN ||
      parity == (order == GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST);
  const CtsKeptBuffer added = { *kept, cts_label_new (buffer),
    cts_video_get_scan (video, buffer), parity,
    fields == 1 && last && !last->is_second && may_be_second };
  CtsKeptBuffer *place = &self->kept[cts_field_queue_get_place (self)];

  gst_clear_buffer (&place->label);
  *place = added;
  /* Frames that a failed push left behind may have lost their neighbours. */
  self->next_field =
      MAX (self->next_field, fields * (self->n_buffers - count_ahead (self)));
  self->n_buffers++;
  self->is_ending = lacks_a_field (video, buffer);
}

/* Showing */

static CtsFrame
field_of (const CtsFieldQueue *self, const CtsKeptBuffer *buffer, int parity)
{
  return buffer->scan >= CTS_SCAN_TOP_FIELD
      ? buffer->frame
      : cts_frame_get_field (&buffer->frame, &self->video.layout, parity);
}

/* With the fields before and after it the same, bwdif only weaves. So a
 * progressive frame needs no plan of its own. */
static void
find_fields (const CtsFieldQueue *self, gint64 field, CtsFields *fields)
{
  const int count = count_fields (&self->video);
  const CtsKeptBuffer *own = peek (self, field / count);
  const gboolean weaves = own->scan == CTS_SCAN_PROGRESSIVE;
  const gboolean lone = lacks_a_field (&self->video, own->label);

  fields->parity = weaves
      ? 0
      : own->parity ^ (count == 2 && !lone && field % 2 != self->reversed);
  fields->alone = !weaves && (lone || self->method == CTS_DEINTERLACE_BOB);
  for (int f = 0; f < CTS_N_FIELDS; f++) {
    const gint64 other = field + f - CTS_SHOWN_FIELD;
    const CtsKeptBuffer *buffer = weaves || fields->alone
        ? own
        : (other < 0 ? NULL : peek (self, other / count));

    fields->alone |= !buffer && f % 2;
    fields->fields[f] =
        field_of (self, buffer ? buffer : own, fields->parity ^ (f & 1));
  }
}

static GstClockTime
find_duration (const CtsFieldQueue *self, gint64 index)
{
  const GstVideoInfo *info = &self->video.info;
  const CtsKeptBuffer *own = peek (self, index), *next = peek (self, index + 1);
  const GstClockTime time = GST_BUFFER_PTS (own->label);

  if (GST_BUFFER_DURATION_IS_VALID (own->label))
    return GST_BUFFER_DURATION (own->label);
  if (info->fps_n > 0)
    return gst_util_uint64_scale_int (
        GST_SECOND / 2 * count_fields (&self->video), info->fps_d, info->fps_n);
  return next && GST_BUFFER_PTS_IS_VALID (next->label) &&
          GST_BUFFER_PTS (next->label) > time
      ? GST_BUFFER_PTS (next->label) - time
      : GST_CLOCK_TIME_NONE;
}

/* NULL if @field gives no output of its own. */
static GstBuffer *
make_label (const CtsFieldQueue *self, gint64 field, CtsShow show)
{
  const int count = count_fields (&self->video);
  const gint64 index = field / count;
  const CtsKeptBuffer *own = peek (self, index), *next = peek (self, index + 1);
  const gboolean is_later = field % count > 0;
  const gboolean halves = show == CTS_SHOW_FIELDS &&
      own->scan == CTS_SCAN_INTERLEAVED &&
      !lacks_a_field (&self->video, own->label);

  if ((is_later && !halves) || (show == CTS_SHOW_FRAMES && own->is_second))
    return NULL;
  GstBuffer *label = gst_buffer_copy (own->label);
  if (show == CTS_SHOW_BUFFERS)
    return label;

  cts_label_make_progressive (label);
  GST_BUFFER_DURATION (label) = find_duration (self, index);
  if (halves)
    cts_label_halve (label, is_later, is_later != self->reversed);
  else if (show == CTS_SHOW_FRAMES && next && next->is_second)
    cts_label_join (label, next->label, find_duration (self, index + 1));
  return label;
}

static gboolean
is_ready (const CtsFieldQueue *self, CtsShow show)
{
  const gint64 index = self->next_field / count_fields (&self->video);
  const CtsKeptBuffer *own = peek (self, index);

  if (!own || self->is_ending || show == CTS_SHOW_BUFFERS)
    return own != NULL;
  /* `bob` waits only for the rest of a frame's metas. */
  if (self->method == CTS_DEINTERLACE_BOB &&
      (show == CTS_SHOW_FIELDS || own->is_second))
    return TRUE;
  return index + count_ahead (self) < self->n_buffers;
}

GstBuffer *
cts_field_queue_pop (CtsFieldQueue *self, CtsShow show, CtsShown *shown)
{
  while (is_ready (self, show)) {
    const gint64 field = self->next_field++;
    const CtsKeptBuffer *own = peek (self, field / count_fields (&self->video));
    GstBuffer *label = make_label (self, field, show);

    if (!label)
      continue;
    shown->frame = own->frame;
    shown->scan = own->scan;
    if (show == CTS_SHOW_BUFFERS ||
        (self->method == CTS_DEINTERLACE_BOB &&
            own->scan == CTS_SCAN_PROGRESSIVE))
      return label;

    find_fields (self, field, &shown->fields);
    shown->frame = shown->fields.fields[CTS_SHOWN_FIELD];
    shown->frame.fields = &shown->fields;
    shown->scan = self->method == CTS_DEINTERLACE_BOB && shown->fields.parity
        ? CTS_SCAN_BOTTOM_FIELD
        : CTS_SCAN_TOP_FIELD;
    return label;
  }
  return NULL;
}
