/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "pattern.h"

#include "reference/color/coding.h"
#include "zoneplate.h"

#include <math.h>

/* Random bits for each place. GRand takes seconds to fill 8K frames. */
static guint32
scramble (guint32 seed, int c, int x, int y)
{
  guint64 bits = ((guint64) seed << 34 | (guint64) c << 32 | (guint64) y << 16 |
                     (guint64) x) +
      1;

  for (int i = 0; i < 2; i++) {
    bits *= G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);
    bits ^= bits >> 29;
  }
  return (guint32) (bits >> 24);
}

static int
noise_code (guint32 seed, int c, int x, int y, int max)
{
  guint32 patch = c == REF_ALPHA ? scramble (~seed, c, x / 9, y / 7) % 4 : 2;

  if (patch < 2)
    return (int) patch * max;
  return (int) (scramble (seed, c, x, y) & max);
}

/* From -0.5 to 0.5: random at the corners of cells, and linear between. */
static double
octave (guint32 seed, int c, int x, int y, int cell)
{
  double fx = (double) (x % cell) / cell, fy = (double) (y % cell) / cell;
  double sum = 0;

  for (int dy = 0; dy < 2; dy++)
    for (int dx = 0; dx < 2; dx++)
      sum += (dx ? fx : 1 - fx) * (dy ? fy : 1 - fy) *
          (scramble (seed + cell, c, x / cell + dx, y / cell + dy) & 0xffff);
  return sum / 0xffff - 0.5;
}

/* Equal power in every octave is the 1/f of natural pictures. */
static int
scene_code (guint32 seed, int c, int x, int y, int max)
{
  double value = c == REF_ALPHA ? 0.8 : 0.5;

  for (int cell = 2; cell <= 64; cell *= 2)
    value += 0.25 * octave (seed, c, x, y, cell);
  return (int) (CLAMP (value, 0, 1) * max);
}

static gboolean
is_near_edge (const GstVideoInfo *info, int c, int x, int y)
{
  x <<= info->finfo->w_sub[c];
  y <<= info->finfo->h_sub[c];
  return x < 8 || y < 8 || x >= info->width - 8 || y >= info->height - 8;
}

static int
bar_code (const RefImage *image, int c, int x)
{
  static const guint32 colors[] = { 0xffffffff, 0xffbfbf00, 0xff00bfbf,
    0xff00bf00, 0xffbf00bf, 0xffbf0000, 0xff0000bf, 0xff000000 };

  return (int) ref_color_code (
      colors[x * 8 / image->components[c].width], &image->info, c);
}

static int
code_at (
    Pattern pattern, const RefImage *image, guint32 seed, int c, int x, int y)
{
  int max = (1 << GST_VIDEO_INFO_COMP_DEPTH (&image->info, c)) - 1;
  int middle = (max + 1) / 2;

  switch (pattern) {
    case PATTERN_NOISE:
      return noise_code (seed, c, x, y, max);
    case PATTERN_EXTREMES:
      return scramble (seed, c, x / 2, y / 2) & 1 ? max : 0;
    case PATTERN_FLAT:
      return (int) (scramble (seed, c, 0, 0) & max);
    case PATTERN_WHITE:
      return max;
    case PATTERN_LUMA_235:
      return c == 0 ? 235 : middle;
    case PATTERN_BARS:
      return bar_code (image, c, x);
    case PATTERN_0_200:
      return x % 2 * 200;
    case PATTERN_0_255:
      return x % 2 * 255;
    case PATTERN_CHROMA_RAMP:
      return c == 1 ? (64 + 8 * x) & max : middle;
    case PATTERN_LUMA_RAMP:
      return c == 0 ? x & max : middle;
    case PATTERN_STROKES:
      return (x + y / 3) % 23 < 2 ? max : 0;
    case PATTERN_SCENE:
      return scene_code (seed, c, x, y, max);
    case PATTERN_PREMULTIPLIED:
      return (c == REF_ALPHA ? max : scene_code (seed, c, x, y, max)) *
          scene_code (seed, REF_ALPHA, x, y, 200) / 255;
    case PATTERN_CHECKERBOARD:
      return (x + y) % 2 * max;
    case PATTERN_DOT:
      return (x == image->components[c].width / 2 &&
                 y == image->components[c].height / 2) *
          max;
    case PATTERN_FRAMED:
      return is_near_edge (&image->info, c, x, y)
          ? noise_code (seed, c, x, y, max)
          : middle;
    case PATTERN_FIELDS:
      return y % 2 ? middle + middle / 2 : middle / 2;
    case PATTERN_BLACK_AND_WHITE:
      return (int) ref_color_code (
          (x + y) % 2 ? 0xffffffff : 0xff000000, &image->info, c);
    default:
      return middle;
  }
}

static void
draw_zone_plate (RefComponent *luma)
{
  gsize size = (gsize) luma->width * luma->height;
  g_autofree guint8 *plate = g_malloc (size);

  zone_plate_draw (plate, luma->width, luma->width, luma->height);
  for (gsize i = 0; i < size; i++)
    luma->codes[i] = plate[i];
}

RefImage *
pattern_new (Pattern pattern, const GstVideoInfo *info, guint32 seed)
{
  RefImage *image = ref_image_new (info);

  for (int c = 0; c < image->n_components; c++) {
    const RefComponent *component = &image->components[c];
    double *code = component->codes;

    for (int y = 0; y < component->height; y++)
      for (int x = 0; x < component->width; x++, code++)
        *code = pattern == PATTERN_BARS && y > 0
            ? code[-component->width]
            : code_at (pattern, image, seed, c, x, y);
  }
  if (pattern == PATTERN_ZONE_PLATE)
    draw_zone_plate (&image->components[0]);
  return image;
}

RefImage *
pattern_new_moving (const GstVideoInfo *info, guint32 seed, int frame)
{
  RefImage *image = ref_image_new (info);

  for (int c = 0; c < image->n_components; c++) {
    const RefComponent *component = &image->components[c];
    const int max = ref_max_code (info, c);
    double *code = component->codes;

    for (int y = 0; y < component->height; y++)
      for (int x = 0; x < component->width; x++) {
        const guint32 kind = scramble (seed, 0, x / 5, y / 9) % 3;

        *code++ = kind == 2
            ? scene_code (seed, c, x + 2 * frame + y % 2, y + frame, max)
            : noise_code (seed + kind * frame, c, x, y, max);
      }
  }
  return image;
}
