/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The element's data. */
#pragma once

#include <gst/base/gstbasetransform.h>

#include "runner.h"
#include "fields/queue.h"
#include "metadata/orientation-tag.h"
#include "metadata/navigation.h"
#include "metadata/regions.h"
#include "properties/table.h"

/* The settings whose change calls for a new size. A crop or an angle does not.
 */
typedef struct {
  gboolean sideways; /* turned by a quarter */
  CtsInputProjection input_projection;
  CtsOutputProjection output_projection;
  CtsRemapTable *map; /* held, so that no other map can take its address */
} CtsSizing;

/* An input frame on its way to becoming output buffers. */
typedef struct {
  GstBuffer *input; /* held only while more than one is to come */
  CtsRegions regions;
  guint next; /* the first region of the next buffer */
  /* Of the buffer that is being made. The plan is for video. */
  CtsBatch *batch;
  CtsPlan *plan;
  const int *ids; /* NULL without regions */
} CtsProgress;

/* The streaming thread's state. All zero while stopped. */
typedef struct {
  /* What a plan is made from. */
  CtsProperties properties; /* a snapshot, so that a frame sees one set */
  CtsOrientation orientation;
  GstCaps *in_caps;
  CtsVideo in, out; /* as the caps say */
  CtsVideo frame; /* @in, or the larger frame that @crop_meta is cut from */
  CtsRect crop_meta;
  CtsScan scan; /* of the frame, or the field of it that is shown */
  gboolean must_copy; /* these caps have brought buffers that cannot pass */
  gboolean stale; /* one of these has changed since the last plan */

  CtsPlan *plan; /* NULL unless negotiated */
  CtsBatch *whole; /* of @plan's own picture */
  CtsProgress progress;
  CtsSettings settings; /* the last that worked; see cts_settings_keep() */
  gboolean passthrough;
  gboolean keeps_views; /* see cts_multiview_is_kept() */
  gboolean new_pool; /* the output's pool has yet to be started */
  gboolean own_pool; /* see cts_allocation_decide() */
  gboolean plain_downstream; /* it is known not to take the video meta */

  /* Interlaced input. */
  gboolean deinterlaces;
  gboolean stays_interlaced; /* downstream will have it so, whatever is set */
  CtsFieldQueue fields;
  CtsShown shown;
  gboolean failed_to_drain; /* at an event, which has no flow to return */

  /* The output's size. */
  CtsShape sized_for; /* the picture that it was chosen for */
  CtsSizing sized_with; /* what made that picture */
  gboolean resize; /* the next negotiation chooses it afresh */
  gboolean size_is_fixed; /* by downstream */
  gboolean fresh; /* no frame has come since the input's layout changed */

  /* Messages that are not repeated. */
  gboolean warned; /* that the present settings cannot work */
  gboolean warned_of_mipmap, warned_of_regions;
  char *refusal; /* why negotiation last failed, until a frame gets through */
} CtsState;

typedef struct _GstCudaTexScale {
  GstBaseTransform parent;
  CtsGpu *gpu;
  CtsRunner *runner;
  CtsPoints points;
  guint64 serial; /* no other instance has had it */
  CtsState state;

  /* Under the object lock. */
  CtsProperties properties;
  gboolean changed; /* since the streaming thread last read them */
  CtsPhase phase; /* while started, only the streaming thread writes it */
  GstClockTime latency;
  gboolean on_cpu; /* open, on the CPU back end */
} GstCudaTexScale;

/* GStreamer passes only instances of this type to its methods. */
#define SELF(object) ((GstCudaTexScale *) (object))

static inline GstBaseTransformClass *
cts_parent_class (GstBaseTransform *base)
{
  return g_type_class_peek_parent (G_OBJECT_GET_CLASS (base));
}

static inline void
cts_set_phase (GstCudaTexScale *self, CtsPhase phase)
{
  GST_OBJECT_LOCK (self);
  self->phase = phase;
  GST_OBJECT_UNLOCK (self);
}

/* For the streaming thread, which needs no lock for it. */
static inline gboolean
cts_is_flowing (const GstCudaTexScale *self)
{
  return self->phase == CTS_PHASE_FLOWING;
}
