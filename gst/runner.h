/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs frames: owns the back end, keeps it on the right CUDA context, and
 * counts its work. One thread at a time may use it, except for the stats. */
#pragma once

#include "gpu/gpu.h"
#include "caps/video-info.h"

typedef struct CtsRunner CtsRunner;

/* @gpu must outlive the result. */
CtsRunner *cts_runner_new (CtsGpu *gpu);
void cts_runner_free (CtsRunner *self);

/* Both start the counts afresh. After a failure the runner is closed. */
gboolean cts_runner_open_cuda (CtsRunner *self, int device_id, GError **error);
void cts_runner_open_cpu (CtsRunner *self);
void cts_runner_close (CtsRunner *self);

/* Moves to a context that the pipeline has gained since opening, if any. */
void cts_runner_start (CtsRunner *self);

/* Waits for queued frames, and frees all working memory. */
void cts_runner_stop (CtsRunner *self);

/* Moves to the context or the stream of @buffer if it is another that may be
 * used. Returns TRUE if it did: the pools should then be replaced. */
gboolean cts_runner_follow_buffer (CtsRunner *self, GstBuffer *buffer);

/* Whether that would lose the frames that are kept. */
gboolean cts_runner_would_move (CtsRunner *self, GstBuffer *buffer);

/* As cts_backend_keep(). @buffer may be released on return. */
const CtsFrame *cts_runner_keep (CtsRunner *self, GstBuffer *buffer,
    const CtsVideo *video, int place, GError **error);

/* The stats show @plan's choices from now on. */
void cts_runner_configure (
    CtsRunner *self, const CtsPlan *plan, guint n_threads);

/* One output buffer. @in and @out are those of the plan. */
typedef struct {
  const CtsVideo *in, *out;
  GstBuffer *in_buffer, *out_buffer;
  const CtsBatch *batch;
  CtsPlan *plan; /* for video: that of the batch's one item */
  const CtsFrame *kept; /* if set, it is read in place of @in_buffer */
  gboolean is_repeat; /* the last output was of the same input */
  guint64 device_pointer; /* set for a tensor in CUDA memory */
  gboolean is_pending; /* set if cts_runner_wait() must follow */
} CtsOutput;

gboolean cts_runner_wait (CtsRunner *self, GError **error);

/* The output is ready for downstream on return, though video may still be
 * queued on its memory's stream. */
gboolean cts_runner_run (CtsRunner *self, CtsOutput *output, GError **error);

/* The value of the `stats` property. Any thread. */
GstStructure *cts_runner_get_stats (CtsRunner *self);
