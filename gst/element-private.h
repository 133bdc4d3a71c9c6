/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The element's instance, shared by element.c, which faces the application, and
 * stream.c, negotiation.c and planning.c, which run in the streaming thread. */
#pragma once

#include "element.h"
#include "engine.h"
#include "orientation.h"
#include "points.h"
#include "properties.h"

/* The settings whose change calls for a new size. A crop or an angle does not.
 */
typedef struct {
  gboolean sideways; /* turned by a quarter */
  CtsInputProjection input_projection;
  CtsOutputProjection output_projection;
  CtsMap *map; /* held, so that no other map can take its address */
} CtsSizing;

/* All zero while stopped. */
typedef struct {
  /* What a plan is made from. */
  CtsProperties properties; /* a snapshot, so that a frame sees one set */
  CtsOrientation orientation;
  GstCaps *in_caps;
  CtsVideo in, out; /* as the caps say */
  CtsVideo frame; /* @in, or the larger frame that @window is cut from */
  CtsRect window;
  CtsCurveCache curves;
  gboolean must_copy; /* these caps have brought buffers that cannot pass */
  gboolean stale; /* one of these has changed since the last plan */

  CtsPlan *plan; /* NULL unless negotiated */
  CtsSettings settings; /* the last that worked; see cts_settings_keep() */
  gboolean passthrough;
  gboolean keeps_views; /* see cts_multiview_is_kept() */
  gboolean new_pool; /* the output's pool has yet to be started */
  gboolean plain_downstream; /* it is known not to take the video meta */

  /* The output's size. */
  CtsShape sized_for; /* the picture that it was chosen for */
  CtsSizing sized_with; /* what made that picture */
  gboolean resize; /* the next negotiation chooses it afresh */
  gboolean fresh; /* no frame has come since the input's caps changed */

  /* Messages that are not repeated. */
  gboolean warned; /* that the present settings cannot work */
  gboolean warned_of_mipmap, warned_of_hdr;
  char *refusal; /* why negotiation last failed, until a frame gets through */
} CtsStream;

struct _GstCudaTexScale {
  GstBaseTransform parent;
  CtsGpu *gpu;
  CtsEngine *engine;
  CtsPoints points;
  CtsStream stream;

  /* Under the object lock. */
  CtsProperties properties;
  gboolean changed; /* since the streaming thread last read them */
  CtsPhase phase; /* while started, only the streaming thread writes it */
  gboolean on_cpu; /* open, on the CPU back end */
};

/* GStreamer passes only instances of this type to its methods. */
#define SELF(object) ((GstCudaTexScale *) (object))

void gst_cuda_tex_scale_post_error (GstCudaTexScale *self, const GError *error);
void gst_cuda_tex_scale_post_warning (
    GstCudaTexScale *self, const GError *error);
void gst_cuda_tex_scale_set_phase (GstCudaTexScale *self, CtsPhase phase);

/* Installs the methods for events and frames, and calls the next. */
void gst_cuda_tex_scale_install_stream (GstBaseTransformClass *klass);

/* negotiation.c */
void gst_cuda_tex_scale_install_negotiation (GstBaseTransformClass *klass);
gboolean cts_stream_needs_new_size (const CtsStream *stream);

/* planning.c */
gboolean cts_stream_is_flowing (const GstCudaTexScale *self);
/* Takes the snapshot of the properties, if they have changed. */
void cts_stream_read_properties (GstCudaTexScale *self);
gboolean cts_stream_plan (GstCudaTexScale *self, GError **error);
void cts_stream_set_passthrough (GstCudaTexScale *self, gboolean passthrough);
/* Gives other threads the map; @shown once a frame has gone through it. */
void cts_stream_publish_map (GstCudaTexScale *self, gboolean shown);
