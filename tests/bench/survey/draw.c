/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Random jobs, in about the proportions in which people ask for them. A seed
 * gives the same jobs everywhere, so no expression here draws twice. */
#include "survey.h"

#include <math.h>
#include <string.h>

#define PICK(draw, array) \
  ((array)[between (draw, 0, (int) G_N_ELEMENTS (array) - 1)])
#define ONE_OF(draw, ...) PICK (draw, ((const char *const[]){ __VA_ARGS__ }))

typedef struct {
  int width, height;
} Size;

typedef struct {
  const char *format;
  Size size;
  const char *colorimetry; /* NULL: the benchmark's default */
} Frame;

typedef struct {
  GRand *rand;
  Frame in, out;
  GString *properties;
} Draw;

/* An entry that is repeated is that much more likely. */
static const char *const common_formats[] = { "NV12", "NV12", "NV12", "NV12",
  "NV12", "I420", "P010_10LE", "P010_10LE", "RGBA", "BGRx", "BGRA", "RGB" };
static const char *const all_formats[] = { "NV12", "NV21", "I420", "YV12",
  "Y42B", "YUY2", "UYVY", "Y444", "VUYA", "P010_10LE", "P012_LE", "P016_LE",
  "I420_10LE", "I420_12LE", "I422_10LE", "I422_12LE", "Y444_10LE", "Y444_12LE",
  "Y444_16LE", "RGBA", "BGRA", "ARGB", "ABGR", "RGBx", "BGRx", "RGB", "BGR",
  "RGBP", "BGRP", "GBR", "GBRA", "GBR_10LE", "GBR_12LE", "GBR_16LE",
  "RGB10A2_LE", "BGR10A2_LE", SURVEY_STUDIO_FORMATS };
static const char *const hdr_formats[] = { "P010_10LE", "P010_10LE",
  "P010_10LE", "P010_10LE", "I420_10LE", "I422_10LE", "P012_LE", "Y444_16LE" };

static const Size in_sizes[] = { { 1920, 1080 }, { 1920, 1080 }, { 1920, 1080 },
  { 1920, 1080 }, { 1920, 1200 }, { 2048, 1536 }, { 2560, 1440 },
  { 2688, 1520 }, { 3840, 2160 }, { 3840, 2160 }, { 3840, 2160 },
  { 3840, 2160 }, { 4096, 2160 }, { 4032, 3024 }, { 5120, 2880 },
  { 7680, 4320 } };
static const Size sphere_sizes[] = { { 3840, 1920 }, { 5760, 2880 },
  { 7680, 3840 } };
static const Size out_sizes[] = { { 256, 144 }, { 320, 180 }, { 426, 240 },
  { 512, 512 }, { 640, 360 }, { 640, 360 }, { 640, 640 }, { 854, 480 },
  { 960, 540 }, { 1280, 720 }, { 1280, 720 }, { 1280, 720 }, { 1920, 1080 },
  { 1920, 1080 }, { 1920, 1080 }, { 1920, 1080 }, { 2560, 1440 },
  { 3840, 2160 }, { 3840, 2160 } };

static int
between (Draw *draw, int low, int high)
{
  return g_rand_int_range (draw->rand, low, high + 1);
}

static gboolean
chance (Draw *draw, int percent)
{
  return between (draw, 1, 100) <= percent;
}

static double
real (Draw *draw, double low, double high)
{
  return g_rand_double_range (draw->rand, low, high);
}

#define SET(draw, ...) \
  g_string_append_printf ((draw)->properties, " " __VA_ARGS__)

/* Frames */

/* By name, since an older GStreamer does not know every format. */
static gboolean
is_rgb (const Frame *frame)
{
  return strstr (frame->format, "RGB") || strstr (frame->format, "BGR") ||
      strstr (frame->format, "GBR");
}

static gboolean
keeps_size (const Draw *draw)
{
  return draw->in.size.width == draw->out.size.width &&
      draw->in.size.height == draw->out.size.height;
}

static Size
turned (Size size)
{
  return (Size){ size.height, size.width };
}

static const char *
any_format (Draw *draw)
{
  return chance (draw, 60) ? PICK (draw, common_formats)
                           : PICK (draw, all_formats);
}

static void
draw_frames (Draw *draw)
{
  gboolean portrait = chance (draw, 20);
  Frame *in = &draw->in, *out = &draw->out;

  in->format = any_format (draw);
  out->format = chance (draw, 45) ? in->format : any_format (draw);
  in->size = PICK (draw, in_sizes);
  if (portrait)
    in->size = turned (in->size);
  do {
    out->size = PICK (draw, out_sizes);
    if (chance (draw, 10)) {
      out->size.width = 2 * between (draw, 128, 1500);
      out->size.height = out->size.width * 9 / 32 * 2;
    } else if (chance (draw, 1)) {
      out->size = (Size){ 7680, 4320 };
    }
    if (portrait != chance (draw, 10))
      out->size = turned (out->size);
  } while (keeps_size (draw));
}

/* Settings that leave the job's kind as it is */

static void
draw_sampler (Draw *draw)
{
  if (chance (draw, 10))
    SET (draw, "antialias=false");
  if (chance (draw, 20))
    SET (draw, "address-mode=%s",
        ONE_OF (draw, "wrap", "clamp", "mirror", "border"));
  if (chance (draw, 4))
    SET (draw, "address-mode-y=%s",
        ONE_OF (draw, "auto", "wrap", "clamp", "mirror", "border"));
  if (chance (draw, 5))
    SET (draw, "border-color=0xff%06x", between (draw, 0, 0xffffff));
  if (chance (draw, 15))
    SET (draw, "read-mode=%s",
        ONE_OF (draw, "element-type", "normalized-float"));
  if (chance (draw, 3))
    SET (draw, "premultiplied-alpha=true");
  if (chance (draw, 4))
    SET (draw, "dither=false");
}

static void
draw_crop (Draw *draw)
{
  static const char *const sides[] = { "left", "top", "right", "bottom" };
  gboolean normalized = chance (draw, 25);

  if (normalized)
    SET (draw, "normalized-coords=true");
  for (int i = 0; i < 4; i++) {
    int length = i % 2 ? draw->in.size.height : draw->in.size.width;

    if (normalized)
      SET (draw, "crop-%s=%.2f", sides[i], real (draw, 0, 0.25));
    else
      SET (draw, "crop-%s=%d", sides[i], between (draw, 0, length / 4));
  }
}

static void
draw_placement (Draw *draw)
{
  if (chance (draw, 20))
    SET (draw, "fit=%s", ONE_OF (draw, "cover", "stretch"));
  if (chance (draw, 4))
    SET (draw, "align-%s", ONE_OF (draw, "x=0", "x=1", "y=0", "y=1"));
  if (chance (draw, 8)) {
    SET (draw, "video-direction=%s", ONE_OF (draw, "180", "horiz", "vert"));
  } else if (chance (draw, 8)) {
    SET (draw, "video-direction=%s",
        ONE_OF (draw, "90r", "90r", "90l", "90l", "ul-lr", "ur-ll"));
    draw->out.size = turned (draw->out.size);
  }
  if (chance (draw, 12)) {
    draw_crop (draw);
  } else if (chance (draw, 10)) {
    SET (draw, "zoom=%.2f", real (draw, 0.7, 3));
    SET (draw, "pan-x=%.1f", real (draw, -40, 40));
    SET (draw, "pan-y=%.1f", real (draw, -40, 40));
  }
}

static void
draw_separable (Draw *draw)
{
  if (chance (draw, 30))
    SET (draw, "filter-mode=%s",
        ONE_OF (draw, "point", "linear", "linear", "cubic", "mitchell",
            "lanczos", "area"));
  draw_sampler (draw);
  draw_placement (draw);
}

/* A change of matrix or of range. */
static void
draw_matrix (Draw *draw)
{
  Frame *frame = chance (draw, 50) ? &draw->in : &draw->out;

  if (chance (draw, 15) && !is_rgb (frame))
    frame->colorimetry = ONE_OF (draw, "bt601", "1:4:7:1");
}

/* Colour */

static void
draw_hdr_to_sdr (Draw *draw)
{
  draw->in.format = PICK (draw, hdr_formats);
  draw->in.colorimetry = ONE_OF (draw, "bt2100-pq", "bt2100-hlg");
  draw->out.colorimetry = is_rgb (&draw->out) ? "sRGB" : "bt709";
  if (chance (draw, 15))
    SET (draw, "tone-mapping=clip");
  if (chance (draw, 15))
    SET (draw, "peak-luminance=%s", ONE_OF (draw, "600", "4000"));
  if (chance (draw, 10))
    SET (draw, "reference-white=100");
}

static void
draw_to_hdr (Draw *draw)
{
  gboolean pq = chance (draw, 50);

  draw->out.format = PICK (draw, hdr_formats);
  draw->out.colorimetry = pq ? "bt2100-pq" : "bt2100-hlg";
  if (chance (draw, 40)) {
    draw->in.format = PICK (draw, hdr_formats);
    draw->in.colorimetry = pq ? "bt2100-hlg" : "bt2100-pq";
  }
}

static void
draw_within_sdr (Draw *draw)
{
  if (is_rgb (&draw->in))
    draw->in.format = "NV12";
  draw->in.colorimetry = "bt2020";
  draw->out.colorimetry = is_rgb (&draw->out) ? "sRGB" : "bt709";
  if (chance (draw, 30)) {
    draw->in.colorimetry = "bt601";
    SET (draw, "primaries-mode=fast");
  }
  if (chance (draw, 30))
    SET (draw, "gamma-mode=remap");
}

static void
draw_colour (Draw *draw)
{
  int which = between (draw, 1, 100);

  if (which <= 45) {
    draw_hdr_to_sdr (draw);
  } else if (which <= 57) {
    draw_to_hdr (draw);
  } else if (which <= 70) {
    draw_within_sdr (draw);
  } else {
    SET (draw, "lut-file=look.cube");
    if (chance (draw, 25))
      SET (draw, "lut-interpolation=trilinear");
  }
}

/* Warps */

static void
draw_keystone (Draw *draw)
{
  gboolean source = chance (draw, 50);
  Size size = source ? draw->in.size : draw->out.size;

  SET (draw, "%s-corners=", source ? "src" : "dest");
  for (int corner = 0; corner < 4; corner++) {
    int x = between (draw, 0, size.width / 8);
    int y = between (draw, 0, size.height / 8);

    g_string_append_printf (draw->properties, "%c%d,%d", corner ? ',' : '<',
        corner == 1 || corner == 2 ? size.width - x : x,
        corner >= 2 ? size.height - y : y);
  }
  g_string_append_c (draw->properties, '>');
}

/* A stabiliser's: the output is filled, turned a little and moved. */
static void
draw_affine (Draw *draw)
{
  Size in = draw->in.size, out = draw->out.size;
  double scale = 1.1 *
      MAX ((double) out.width / in.width, (double) out.height / in.height);
  double angle = real (draw, 0.01, 0.08);
  double c = scale * cos (angle), s = scale * sin (angle);

  SET (draw, "matrix=<%.4f,%.4f,%.1f,%.4f,%.4f,%.1f>", c, -s,
      (out.width - c * in.width + s * in.height) / 2, s, c,
      (out.height - s * in.width - c * in.height) / 2);
}

/* The view stays clear of the poles, even in portrait. */
static void
draw_view (Draw *draw)
{
  if (chance (draw, 60)) {
    draw->in.size = PICK (draw, sphere_sizes);
    SET (draw, "input-projection=equirect yaw=%d", between (draw, -180, 180));
    SET (draw, "pitch=%d", between (draw, -20, 20));
  } else {
    SET (draw, "input-projection=fisheye input-pitch=-90 yaw=%d",
        between (draw, -180, 180));
    SET (draw, "pitch=%d", between (draw, -60, -30));
  }
  if (chance (draw, 50))
    SET (draw, "fov=%d", between (draw, 40, 90));
  if (chance (draw, 20))
    SET (draw, "roll=%d", between (draw, -15, 15));
}

static void
draw_warp (Draw *draw)
{
  int which = between (draw, 1, 100);

  if (which <= 65 && chance (draw, 35))
    draw->out.size = draw->in.size;
  if (which <= 25) {
    SET (draw, "rotation=%.1f", real (draw, 0.5, 45));
    draw_placement (draw);
  } else if (which <= 35) {
    draw_affine (draw);
  } else if (which <= 65) {
    SET (draw, "lens-file=lens.yaml");
    if (chance (draw, 30))
      SET (draw, "lens-balance=%s", ONE_OF (draw, "0", "0.5", "1"));
  } else if (which <= 75 && draw->out.size.width < draw->in.size.width) {
    draw_keystone (draw);
  } else {
    draw_view (draw);
  }
}

/* A floor at full size along the bottom, with its horizon a quarter of the way
 * down. */
static void
draw_horizon (Draw *draw)
{
  Size in = draw->in.size, out = draw->out.size;
  double horizon = out.height / 4.0, drop = out.height - horizon;

  SET (draw, "matrix=<%.0f,%d,%.0f,0,%d,%.0f,0,1,%.1f> matrix-inverse=true",
      drop, in.width / 2, -(drop * out.width + horizon * in.width) / 2,
      in.height, -drop * drop - horizon * in.height, -horizon);
}

static void
draw_whole_sphere (Draw *draw)
{
  int which = between (draw, 1, 4);
  Size *out = &draw->out.size;

  draw->in.size = PICK (draw, sphere_sizes);
  SET (draw, "input-projection=%s",
      which == 1 ? "dual-fisheye input-fov=195"
                 : ONE_OF (draw, "equirect", "equirect", "eac", "cubemap"));
  if (which <= 2) {
    out->width = MAX (out->width, 288);
    out->height = out->width / 4 * 2;
    SET (draw, "output-projection=%s",
        ONE_OF (draw, "equirect", "equirect", "cylindrical"));
    SET (draw, "input-roll=%d", between (draw, 1, 20));
  } else if (which == 3) {
    SET (draw, "pitch=%d", between (draw, -90, -60));
  } else {
    SET (draw, "output-projection=%s pitch=-90 fov=%d",
        ONE_OF (draw, "stereographic", "fisheye"), between (draw, 180, 280));
  }
}

static void
draw_extreme (Draw *draw)
{
  int which = between (draw, 1, 100);

  if (which <= 20) {
    draw_warp (draw);
    SET (draw, "filter-mode=%s",
        ONE_OF (draw, "point", "mitchell", "lanczos", "area"));
  } else if (which <= 35) {
    draw->out.size = draw->in.size;
    draw_keystone (draw);
  } else if (which <= 43) {
    draw_horizon (draw);
  } else if (which <= 70) {
    draw_whole_sphere (draw);
  } else {
    if (which <= 92)
      draw_warp (draw);
    if (which <= 85 || which > 92)
      draw_colour (draw);
    if (which > 85)
      SET (draw, "linear-light=true");
  }
  draw_sampler (draw);
}

/* Returns the kind. */
static const char *
draw_job (Draw *draw)
{
  int which = between (draw, 1, 100);

  draw_frames (draw);
  if (which <= 12) {
    draw->out.size = draw->in.size;
    while (g_str_equal (draw->in.format, draw->out.format))
      draw->out.format = any_format (draw);
    draw_matrix (draw);
    return "convert";
  }
  if (which <= 58) {
    if (chance (draw, 65))
      draw_separable (draw);
    draw_matrix (draw);
    if (draw->properties->len)
      return "sampler";
    return g_str_equal (draw->in.format, draw->out.format) ? "scale" : "format";
  }
  if (which <= 70) {
    draw_colour (draw);
    if (chance (draw, 30))
      draw->out.size = draw->in.size;
    else if (chance (draw, 50))
      draw_separable (draw);
    return "colour";
  }
  if (which <= 87) {
    draw_warp (draw);
    if (chance (draw, 25))
      SET (draw, "filter-mode=linear");
    draw_sampler (draw);
    return "warp";
  }
  if (which <= 91) {
    SET (draw, "linear-light=true");
    draw_separable (draw);
    return "light";
  }
  draw_extreme (draw);
  return "extreme";
}

/* Makes the job's output a model's input. */
static void
draw_tensor (Draw *draw)
{
  static const Size sizes[] = { { 224, 224 }, { 416, 416 }, { 640, 384 },
    { 640, 640 }, { 640, 640 }, { 1024, 1024 } };

  draw->out.format = ONE_OF (draw, "float16", "float16", "float32", "float32",
      "float32_hwc", "uint8", "uint8_hwc");
  draw->out.size = PICK (draw, sizes);
  draw->out.colorimetry = NULL;
}

static char *
describe (const Frame *frame)
{
  return g_strdup_printf ("%s %dx%d%s%s", frame->format, frame->size.width,
      frame->size.height, frame->colorimetry ? ",colorimetry=" : "",
      frame->colorimetry ? frame->colorimetry : "");
}

char *
survey_draw (GRand *rand)
{
  g_autoptr (GString) properties = g_string_new (NULL);
  Draw draw = { .rand = rand, .properties = properties };
  const char *kind = draw_job (&draw);

  /* Corners and matrices are drawn for the output's size. */
  if (chance (&draw, 10) && !strchr (properties->str, '<')) {
    draw_tensor (&draw);
    if (g_str_equal (kind, "convert") || g_str_equal (kind, "scale"))
      kind = "format";
  }
  g_autofree char *in = describe (&draw.in);
  g_autofree char *out = describe (&draw.out);

  return g_strdup_printf ("%s: %s > %s%s", kind, in, out, properties->str);
}
