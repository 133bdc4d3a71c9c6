/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a back end implements. backend.c checks arguments in front of it, owns
 * the scratch frames, and goes through the plan's steps. */
#pragma once

#include "plan/tensor/batch.h"
#include "plan/tensor/store.h"

typedef struct {
  const char *name;
  gboolean takes_device_frames;
  gboolean runs_batches; /* it has kernels for steps that are batches */

  const char *(*nth_kernel) (guint index);
  /* Makes ready for one step of self->plan, and returns its kernel's name, or
   * NULL with an error. */
  const char *(*prepare) (CtsBackend *self, int step, GError **error);
  /* May only queue the work. A batch has no @dst. */
  gboolean (*run) (CtsBackend *self, int step, const CtsFrame *src,
      const CtsFrame *dst, GError **error);
  /* Drops all that was made for the frames so far. No work is queued. */
  void (*forget_frames) (CtsBackend *self);
  /* Frees @self too, after forget_frames. */
  void (*free) (CtsBackend *self);

  gboolean (*alloc_frame) (
      CtsFrame *frame, const CtsLayout *layout, GError **error);
  /* Takes an empty frame too. */
  void (*free_frame) (CtsFrame *frame);
  /* Into a frame of its own. May only queue the work. */
  gboolean (*copy_frame) (CtsBackend *self, const CtsFrame *dst,
      const CtsFrame *src, const CtsLayout *layout, GError **error);

  /* A tensor is written between these two. The first returns where, or NULL
   * with an error. The second zeroes all from byte @used on, and fills @dst. */
  guint8 *(*begin_tensor) (
      CtsBackend *self, const CtsFrame *dst, GError **error);
  gboolean (*end_tensor) (
      CtsBackend *self, const CtsFrame *dst, gsize used, GError **error);
  /* Writes the plan's output @frame as the floats of self->item, unless the
   * last step has. */
  gboolean (*pack) (CtsBackend *self, const CtsFrame *frame, GError **error);

  /* Optional. */
  gboolean (*wait) (CtsBackend *self, GError **error);
  gboolean (*set_stream) (CtsBackend *self, gpointer stream, GError **error);
  gboolean (*order_streams) (
      CtsBackend *self, gpointer earlier, gpointer later, GError **error);
  /* Adds what the back end holds on the device. */
  void (*count) (const CtsBackend *self, CtsStats *stats);
} CtsBackendClass;

/* The first member of each back end's own structure. */
struct CtsBackend {
  const CtsBackendClass *klass;
  CtsPlan *plan;
  CtsStats stats;
  guint n_threads;
  const char *preferred; /* see cts_backend_prefer_kernel() */

  /* By slot: the layouts that all is made for, and the scratch frames. An item
   * of floats has one in the output's slot. */
  CtsLayout layouts[CTS_MAX_SLOTS];
  CtsFrame frames[CTS_MAX_SLOTS];
  int n_shared; /* the steps whose frames are those of the last input */

  /* By place. Each has spare rows, so that both its fields are as tall. */
  CtsLayout kept_layouts[CTS_N_FIELDS];
  CtsFrame kept[CTS_N_FIELDS];
  guint64 n_kept_allocations;

  /* While a tensor is made. */
  const CtsBatch *batch;
  CtsTensorWriter writer;
  int item; /* where they are made in turn */
  /* A plan for one item, and its form for a batch. */
  CtsPlan *unbatched, *batched;
};

void cts_backend_init (CtsBackend *self, const CtsBackendClass *klass);

/* Checks @src, and queues the steps of the plan that is set. */
gboolean cts_backend_run_steps (
    CtsBackend *self, const CtsFrame *src, const CtsFrame *dst, GError **error);

gboolean cts_layouts_have_same_planes (const CtsLayout *a, const CtsLayout *b);
gboolean cts_backend_check_frame (const CtsBackend *self, const CtsFrame *frame,
    const CtsLayout *layout, const char *side, GError **error);
