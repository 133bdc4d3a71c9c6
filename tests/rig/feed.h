/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Pushes moving interlaced video into a rig, and accounts for every field. */
#pragma once

#include "rig.h"

#define FRAME_TIME (40 * GST_MSECOND)
#define TFF GST_VIDEO_BUFFER_FLAG_TFF
#define WOVEN GST_VIDEO_BUFFER_FLAG_INTERLACED

typedef struct {
  Rig *rig;
  GstVideoInfo in; /* as the caps have it; the rig's job is interleaved */
  gboolean doubles;
  int number; /* of the next frame */
  GArray *run; /* the frames since the last check */
} Feed;

/* @job has an interleaved input and a progressive output. The input's caps are
 * at 25 frames a second, and then get the fields in @scan, such as
 * "interlace-mode=mixed". */
Feed *feed_new (
    const Route *route, const char *job, const char *scan, gboolean doubles);
void feed_free (Feed *feed);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Feed, feed_free)

/* Sends new caps, and sets the properties. The run goes on being checked
 * against the job that it began with. */
void feed_set_job (Feed *feed, const char *job, const char *scan);

/* Adds a frame with @flags to the run, and returns it for the caller to push.
 */
GstBuffer *feed_next (Feed *feed, guint flags);
/* Pushes @count of them, as two buffers each if the video is alternate. */
void feed_push (Feed *feed, int count, guint flags);

/* The first @count frames of the run, or all if it is negative, must have come
 * out once and in order, with the right pixels, times and flags, as a stream of
 * their own. They leave the run. */
void feed_check (Feed *feed, int count);
/* Sends EOS and checks the rest. Nothing more may come out. */
void feed_finish (Feed *feed);

/* Copies one field's rows between a whole frame and a buffer of its own. */
void copy_field (guint8 *frame, const GstVideoInfo *info, GstBuffer *buffer,
    int parity, GstMapFlags access);
