/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The resampler's interface. It knows planes and numbers, not GStreamer.
 *
 *   settings + two layouts -> CtsPlan -> CtsBackend -> frames
 */
#pragma once

/* CUDA 12 makes this word a macro, which breaks older GLib's headers. */
#pragma push_macro("__noinline__")
#undef __noinline__
#include <glib.h>
#pragma pop_macro("__noinline__")

G_BEGIN_DECLS

#define CTS_MAX_SIDE 32768
#define CTS_MAX_PIXELS (1 << 28)
#define CTS_MAX_PLANES 4
#define CTS_MAX_SCRATCH_PLANES (CTS_MAX_PLANES + 1)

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

/* Formats */

typedef enum {
  CTS_MODEL_YUV,
  CTS_MODEL_RGB,
  CTS_MODEL_GRAY,
} CtsModel;

typedef enum {
  CTS_TYPE_INTEGER,
  CTS_TYPE_FLOAT, /* of 16 or 32 bits; 0 to 1 is its range, and it may leave
                     that */
} CtsType;

/* Where a component lies. Sample x of a row is a bit field of the
 * little-endian word of @word_bytes that starts x words in. A format with words
 * of over 4 bytes says only its depth here, and is repacked for the kernels. */
typedef struct {
  guint8 plane, word_bytes, shift;
  guint8 bits; /* 0: the format lacks this component */
  guint8 type; /* a CtsType */
} CtsComponent;

typedef struct {
  const char *name; /* as in GStreamer's caps */
  CtsModel model;
  guint8 sub_x, sub_y; /* pixels for each chroma sample: 1 or 2 */
  CtsComponent components[4]; /* Y, U, V, A or R, G, B, A */
} CtsFormat;

/* Both return NULL where there is no such format. */
const CtsFormat *cts_format_find (const char *name);
const CtsFormat *cts_format_nth (guint index);

gboolean cts_format_is_subsampled (const CtsFormat *format);

typedef enum {
  CTS_SCAN_PROGRESSIVE,
  CTS_SCAN_INTERLEAVED, /* two fields, in alternate rows of every plane */
  /* Only the even or the odd rows of every plane are stored. Sizes and
   * positions still count the rows of the whole frame. */
  CTS_SCAN_TOP_FIELD,
  CTS_SCAN_BOTTOM_FIELD,
} CtsScan;

/* In the order of GstVideoTransferFunction. */
typedef enum {
  CTS_TRANSFER_UNKNOWN,
  CTS_TRANSFER_LINEAR,
  CTS_TRANSFER_GAMMA18,
  CTS_TRANSFER_GAMMA20,
  CTS_TRANSFER_GAMMA22,
  CTS_TRANSFER_BT709,
  CTS_TRANSFER_SMPTE240M,
  CTS_TRANSFER_SRGB,
  CTS_TRANSFER_GAMMA28,
  CTS_TRANSFER_LOG100,
  CTS_TRANSFER_LOG316,
  CTS_TRANSFER_BT2020_12,
  CTS_TRANSFER_ADOBE_RGB,
  CTS_TRANSFER_BT2020_10,
  CTS_TRANSFER_PQ,
  CTS_TRANSFER_HLG,
  CTS_TRANSFER_BT601,
} CtsTransfer;

/* In the order of GstVideoColorPrimaries. */
typedef enum {
  CTS_PRIMARIES_UNKNOWN,
  CTS_PRIMARIES_BT709,
  CTS_PRIMARIES_BT470M,
  CTS_PRIMARIES_BT470BG,
  CTS_PRIMARIES_SMPTE170M,
  CTS_PRIMARIES_SMPTE240M,
  CTS_PRIMARIES_FILM,
  CTS_PRIMARIES_BT2020,
  CTS_PRIMARIES_ADOBE_RGB,
  CTS_PRIMARIES_XYZ,
  CTS_PRIMARIES_DCI_P3,
  CTS_PRIMARIES_DISPLAY_P3,
  CTS_PRIMARIES_EBU3213,
} CtsPrimaries;

/* In nits. */
#define CTS_PQ_PEAK 10000
#define CTS_HLG_PEAK 1000

/* The light that R'G'B' stands for. */
typedef struct {
  CtsTransfer transfer;
  CtsPrimaries primaries;
  /* For HDR, in nits: the input's brightest light, or the most that the output
   * may have. 0 where none is stated. */
  double peak;
} CtsColorSpace;

gboolean cts_transfer_is_hdr (CtsTransfer transfer);

/* What the frames of a stream look like. */
typedef struct {
  const CtsFormat *format;
  int width, height;
  int par_n, par_d; /* pixel aspect ratio */
  double kr, kb; /* luma coefficients; unused for RGB */
  gboolean full_range;
  gboolean cosited_x, cosited_y; /* chroma on the first pixel, not between */
  CtsScan scan; /* the input's holds for the output too, unless deinterlaced */
  CtsColorSpace space;
  /* For scratch frames. Above 0, the codes are those of this depth, scaled to
   * 15 bits and set in the middle of 16, so that a filter's ringing survives.
   */
  int widened_bits;
  gboolean has_coverage; /* in one more plane, widened as floats would be */
} CtsLayout;

int cts_layout_n_planes (const CtsLayout *layout);
int cts_layout_row_bytes (const CtsLayout *layout, int plane);
int cts_layout_rows (const CtsLayout *layout, int plane);
gboolean cts_layout_is_one_field (const CtsLayout *layout);

/* Look-up tables: immutable, counted, and usable from any thread. */

#define CTS_MAX_LUT_1D 65536
#define CTS_MAX_LUT_3D 256

/* In the order in which they are applied. */
typedef enum {
  CTS_LUT_1D,
  CTS_LUT_3D,
  CTS_N_LUTS,
} CtsLutId;

typedef struct {
  int size; /* entries along each axis; 0 where there is no such table */
  float lo[3], hi[3]; /* the colours at the first and last entries */
  float *entries; /* R, G, B each; in 3D, red's index runs fastest */
} CtsLutTable;

typedef struct CtsLut CtsLut;

/* Copies the entries. */
CtsLut *cts_lut_new (const CtsLutTable tables[CTS_N_LUTS], GError **error);
CtsLut *cts_lut_ref (CtsLut *lut);
void cts_lut_unref (CtsLut *lut);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CtsLut, cts_lut_unref)

/* Settings. docs/properties.md gives their meanings. */

typedef enum {
  CTS_FILTER_AUTO,
  CTS_FILTER_POINT,
  CTS_FILTER_LINEAR,
  CTS_FILTER_CUBIC,
  CTS_FILTER_MITCHELL,
  CTS_FILTER_LANCZOS,
  CTS_FILTER_AREA,
} CtsFilter;

typedef enum {
  CTS_ADDRESS_SAME = -1, /* address_y only */
  CTS_ADDRESS_AUTO,
  CTS_ADDRESS_WRAP,
  CTS_ADDRESS_CLAMP,
  CTS_ADDRESS_MIRROR,
  CTS_ADDRESS_BORDER,
} CtsAddress;

typedef enum {
  CTS_READ_AUTO,
  CTS_READ_ELEMENT_TYPE,
  CTS_READ_NORMALIZED_FLOAT,
} CtsReadMode;

typedef enum {
  CTS_FIT_CONTAIN,
  CTS_FIT_COVER,
  CTS_FIT_STRETCH,
} CtsFit;

/* In the order of GstVideoOrientationMethod. */
typedef enum {
  CTS_DIRECTION_IDENTITY,
  CTS_DIRECTION_90R,
  CTS_DIRECTION_180,
  CTS_DIRECTION_90L,
  CTS_DIRECTION_HORIZ,
  CTS_DIRECTION_VERT,
  CTS_DIRECTION_UL_LR,
  CTS_DIRECTION_UR_LL,
} CtsDirection;

gboolean cts_direction_swaps_axes (CtsDirection direction);

typedef enum {
  CTS_TEXTURE_AUTO,
  CTS_TEXTURE_PITCH,
  CTS_TEXTURE_ARRAY,
  CTS_TEXTURE_MIPMAP,
} CtsTextureMemory;

typedef enum {
  CTS_INPUT_FLAT,
  CTS_INPUT_EQUIRECT,
  CTS_INPUT_FISHEYE,
  CTS_INPUT_DUAL_FISHEYE,
  CTS_INPUT_EQUISOLID,
  CTS_INPUT_CUBEMAP,
  CTS_INPUT_EAC,
} CtsInputProjection;

typedef enum {
  CTS_OUTPUT_FLAT,
  CTS_OUTPUT_EQUIRECT,
  CTS_OUTPUT_CYLINDRICAL,
  CTS_OUTPUT_STEREOGRAPHIC,
  CTS_OUTPUT_FISHEYE,
} CtsOutputProjection;

typedef enum {
  CTS_LENS_NONE,
  CTS_LENS_PINHOLE,
  CTS_LENS_FISHEYE,
} CtsLensModel;

/* For gamma-mode and primaries-mode. */
typedef enum {
  CTS_CONVERT_AUTO,
  CTS_CONVERT_NEVER,
  CTS_CONVERT_ALWAYS,
} CtsConvertMode;

typedef enum {
  CTS_TONE_BT2390,
  CTS_TONE_CLIP,
} CtsToneMapping;

typedef enum {
  CTS_LUT_TETRAHEDRAL,
  CTS_LUT_TRILINEAR,
} CtsLutInterpolation;

/* A calibration in OpenCV's terms, with pixel centres at whole numbers.
 * Matrices are 3x3, by rows. */
typedef struct {
  CtsLensModel model;
  int width, height; /* 0 where none is stated */
  double camera[9];
  /* k1 k2 p1 p2 k3 k4 k5 k6 s1 s2 s3 s4 tau_x tau_y, or a fisheye's k1 to k4;
   * zeros after those given. */
  double distortion[14];
  gboolean has_rectification, has_projection;
  double rectification[9], projection[9];
  gboolean is_sensor_mode; /* a frame of another size is of another mode */
} CtsLens;

/* A warp given point by point: immutable, counted, and usable from any thread.
 */
typedef struct CtsRemapTable CtsRemapTable;

/* Takes @positions, from g_malloc(): for each pixel, by rows, the x and y at
 * which it reads, as OpenCV's remap has them. The size must suit a frame. */
CtsRemapTable *cts_remap_table_new (int width, int height, float *positions);
CtsRemapTable *cts_remap_table_ref (CtsRemapTable *map);
void cts_remap_table_unref (CtsRemapTable *map);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CtsRemapTable, cts_remap_table_unref)

/* An array property. */
typedef struct {
  int count; /* 0: not set. Values past the ninth are not kept */
  double values[9];
} CtsNumbers;

typedef struct {
  int x, y, width, height;
} CtsRect;

/* In the input frame's pixels. It may overhang the frame, or have no area. */
typedef struct {
  double x, y, width, height;
} CtsRegion;

typedef enum {
  CTS_CHANNELS_RGB,
  CTS_CHANNELS_BGR,
} CtsChannelOrder;

typedef enum {
  CTS_DEINTERLACE_BWDIF,
  CTS_DEINTERLACE_BOB,
} CtsDeinterlaceMethod;

typedef struct {
  CtsFilter filter;
  gboolean antialias;
  CtsAddress address, address_y;
  guint32 border_argb;
  CtsReadMode read_mode;
  CtsFit fit;
  double align_x, align_y;

  gboolean normalized_coords;
  CtsTextureMemory texture_memory;
  int max_anisotropy;

  CtsRect crop_meta; /* the crop meta; all zero where there is none */
  double crop_left, crop_right, crop_top, crop_bottom;
  gboolean has_region; /* it is placed, and not all that the crops leave */
  CtsRegion region;
  CtsDirection direction;
  CtsNumbers matrix;
  gboolean matrix_inverse;
  CtsNumbers src_corners, dest_corners;
  double zoom, rotation, pan_x, pan_y;

  CtsLens lens;
  CtsNumbers lens_size;
  double lens_balance;
  CtsInputProjection input_projection;
  CtsOutputProjection output_projection;
  CtsNumbers input_circle;
  double top_angle, bottom_angle;
  double input_fov, fov;
  double yaw, pitch, roll, input_yaw, input_pitch, input_roll;

  gboolean premultiplied_alpha;
  gboolean dither;
  gboolean linear_light;
  CtsConvertMode gamma_mode, primaries_mode;
  CtsToneMapping tone_mapping;
  double peak_luminance, reference_white;
  CtsLutInterpolation lut_interpolation;

  /* An input of one field becomes a progressive frame. Only `bob` minds which
   * field the layout names. */
  gboolean deinterlace;
  CtsDeinterlaceMethod deinterlace_method;

  CtsNumbers tensor_mean, tensor_std;
  CtsChannelOrder tensor_channels;

  /* NULL, or borrowed: a plan takes its own references. */
  CtsLut *lut;
  CtsRemapTable *map;
} CtsSettings;

/* Fills in the defaults. */
void cts_settings_init (CtsSettings *settings);

/* Copies @settings into @kept, which holds references to what they point to. */
void cts_settings_keep (CtsSettings *kept, const CtsSettings *settings);
void cts_settings_release (CtsSettings *kept);

/* The least and greatest value of the setting that has this property @name.
 * Leaves both alone for any other name. */
void cts_settings_get_range (const char *name, double *lo, double *hi);

/* Fails for a value that no frame size and no other setting could make good,
 * such as a singular matrix. cts_plan_new() finds bad combinations too. */
gboolean cts_settings_check (const CtsSettings *settings, GError **error);

/* The picture as it reaches placement, after cropping, any lens, map or
 * projection, and turning. */
typedef struct {
  double width, height;
  int par_n, par_d;
  /* A projected view: this is only its default size. It is made at the
   * output's, so `fit` does not apply. */
  gboolean projected;
} CtsShape;

gboolean cts_settings_get_shape (const CtsSettings *settings,
    const CtsLayout *in, CtsShape *shape, GError **error);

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
