/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The resampler's interface. It knows planes and numbers, not GStreamer.
 *
 *   settings + two layouts -> CtsPlan -> CtsBackend -> frames
 */
#pragma once

#include "cts-settings.h"

G_BEGIN_DECLS

#define CTS_ERROR (cts_error_quark ())
GQuark cts_error_quark (void);

typedef enum {
  CTS_ERROR_SETTINGS, /* the message names the property at fault */
  CTS_ERROR_LAYOUT,
  CTS_ERROR_NO_DEVICE,
  CTS_ERROR_DEVICE,
  CTS_ERROR_MEMORY,
  CTS_ERROR_INTERLACED, /* the settings would mix fields that are to stay */
} CtsError;

/* Tensors */

#define CTS_MAX_ITEMS 4096
#define CTS_MAX_TENSOR_BYTES 2000000000

/* Dense pictures of R'G'B' or grey, one after another. */
typedef struct {
  int element_bytes; /* 1 for uint8, and otherwise those of a float */
  int width, height, channels, n_items;
  gboolean interleaved;
} CtsTensor;

/* Reads NNStreamer's spellings, such as "float16" and "640:640:3:1". Fails for
 * a tensor past the limits too. */
gboolean cts_tensor_parse (CtsTensor *tensor, const char *type,
    const char *dimensions, GError **error);
gsize cts_tensor_bytes (const CtsTensor *tensor);

/* Plans: checked, immutable, counted, and usable from any thread. Making one
 * takes microseconds, whatever the frame size. */

typedef struct CtsPlan CtsPlan;

CtsPlan *cts_plan_new (const CtsSettings *settings, const CtsLayout *in,
    const CtsLayout *out, GError **error);
/* Its output is one item of @tensor, for cts_backend_run_tensor(). */
CtsPlan *cts_plan_new_for_tensor (const CtsSettings *settings,
    const CtsLayout *in, const CtsTensor *tensor, GError **error);
CtsPlan *cts_plan_ref (CtsPlan *plan);
void cts_plan_unref (CtsPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CtsPlan, cts_plan_unref)

/* What the settings' `auto` values became. */
typedef struct {
  gboolean identity; /* the output would equal the input */
  gboolean separable; /* the map keeps the axes; otherwise it is a warp */
  CtsFilter filter;
  CtsReadMode read_mode;
  CtsTextureMemory texture_memory; /* the CPU takes no notice */
} CtsChoices;

const CtsChoices *cts_plan_get_choices (const CtsPlan *plan);

/* Positions in pixels from the frame's top-left edge: from the input to the
 * output, and back. The map goes on past the picture's and the frame's edges;
 * the result is FALSE only where it ends, as behind a horizon. Through a lens,
 * map or projection, points far outside the output may not be found. */
gboolean cts_plan_map_point (
    const CtsPlan *plan, const double in[2], double out[2]);
gboolean cts_plan_unmap_point (
    const CtsPlan *plan, const double out[2], double in[2]);

/* The smallest rectangle of the output that holds what it shows of @in; FALSE
 * if that is nothing. */
gboolean cts_plan_map_rect (
    const CtsPlan *plan, const CtsRect *in, CtsRect *out);

/* The map from input to output positions, by rows; FALSE if it is not one. */
gboolean cts_plan_get_homography (const CtsPlan *plan, double matrix[9]);

/* The output's pinhole camera, by rows and as OpenCV counts it; FALSE unless it
 * is a flat view through a lens. */
gboolean cts_plan_get_camera_matrix (const CtsPlan *plan, double matrix[9]);

/* Batches: the items of one output buffer. Immutable, counted, and usable from
 * any thread. An item costs far less than a plan. */

typedef struct CtsBatch CtsBatch;

/* Each item is what @plan would make of a region. With none, the one item is
 * @plan's own picture. */
CtsBatch *cts_batch_new (
    CtsPlan *plan, const CtsRegion *regions, int n_regions, GError **error);
CtsBatch *cts_batch_ref (CtsBatch *batch);
void cts_batch_unref (CtsBatch *batch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CtsBatch, cts_batch_unref)

int cts_batch_get_length (const CtsBatch *batch);
CtsPlan *cts_batch_plan_item (const CtsBatch *batch, int item, GError **error);

/* The map from an item's positions to the input's, by rows; FALSE if it is not
 * a homography, or the item is all border. */
gboolean cts_batch_get_homography (
    const CtsBatch *batch, int item, double matrix[9]);

/* Back ends. One thread at a time may use one. */

typedef struct CtsFields CtsFields;

typedef struct {
  guint8 *data[CTS_MAX_SCRATCH_PLANES];
  gsize stride_bytes[CTS_MAX_SCRATCH_PLANES]; /* any, from the row's bytes up */
  gboolean on_device; /* @data are device pointers */
  /* Device input only: a number that changes when the memory behind @data has
   * been freed and allocated again. Textures are kept for each number. */
  guint64 memory_id;
  /* Input only: the last run had this frame too, and settings that differ in
   * their region at most. What that made of the whole frame is used again. */
  gboolean is_repeat;
  const CtsFields *fields; /* for the input of a plan that deinterlaces */
} CtsFrame;

#define CTS_N_FIELDS 5
#define CTS_SHOWN_FIELD 2

/* In order of time, and all of frames that the back end has kept. */
struct CtsFields {
  CtsFrame fields[CTS_N_FIELDS];
  int parity; /* of the one shown: 0 for the top */
  gboolean alone; /* the others are not to be used */
};

/* One field of a frame that has both, as a frame. */
CtsFrame cts_frame_get_field (
    const CtsFrame *frame, const CtsLayout *layout, int parity);

/* The most that the CPU back end may use of what the processor has. */
typedef enum {
  CTS_CPU_PLAIN,
  CTS_CPU_AVX2,
  CTS_CPU_AVX512,
  CTS_CPU_BEST = CTS_CPU_AVX512,
} CtsCpuLevel;

typedef struct {
  const char *backend; /* "cuda" or "cpu" */
  /* Static: that of the step that applies the map. "none" with no plan. */
  const char *kernel;
  guint64 frames;
  guint64 launches;
  guint64 textures_created;
  guint64 textures_live;
  guint64 device_bytes;
} CtsStats;

typedef struct CtsBackend CtsBackend;

CtsBackend *cts_backend_new_cpu (CtsCpuLevel level);

/* Belongs to the CUDA context that is current now; the caller makes that
 * context current around every later call, cts_backend_free() included. Fails
 * with the cause if this build, the driver or the GPU cannot run the kernels.
 */
CtsBackend *cts_backend_new_cuda (GError **error);

/* Waits for queued work. Takes NULL. */
void cts_backend_free (CtsBackend *self);

/* 0 shares one pool with the whole process. The GPU uses a few of them, to
 * upload large frames from pageable memory. */
void cts_backend_set_threads (CtsBackend *self, guint n_threads);

/* GPU: later work goes to @stream, a CUstream that the caller keeps alive
 * until it is replaced; NULL, the default, is a blocking stream of the back
 * end's own. A change waits for the old stream. Ignored on the CPU. */
gboolean cts_backend_set_stream (
    CtsBackend *self, gpointer stream, GError **error);

/* GPU: work that is queued on the stream @later from now on waits for what is
 * now queued on @earlier. The host does not wait. */
gboolean cts_backend_order_streams (
    CtsBackend *self, gpointer earlier, gpointer later, GError **error);

/* Takes a reference and picks the kernel; the CPU builds its weights too. Costs
 * nothing for the plan already set. After a failure no plan is set. */
gboolean cts_backend_set_plan (CtsBackend *self, CtsPlan *plan, GError **error);

/* Resamples one frame, and writes nothing but @dst's samples. With both frames
 * on the device it only queues the work; otherwise it returns when @dst is
 * complete. The CPU takes host frames only. Allocates nothing once steady. */
gboolean cts_backend_run (
    CtsBackend *self, const CtsFrame *src, const CtsFrame *dst, GError **error);

/* Copies @src into the back end's own memory, over what was in that @place, of
 * CTS_N_FIELDS. The copy is an input like any other, until the next in its
 * place. From the device, this only queues the work. */
const CtsFrame *cts_backend_keep (CtsBackend *self, int place,
    const CtsFrame *src, const CtsLayout *layout, GError **error);
/* Costs nothing if none is kept. */
gboolean cts_backend_drop_kept (CtsBackend *self, GError **error);

/* Makes the tensor of @batch, whose plan is for one, at @dst's first plane.
 * Spare items are zeros. It sets plans itself. Between frames on the device it
 * only queues the work, which must be waited for before the next tensor. */
gboolean cts_backend_run_tensor (CtsBackend *self, const CtsBatch *batch,
    const CtsFrame *src, const CtsFrame *dst, GError **error);

/* Returns when all queued frames are complete. */
gboolean cts_backend_wait (CtsBackend *self, GError **error);

void cts_backend_get_stats (const CtsBackend *self, CtsStats *stats);

/* The back end's table of kernels, in order; NULL past its end. A step gets the
 * first that can run it and is fast at it. */
const char *cts_backend_nth_kernel (const CtsBackend *self, guint index);

/* Steps of later plans get a kernel whose name starts with @prefix if one can
 * run them, however slowly. @prefix is static, or NULL for none. */
void cts_backend_prefer_kernel (CtsBackend *self, const char *prefix);

/* Page-locked host memory, which the GPU copies several times as fast. Both
 * calls need the same CUDA context to be current. */
gpointer cts_pinned_alloc (gsize size, GError **error);
void cts_pinned_free (gpointer data);

G_END_DECLS
