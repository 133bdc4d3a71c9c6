/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs frames: owns the back end, keeps it on the right CUDA context, and
 * counts its work. One thread at a time may use it, except for the stats. */
#pragma once

#include "gpu.h"
#include "layout.h"

typedef struct CtsEngine CtsEngine;

/* @gpu must outlive the result. */
CtsEngine *cts_engine_new (CtsGpu *gpu);
void cts_engine_free (CtsEngine *self);

/* Both start the counts afresh. After a failure the engine is closed. */
gboolean cts_engine_open_cuda (CtsEngine *self, int device_id, GError **error);
void cts_engine_open_cpu (CtsEngine *self);
void cts_engine_close (CtsEngine *self);

/* Moves to a context that the pipeline has gained since opening, if any. */
void cts_engine_start (CtsEngine *self);

/* Waits for queued frames, and frees the plan and all working memory. */
void cts_engine_stop (CtsEngine *self);

/* Moves to the context or the stream of @buffer if it is another that may be
 * used. Returns TRUE if it did: the pools should then be replaced. */
gboolean cts_engine_follow_buffer (CtsEngine *self, GstBuffer *buffer);

/* Takes a reference to @plan. The back end sees it at the next frame. */
void cts_engine_configure (CtsEngine *self, CtsPlan *plan, guint n_threads);

/* @in and @out are those of the plan. The output is ready for downstream on
 * return, though it may still be queued on its memory's stream. */
gboolean cts_engine_run (CtsEngine *self, const CtsVideo *in,
    GstBuffer *in_buffer, const CtsVideo *out, GstBuffer *out_buffer,
    GError **error);

/* The value of the `stats` property. Any thread. */
GstStructure *cts_engine_get_stats (CtsEngine *self);
