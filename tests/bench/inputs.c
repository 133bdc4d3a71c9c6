/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the jobs are fed. */
#include "bench.h"

#include <glib/gstdio.h>

#define NOISE_SEED 0x9e3779b97f4a7c15

static guint64
next_noise (guint64 *state)
{
  *state ^= *state << 13;
  *state ^= *state >> 7;
  *state ^= *state << 17;
  return *state;
}

guint8 *
bench_noise_new (const BenchWork *work, gsize frame_bytes)
{
  const GstVideoFormatInfo *format = work->in.finfo;
  gsize bytes =
      frame_bytes + (gsize) work->ring_frames * BENCH_NOISE_STEP_BYTES;
  gsize words = bytes / sizeof (guint64) + 1;
  guint64 *noise = g_new (guint64, words);
  guint64 state = NOISE_SEED, mask = G_MAXUINT64;

  if (format->depth[0] > 8 && format->depth[0] < 16 && format->n_planes > 1)
    mask = (((1u << format->depth[0]) - 1) << format->shift[0]) *
        G_GUINT64_CONSTANT (0x0001000100010001);
  for (gsize i = 0; i < words; i++)
    noise[i] = next_noise (&state) & mask;
  return (guint8 *) noise;
}

/* One row of alpha and three components, in 16 bits each. They rise across,
 * down, and from the bottom right corner. Chroma keeps to everyday colours. */
static void
draw_ramps (const GstVideoInfo *in, int y, guint64 *state, guint16 *row)
{
  guint low = 16 << 8, span = 212 << 8;
  guint side_span = GST_VIDEO_INFO_IS_YUV (in) ? 80 << 8 : span;
  guint side_low = low + (span - side_span) / 2;
  guint step = (span << 16) / in->width;
  guint side_step = (side_span << 15) / in->width;
  guint down = side_span * y / in->height;
  int shift = 16 - (int) in->finfo->depth[0];

  for (int x = 0; x < in->width; x++, row += 4) {
    guint64 noise = next_noise (state);

    row[0] = G_MAXUINT16;
    row[1] = low + (x * step >> 16) + ((noise & 7) << shift);
    row[2] = side_low + down + ((noise >> 3 & 7) << shift);
    row[3] = side_low + side_span - down / 2 - (x * side_step >> 16) +
        ((noise >> 6 & 7) << shift);
  }
}

guint8 *
bench_ramps_new (const BenchWork *work, GstBuffer *buffer)
{
  const GstVideoInfo *in = &work->in;
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
  gsize samples = (gsize) in->width * 4;
  g_autofree guint16 *row = g_new0 (guint16, samples);
  g_autofree guint8 *narrow = g_malloc (samples);
  guint8 *pixels = g_malloc0 (gst_buffer_get_size (buffer));
  gboolean deep = in->finfo->depth[0] > 8;
  gpointer planes[GST_VIDEO_MAX_PLANES] = { NULL };
  guint64 state = NOISE_SEED;

  for (guint p = 0; p < in->finfo->n_planes; p++)
    planes[p] = pixels + (meta ? meta->offset[p] : in->offset[p]);
  for (int y = 0; y < in->height; y++) {
    draw_ramps (in, y, &state, row);
    for (gsize i = 0; !deep && i < samples; i++)
      narrow[i] = row[i] >> 8;
    in->finfo->pack_func (in->finfo, GST_VIDEO_PACK_FLAG_NONE,
        deep ? (gpointer) row : narrow, 0, planes,
        meta ? meta->stride : in->stride, in->chroma_site, y, in->width);
  }
  return pixels;
}

static char *
write_temporary (const char *template, const char *text, GError **error)
{
  g_autofree char *path = NULL;
  int fd = g_file_open_tmp (template, &path, error);

  if (fd < 0)
    return NULL;
  g_close (fd, NULL);
  if (g_file_set_contents (path, text, -1, error))
    return g_steal_pointer (&path);
  g_unlink (path);
  return NULL;
}

/* The table turns red into green, green into blue and blue into red. */
char *
bench_lut_write (int size, GError **error)
{
  g_autoptr (GString) text = g_string_new (NULL);

  g_string_printf (text, "LUT_3D_SIZE %d\n", size);
  for (int i = 0; i < size * size * size; i++) {
    int index[3] = { i / size / size, i % size, i / size % size };

    /* In millionths, which need no decimal point from the locale. */
    for (int c = 0; c < 3; c++)
      g_string_append_printf (
          text, "%de-6%c", index[c] * 1000000 / (size - 1), c < 2 ? ' ' : '\n');
  }
  return write_temporary ("cts-bench-XXXXXX.cube", text->str, error);
}

/* The focal length is in millionths of the longer side, and the coefficients
 * are in millionths. */
typedef struct {
  int focal, k1, k2, p1, p2;
} Lens;

static const Lens lenses[] = {
  [BENCH_LENS_WEBCAM] = { 600000, -280000, 70000, 400, -300 },
  [BENCH_LENS_RADIAL] = { 593750, -300000, 70000, 0, 0 },
};

char *
bench_lens_write (BenchLens which, const GstVideoInfo *in, GError **error)
{
  const Lens *lens = &lenses[which];
  int focal =
      (int) ((gint64) lens->focal * MAX (in->width, in->height) / 10000);
  g_autofree char *text = g_strdup_printf (
      "%%YAML:1.0\n---\n"
      "image_width: %d\nimage_height: %d\n"
      "camera_matrix: !!opencv-matrix\n  rows: 3\n  cols: 3\n  dt: d\n"
      "  data: [ %de-2, 0, %d, 0, %de-2, %d, 0, 0, 1 ]\n"
      "distortion_coefficients: !!opencv-matrix\n"
      "  rows: 5\n  cols: 1\n  dt: d\n"
      "  data: [ %de-6, %de-6, %de-6, %de-6, 0 ]\n",
      in->width, in->height, focal, in->width / 2, focal, in->height / 2,
      lens->k1, lens->k2, lens->p1, lens->p2);

  return write_temporary ("cts-bench-XXXXXX.yaml", text, error);
}

void
bench_lens_map (const GstVideoInfo *in, int x, int y, float *in_x, float *in_y)
{
  const Lens *lens = &lenses[BENCH_LENS_WEBCAM];
  int centre_x = in->width / 2, centre_y = in->height / 2;
  double focal = 1e-6 * lens->focal * MAX (in->width, in->height);
  double u = (x - centre_x) / focal, v = (y - centre_y) / focal;
  double r2 = u * u + v * v,
         radial = 1 + 1e-6 * r2 * (lens->k1 + lens->k2 * r2);
  double shift_u = 1e-6 * (2 * lens->p1 * u * v + lens->p2 * (r2 + 2 * u * u));
  double shift_v = 1e-6 * (2 * lens->p2 * u * v + lens->p1 * (r2 + 2 * v * v));

  *in_x = (float) (centre_x + focal * (u * radial + shift_u));
  *in_y = (float) (centre_y + focal * (v * radial + shift_v));
}
