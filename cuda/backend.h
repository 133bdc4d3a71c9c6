/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a back end implements. backend.c checks arguments in front of it. */
#pragma once

#include "plan/plan.h"

typedef struct {
  /* Makes ready for self->plan, and names the kernel in self->stats. */
  gboolean (*prepare) (CtsBackend *self, GError **error);
  gboolean (*run) (CtsBackend *self, const CtsFrame *src, const CtsFrame *dst,
      GError **error);
  /* Frees @self too. */
  void (*free) (CtsBackend *self);

  /* Another back end of this kind, whose work is ordered with this one's. */
  CtsBackend *(*new_neighbour) (CtsBackend *self, GError **error);
  /* A frame between two stages. Nothing queued uses one that is freed. */
  gboolean (*alloc_frame) (
      CtsFrame *frame, const CtsLayout *layout, GError **error);
  void (*free_frame) (CtsFrame *frame);

  /* Optional. */
  /* Forgets what it keeps for input frames. No work is queued. */
  void (*forget_frames) (CtsBackend *self);
  gboolean (*wait) (CtsBackend *self, GError **error);
  gboolean (*set_stream) (CtsBackend *self, gpointer stream, GError **error);
  gboolean (*order_streams) (
      CtsBackend *self, gpointer earlier, gpointer later, GError **error);
  void (*set_threads) (CtsBackend *self, guint n_threads);

  const char *name;
  gboolean takes_device_frames;
} CtsBackendClass;

/* The back end that runs a neighbouring stage, and the frame in between. */
typedef struct {
  CtsBackend *backend;
  CtsLayout layout; /* of @frame; no format while there is none */
  CtsFrame frame;
} CtsNeighbour;

/* The first member of each back end's own structure. */
struct CtsBackend {
  const CtsBackendClass *klass;
  CtsFastPaths fast;
  CtsPlan *plan;
  CtsStats stats;
  guint n_threads;
  guint32 *loops;
  CtsNeighbour neighbours[CTS_N_NEIGHBOURS];
};

/* Whether frames of the two have the same planes. */
gboolean cts_layout_is_like (const CtsLayout *a, const CtsLayout *b);

void cts_backend_init (
    CtsBackend *self, const CtsBackendClass *klass, CtsFastPaths fast);
