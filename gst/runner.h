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

/* Waits for queued frames, and frees the plan and all working memory. */
void cts_runner_stop (CtsRunner *self);

/* Moves to the context or the stream of @buffer if it is another that may be
 * used. Returns TRUE if it did: the pools should then be replaced. */
gboolean cts_runner_follow_buffer (CtsRunner *self, GstBuffer *buffer);

/* Takes a reference to @plan. The back end sees it at the next frame. */
void cts_runner_configure (CtsRunner *self, CtsPlan *plan, guint n_threads);

/* @in and @out are those of the plan. The output is ready for downstream on
 * return, though it may still be queued on its memory's stream. */
gboolean cts_runner_run (CtsRunner *self, const CtsVideo *in,
    GstBuffer *in_buffer, const CtsVideo *out, GstBuffer *out_buffer,
    GError **error);

/* The value of the `stats` property. Any thread. */
GstStructure *cts_runner_get_stats (CtsRunner *self);
