/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The table of formats, and the plane sizes that follow from it. */
#include <string.h>

#include "plan/format.h"

/* clang-format off */
/* Components are { plane, word_bytes, shift, bits, type }. */
#define INTEGER CTS_TYPE_INTEGER
#define FLOAT(plane) { plane, 4, 0, 32, CTS_TYPE_FLOAT }
#define PLANE(plane, bits) { plane, ((bits) + 7) / 8, 0, bits, INTEGER }
#define PLANAR(p0, p1, p2, bits) \
  { PLANE (p0, bits), PLANE (p1, bits), PLANE (p2, bits) }
#define PLANAR_4(p0, p1, p2, bits) \
  { PLANE (p0, bits), PLANE (p1, bits), PLANE (p2, bits), PLANE (3, bits) }
#define TENS(a, b, c) { { 0, 4, 10 * (a), 10, INTEGER }, { 0, 4, 10 * (b), 10, INTEGER }, \
  { 0, 4, 10 * (c), 10, INTEGER }, { 0, 4, 30, 2, INTEGER } }
/* Luma, then pairs of chroma; deep samples fill the top of 16 bits. */
#define SEMI_8(u, v) { { 0, 1, 0, 8, INTEGER }, { 1, 2, 8 * (u), 8, INTEGER }, { 1, 2, 8 * (v), 8, INTEGER } }
#define SEMI_16(bits) { { 0, 2, 16 - (bits), bits, INTEGER }, \
  { 1, 4, 16 - (bits), bits, INTEGER }, { 1, 4, 32 - (bits), bits, INTEGER } }
/* One plane of bytes, given by each component's place in the word. */
#define BYTE(size, place) { 0, size, 8 * (place), 8, INTEGER }
#define BYTES_3(size, a, b, c) { BYTE (size, a), BYTE (size, b), BYTE (size, c) }
#define BYTES_4(a, b, c, d) { BYTE (4, a), BYTE (4, b), BYTE (4, c), BYTE (4, d) }
/* Words too long for the kernels; see plan/words/repack.h. */
#define LONG(size, bits) { 0, size, 0, bits, INTEGER }
#define LONG_4(bits) { LONG (8, bits), LONG (8, bits), LONG (8, bits), LONG (8, bits) }
#define V210_BYTES 16

/* In order of preference, where nothing else decides. */
static const CtsFormat formats[] = {
  { "NV12",       CTS_MODEL_YUV,  2, 2, SEMI_8 (0, 1) },
  { "NV21",       CTS_MODEL_YUV,  2, 2, SEMI_8 (1, 0) },
  { "I420",       CTS_MODEL_YUV,  2, 2, PLANAR (0, 1, 2, 8) },
  { "YV12",       CTS_MODEL_YUV,  2, 2, PLANAR (0, 2, 1, 8) },
  { "Y42B",       CTS_MODEL_YUV,  2, 1, PLANAR (0, 1, 2, 8) },
  { "NV16",       CTS_MODEL_YUV,  2, 1, SEMI_8 (0, 1) },
  { "YUY2",       CTS_MODEL_YUV,  2, 1, { BYTE (2, 0), BYTE (4, 1), BYTE (4, 3) } },
  { "UYVY",       CTS_MODEL_YUV,  2, 1, { BYTE (2, 1), BYTE (4, 0), BYTE (4, 2) } },
  { "Y444",       CTS_MODEL_YUV,  1, 1, PLANAR (0, 1, 2, 8) },
  { "VUYA",       CTS_MODEL_YUV,  1, 1, BYTES_4 (2, 1, 0, 3) },
  { "P010_10LE",  CTS_MODEL_YUV,  2, 2, SEMI_16 (10) },
  { "P012_LE",    CTS_MODEL_YUV,  2, 2, SEMI_16 (12) },
  { "P016_LE",    CTS_MODEL_YUV,  2, 2, SEMI_16 (16) },
  { "I420_10LE",  CTS_MODEL_YUV,  2, 2, PLANAR (0, 1, 2, 10) },
  { "I420_12LE",  CTS_MODEL_YUV,  2, 2, PLANAR (0, 1, 2, 12) },
  { "I422_10LE",  CTS_MODEL_YUV,  2, 1, PLANAR (0, 1, 2, 10) },
  { "I422_12LE",  CTS_MODEL_YUV,  2, 1, PLANAR (0, 1, 2, 12) },
  { "Y444_10LE",  CTS_MODEL_YUV,  1, 1, PLANAR (0, 1, 2, 10) },
  { "Y444_12LE",  CTS_MODEL_YUV,  1, 1, PLANAR (0, 1, 2, 12) },
  { "Y444_16LE",  CTS_MODEL_YUV,  1, 1, PLANAR (0, 1, 2, 16) },
  { "RGBA",       CTS_MODEL_RGB,  1, 1, BYTES_4 (0, 1, 2, 3) },
  { "BGRA",       CTS_MODEL_RGB,  1, 1, BYTES_4 (2, 1, 0, 3) },
  { "ARGB",       CTS_MODEL_RGB,  1, 1, BYTES_4 (1, 2, 3, 0) },
  { "ABGR",       CTS_MODEL_RGB,  1, 1, BYTES_4 (3, 2, 1, 0) },
  { "RGBx",       CTS_MODEL_RGB,  1, 1, BYTES_3 (4, 0, 1, 2) },
  { "BGRx",       CTS_MODEL_RGB,  1, 1, BYTES_3 (4, 2, 1, 0) },
  { "xRGB",       CTS_MODEL_RGB,  1, 1, BYTES_3 (4, 1, 2, 3) },
  { "xBGR",       CTS_MODEL_RGB,  1, 1, BYTES_3 (4, 3, 2, 1) },
  { "RGB",        CTS_MODEL_RGB,  1, 1, BYTES_3 (3, 0, 1, 2) },
  { "BGR",        CTS_MODEL_RGB,  1, 1, BYTES_3 (3, 2, 1, 0) },
  { "RGBP",       CTS_MODEL_RGB,  1, 1, PLANAR (0, 1, 2, 8) },
  { "BGRP",       CTS_MODEL_RGB,  1, 1, PLANAR (2, 1, 0, 8) },
  { "GBR",        CTS_MODEL_RGB,  1, 1, PLANAR (2, 0, 1, 8) },
  { "GBRA",       CTS_MODEL_RGB,  1, 1, PLANAR_4 (2, 0, 1, 8) },
  { "GBR_10LE",   CTS_MODEL_RGB,  1, 1, PLANAR (2, 0, 1, 10) },
  { "GBR_12LE",   CTS_MODEL_RGB,  1, 1, PLANAR (2, 0, 1, 12) },
  { "GBR_16LE",   CTS_MODEL_RGB,  1, 1, PLANAR (2, 0, 1, 16) },
  { "RGB10A2_LE", CTS_MODEL_RGB,  1, 1, TENS (0, 1, 2) },
  { "BGR10A2_LE", CTS_MODEL_RGB,  1, 1, TENS (2, 1, 0) },
  { "GRAY8",      CTS_MODEL_GRAY, 1, 1, { PLANE (0, 8) } },
  { "GRAY16_LE",  CTS_MODEL_GRAY, 1, 1, { PLANE (0, 16) } },
  { "YVYU",       CTS_MODEL_YUV,  2, 1, { BYTE (2, 0), BYTE (4, 3), BYTE (4, 1) } },
  { "NV24",       CTS_MODEL_YUV,  1, 1, SEMI_8 (0, 1) },
  { "AYUV",       CTS_MODEL_YUV,  1, 1, BYTES_4 (1, 2, 3, 0) },
  { "A420",       CTS_MODEL_YUV,  2, 2, PLANAR_4 (0, 1, 2, 8) },
  { "Y410",       CTS_MODEL_YUV,  1, 1, TENS (1, 0, 2) },
  { "Y210",       CTS_MODEL_YUV,  2, 1, { LONG (4, 10), LONG (8, 10), LONG (8, 10) } },
  { "v210",       CTS_MODEL_YUV,  2, 1, { LONG (V210_BYTES, 10), LONG (V210_BYTES, 10), LONG (V210_BYTES, 10) } },
  { "ARGB64",     CTS_MODEL_RGB,  1, 1, LONG_4 (16) },
  { "RGBA64_LE",  CTS_MODEL_RGB,  1, 1, LONG_4 (16) },
};

static const struct {
  const char *name;
  CtsPacking packing;
} packings[] = {
  { "Y210",      { { 0, 1, 0, 2 }, { 2, 6, 10 } } },
  { "v210",      { { 1, 0, 2, 0 }, { 4, 0, 10 } } },
  { "ARGB64",    { { 3, 0, 1, 2 }, { 2, 0, 16 } } },
  { "RGBA64_LE", { { 0, 1, 2, 3 }, { 2, 0, 16 } } },
};

static const CtsFormat deep_alpha_formats[] = {
  { "planar 16-bit YUVA", CTS_MODEL_YUV, 1, 1, PLANAR_4 (0, 1, 2, 16) },
  { "planar 16-bit RGBA", CTS_MODEL_RGB, 1, 1, PLANAR_4 (0, 1, 2, 16) },
};

/* By precision, model and alpha. */
#define WORDS(...) { { 0, 2, 0, 16, INTEGER }, { 1, 4, 0, 16, INTEGER }, { 1, 4, 16, 16, INTEGER }, __VA_ARGS__ }
#define FLOATS(...) { FLOAT (0), FLOAT (1), FLOAT (2), __VA_ARGS__ }
#define SCRATCH(name, model, components, alpha) { \
  { name, model, 1, 1, components () }, { name " with alpha", model, 1, 1, components (alpha) } }
static const CtsFormat scratch_formats[2][3][2] = {
  { SCRATCH ("16-bit YUV", CTS_MODEL_YUV, WORDS, PLANE (2, 16)),
    SCRATCH ("16-bit RGB", CTS_MODEL_RGB, WORDS, PLANE (2, 16)),
    { { "16-bit grey", CTS_MODEL_GRAY, 1, 1, { PLANE (0, 16) } } } },
  { SCRATCH ("float YUV", CTS_MODEL_YUV, FLOATS, FLOAT (3)),
    SCRATCH ("float RGB", CTS_MODEL_RGB, FLOATS, FLOAT (3)),
    { { "float grey", CTS_MODEL_GRAY, 1, 1, { FLOAT (0) } } } },
};
static const CtsFormat subsampled_scratch_formats[2] = {
  { "16-bit 4:2:2", CTS_MODEL_YUV, 2, 1, WORDS () },
  { "16-bit 4:2:0", CTS_MODEL_YUV, 2, 2, WORDS () },
};
/* clang-format on */

const CtsFormat *
cts_format_nth (guint index)
{
  return index < G_N_ELEMENTS (formats) ? &formats[index] : NULL;
}

const CtsFormat *
cts_format_find (const char *name)
{
  for (guint i = 0; name && i < G_N_ELEMENTS (formats); i++)
    if (strcmp (formats[i].name, name) == 0)
      return &formats[i];
  return NULL;
}

const CtsFormat *
cts_format_scratch (CtsModel model, gboolean alpha, gboolean floats)
{
  return &scratch_formats[!!floats][model][!!alpha];
}

const CtsFormat *
cts_format_scratch_subsampled (int sub_y)
{
  return &subsampled_scratch_formats[sub_y - 1];
}

const CtsFormat *
cts_format_deep_alpha (CtsModel model)
{
  return &deep_alpha_formats[model];
}

const CtsPacking *
cts_format_get_packing (const CtsFormat *format)
{
  for (guint i = 0;
       format->components[1].word_bytes > 4 && i < G_N_ELEMENTS (packings); i++)
    if (strcmp (packings[i].name, format->name) == 0)
      return &packings[i].packing;
  return NULL;
}

CtsLanes
cts_format_get_lanes (const CtsFormat *format)
{
  const CtsPacking *packing = cts_format_get_packing (format);
  const CtsComponent first = format->components[0];

  if (packing)
    return packing->lanes;
  if (first.bits == 8)
    return (CtsLanes){ 1, 0, 8 };
  return (CtsLanes){ first.word_bytes, first.word_bytes == 2 ? first.shift : 0,
    first.bits };
}

int
cts_layout_needed_bits (const CtsLayout *layout)
{
  return layout->is_item ? 8 : layout->format->components[0].bits;
}

int
cts_layout_n_planes (const CtsLayout *layout)
{
  int n = 0;
  for (int c = 0; c < 4; c++)
    n = MAX (n, layout->format->components[c].plane + 1);
  return n + !!layout->has_coverage;
}

/* A plane's extent along axis @a: bytes across, or rows down. */
static int
plane_extent (const CtsLayout *layout, int plane, int a)
{
  if (layout->has_coverage && plane == cts_layout_n_planes (layout) - 1)
    return a ? layout->height : 2 * layout->width;

  int extent = 0;
  for (int c = 0; c < 4; c++) {
    CtsComponent component = layout->format->components[c];
    if (!component.bits || component.plane != plane)
      continue;
    int n = cts_div_up (a ? layout->height : layout->width,
        cts_format_sub (layout->format, c, a));
    if (!a && component.word_bytes == V210_BYTES)
      n = cts_div_up (layout->width, 6);
    extent = MAX (extent, a ? n : n * component.word_bytes);
  }
  return extent;
}

int
cts_layout_row_bytes (const CtsLayout *layout, int plane)
{
  return plane_extent (layout, plane, 0);
}

gboolean
cts_layout_is_one_field (const CtsLayout *layout)
{
  return layout->scan == CTS_SCAN_TOP_FIELD ||
      layout->scan == CTS_SCAN_BOTTOM_FIELD;
}

int
cts_layout_rows (const CtsLayout *layout, int plane)
{
  return cts_div_up (plane_extent (layout, plane, 1),
      cts_layout_is_one_field (layout) ? 2 : 1);
}

gsize
cts_layout_count_bytes (const CtsLayout *layout)
{
  gsize bytes = 0;
  for (int plane = 0; plane < cts_layout_n_planes (layout); plane++)
    bytes += (gsize) cts_layout_row_bytes (layout, plane) *
        cts_layout_rows (layout, plane);
  return bytes;
}

gboolean
cts_format_is_subsampled (const CtsFormat *format)
{
  return format->sub_x > 1 || format->sub_y > 1;
}
