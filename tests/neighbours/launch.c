/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Random launch lines. Caps are pinned after every element, since the scalers
 * are documented to choose differently where they are left open. */
#include "neighbours.h"

#include <string.h>

#define FORMATS "I420|I420|I420|YV12|NV12|Y444|YUY2|RGBA|BGRx|RGB"
/* BT.601 at full range, which jpegdec asks of everything upstream. */
#define JPEG_COLORIMETRY "1:4:0:0"

/* A line so far, and the frames at its end. */
typedef struct {
  GRand *rand;
  GString *text;
  const char *format, *colorimetry;
  int width, height;
  gboolean may_have_crop_meta, ignores_strides;
  int n_names;
} Launch;

static int
between (Launch *launch, int least, int most)
{
  return g_rand_int_range (launch->rand, least, most + 1);
}

static const char *
one_of (Launch *launch, const char *alternatives)
{
  g_auto (GStrv) words = g_strsplit (alternatives, "|", 0);

  return g_intern_string (
      words[between (launch, 0, (int) g_strv_length (words) - 1)]);
}

static gboolean
is_rgb (const Launch *launch)
{
  return strchr (launch->format, 'R') != NULL;
}

/* Limited BT.601 is left out: between it and JPEG_COLORIMETRY, where only the
 * range differs, videoconvertscale converts nothing. */
static void
choose_format (Launch *launch)
{
  launch->format = one_of (launch, FORMATS);
  launch->colorimetry =
      one_of (launch, is_rgb (launch) ? "sRGB" : "bt709|" JPEG_COLORIMETRY);
}

static void
add_caps (Launch *launch)
{
  g_string_append_printf (launch->text,
      " ! video/x-raw,format=%s,width=%d,height=%d,colorimetry=%s,"
      "pixel-aspect-ratio=1/1",
      launch->format, launch->width, launch->height, launch->colorimetry);
}

static void
add_sink (Launch *launch)
{
  const char *kind = one_of (launch, SINK_KINDS);

  if (launch->ignores_strides && g_str_equal (kind, "pool"))
    kind = "meta";
  g_string_append_printf (
      launch->text, " ! " SINK "%s%d", kind, launch->n_names++);
}

/* Cuts multiples of @step from any subset of the sides; where @may_add, some
 * get a border instead. */
static void
add_sides (Launch *launch, gboolean may_add, int step)
{
  static const char *const sides[] = { "left", "right", "top", "bottom" };

  for (int i = 0; i < 4; i++) {
    int *size = i < 2 ? &launch->width : &launch->height;
    const int cut =
        between (launch, may_add ? -20 : 1, *size / 6) / step * step;

    if (g_rand_boolean (launch->rand)) {
      g_string_append_printf (launch->text, " %s=%d", sides[i], cut);
      *size -= cut;
    }
  }
}

static void
finish_crop (Launch *launch)
{
  add_sides (launch, FALSE, 1);
  launch->may_have_crop_meta = TRUE;
}

/* Where videobox splits a chroma sample, it reads bytes that nobody wrote. */
static int
box_step (const Launch *launch)
{
  return is_rgb (launch) ? 1 : 2;
}

/* videobox 1.22 takes a padded pool, and then writes RGB rows unpadded. */
static void
finish_box (Launch *launch)
{
  add_sides (launch, TRUE, box_step (launch));
  launch->ignores_strides |= is_rgb (launch);
}

static void
finish_tee (Launch *launch)
{
  const char *queue = one_of (launch, "| ! queue");
  const int name = launch->n_names++;

  g_string_append_printf (launch->text, " name=tee%d%s", name, queue);
  add_sink (launch);
  g_string_append_printf (launch->text, " tee%d.%s", name, queue);
}

/* The canvas has room for more than the picture, so that any more shows. Its
 * height is even, or compositor 1.22 leaves the last chroma row unwritten. */
static void
finish_compositor (Launch *launch)
{
  launch->width += between (launch, 0, 40);
  launch->height = GST_ROUND_UP_2 (launch->height + between (launch, 0, 40));
}

typedef struct {
  const char *text;
  const char *formats; /* that it takes and gives back */
  void (*finish) (Launch *launch);
} Neighbour;

static const Neighbour neighbours[] = {
  /* Thrice, since only videocrop hands on a frame larger than its caps. */
  { "videocrop", FORMATS, finish_crop },
  { "videocrop", FORMATS, finish_crop },
  { "videocrop", FORMATS, finish_crop },
  { "videobox", "I420|YV12|Y444|YUY2|RGBA|BGRx|RGB", finish_box },
  { "tee", FORMATS, finish_tee },
  { "compositor background=black", FORMATS, finish_compositor },
  { "textoverlay text=Text font-desc=Sans,40", FORMATS, NULL },
  { "videomedian", "I420|YV12", NULL },
  /* jpegenc reads a row's padding, which nobody writes. Its fast DCT overflows
   * on what it may find there, and spoils the whole of the last block. */
  { "jpegenc quality=100 idct-method=islow ! jpegdec idct-method=islow", "I420",
      NULL },
  { "pngenc compression-level=1 ! pngdec", "RGBA|RGB", NULL },
  /* Unless cpu-used is negative, vp8enc picks its effort by the clock. */
  { "vp8enc deadline=1 cpu-used=-4 min-quantizer=0 max-quantizer=0 ! vp8dec",
      "I420", NULL },
};

static gboolean
may_follow (const Launch *launch, const Neighbour *next)
{
  g_auto (GStrv) formats = g_strsplit (next->formats, "|", 0);
  /* These two let upstream send a crop meta, and then ignore it: textoverlay
   * draws in the uncropped frame, and videocrop copies YUY2 from its corner.
   * Both go wrong beside videoconvertscale too. */
  const gboolean ignores_crop_meta =
      g_str_has_prefix (next->text, "textoverlay") ||
      (next->finish == finish_crop && g_str_equal (launch->format, "YUY2"));

  if (ignores_crop_meta && launch->may_have_crop_meta)
    return FALSE;
  if (next->finish == finish_box &&
      (launch->width % box_step (launch) || launch->height % box_step (launch)))
    return FALSE;
  if (g_str_has_prefix (next->text, "jpegenc") &&
      !g_str_equal (launch->colorimetry, JPEG_COLORIMETRY))
    return FALSE;
  return g_strv_contains ((const char *const *) formats, launch->format);
}

static void
add_neighbours (Launch *launch, int count)
{
  while (count > 0) {
    const Neighbour *next =
        &neighbours[between (launch, 0, G_N_ELEMENTS (neighbours) - 1)];

    if (!may_follow (launch, next))
      continue;
    g_string_append_printf (launch->text, " ! %s", next->text);
    if (next->finish)
      next->finish (launch);
    add_caps (launch);
    count--;
  }
}

/* Half of the scalers have nothing to do, and so may pass buffers through. */
static void
add_scaler (Launch *launch)
{
  const char *work = one_of (launch, "|||size|format|size,format");
  const char *format = launch->format;
  const int width = launch->width;

  if (strstr (work, "size")) {
    launch->width = launch->width * between (launch, 65, 150) / 100;
    launch->height = launch->height * between (launch, 65, 150) / 100;
  }
  if (strstr (work, "format"))
    choose_format (launch);
  /* videoconvertscale would make alpha of the unused byte. */
  if (g_str_equal (format, "BGRx") && g_str_equal (launch->format, "RGBA"))
    launch->format = "RGB";
  if (launch->width != width)
    launch->may_have_crop_meta = FALSE;
  g_string_append (launch->text, " ! " SCALER);
  add_caps (launch);
}

char *
launch_random (GRand *rand)
{
  Launch launch = { .rand = rand, .text = g_string_new (SOURCE) };

  launch.width = between (&launch, 200, 330);
  launch.height = between (&launch, 160, 250);
  choose_format (&launch);
  add_caps (&launch);
  add_neighbours (&launch, between (&launch, 1, 2));
  add_scaler (&launch);
  add_neighbours (&launch, between (&launch, 0, 2));
  add_sink (&launch);
  return g_string_free (launch.text, FALSE);
}
