/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A batch's items, as a step that makes them all reads them. */
#pragma once

#include "plan/plan.h"

G_BEGIN_DECLS

struct CtsBatch {
  CtsPlan *plan;
  int n_regions;
  struct {
    CtsRegion region;
    CtsGeometry geometry;
  } items[];
};

typedef struct {
  CtsAxis axis; /* with no outputs in an empty item */
  gsize offset; /* where a back end keeps its weights */
} CtsItemAxis;

/* What sets one item apart from its step. */
typedef struct {
  union {
    CtsItemAxis filter[CTS_N_SOURCES][2];
    struct {
      CtsWarp map;
      CtsSourceGrid planes[CTS_N_SOURCES];
    } warp;
  };
  bool is_empty; /* for a warp: all border, and the rest is not set */
} CtsItem;

/* Fills in an item for each region. @step is that of cts_plan_new_batched(). */
gboolean cts_batch_describe (
    const CtsBatch *batch, const CtsStep *step, CtsItem *items, GError **error);

G_END_DECLS
