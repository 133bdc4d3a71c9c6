/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A part of cts.h: what a frame holds, and how. */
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
  /* Its codes lie half a step off those, so that none is midway between two of
   * that depth, and a colour rounds as it would have without this frame. */
  gboolean is_staggered;
  gboolean has_coverage; /* in one more plane, widened as floats would be */
  gboolean is_item; /* of a tensor, whose tolerance is that of 8 bits */
} CtsLayout;

int cts_layout_n_planes (const CtsLayout *layout);
int cts_layout_row_bytes (const CtsLayout *layout, int plane);
int cts_layout_rows (const CtsLayout *layout, int plane);
gboolean cts_layout_is_one_field (const CtsLayout *layout);

G_END_DECLS
