/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Checks the reference against zimg, its packing against GStreamer's, and that
 * the comparison with it catches faults. */
#include "reference.h"

#include "reference/color/space.h"
#include "support/compare.h"
#include "support/job.h"
#include "support/pattern.h"
#include "support/program.h"
#include "reference/color/transfer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#ifdef HAVE_ZIMG
#include <zimg.h>

#define ZIMG_ALIGNMENT 64
/* In 8-bit codes; zimg works in single precision. */
#define ZIMG_TOLERANCE 0.002
/* Of the highest code, between colour spaces. */
#define ZIMG_SPACE_TOLERANCE (2 / 255.0)

static zimg_image_format
zimg_format_of (const GstVideoInfo *info)
{
  zimg_image_format format;

  zimg_image_format_default (&format, ZIMG_API_VERSION);
  format.width = info->width;
  format.height = info->height;
  format.pixel_type = ZIMG_PIXEL_FLOAT;
  format.color_family =
      GST_VIDEO_INFO_IS_RGB (info) ? ZIMG_COLOR_RGB : ZIMG_COLOR_YUV;
  format.subsample_w = info->finfo->w_sub[1];
  format.subsample_h = info->finfo->h_sub[1];
  if (info->chroma_site == GST_VIDEO_CHROMA_SITE_JPEG)
    format.chroma_location = ZIMG_CHROMA_CENTER;
  else if (info->chroma_site == GST_VIDEO_CHROMA_SITE_COSITED)
    format.chroma_location = ZIMG_CHROMA_TOP_LEFT;
  return format;
}

static zimg_filter_graph *
zimg_graph_of (const RefJob *job)
{
  static const struct {
    zimg_resample_filter_e filter;
    double a, b;
  } filters[] = {
    [CTS_FILTER_POINT] = { ZIMG_RESIZE_POINT, NAN, NAN },
    [CTS_FILTER_LINEAR] = { ZIMG_RESIZE_BILINEAR, NAN, NAN },
    [CTS_FILTER_CUBIC] = { ZIMG_RESIZE_BICUBIC, 0, 0.5 },
    [CTS_FILTER_MITCHELL] = { ZIMG_RESIZE_BICUBIC, 1 / 3.0, 1 / 3.0 },
    [CTS_FILTER_LANCZOS] = { ZIMG_RESIZE_LANCZOS, 3, NAN },
  };
  zimg_image_format in = zimg_format_of (&job->in);
  zimg_image_format out = zimg_format_of (&job->out);
  zimg_graph_builder_params params;
  CtsFilter f = job->settings.filter;

  zimg_graph_builder_params_default (&params, ZIMG_API_VERSION);
  params.resample_filter = params.resample_filter_uv = filters[f].filter;
  params.filter_param_a = params.filter_param_a_uv = filters[f].a;
  params.filter_param_b = params.filter_param_b_uv = filters[f].b;
  return zimg_filter_graph_build (&in, &out, &params);
}

static gsize
float_stride (const RefComponent *component)
{
  return GST_ROUND_UP_64 (component->width);
}

static float *
float_plane_new (const RefComponent *component)
{
  gsize stride = float_stride (component);
  float *plane = aligned_alloc (
      ZIMG_ALIGNMENT, stride * component->height * sizeof (float));

  for (gsize y = 0; y < (gsize) component->height; y++)
    for (gsize x = 0; x < stride; x++)
      plane[y * stride + x] = x < (gsize) component->width
          ? (float) component->codes[y * component->width + x]
          : 0;
  return plane;
}

static RefImage *
zimg_resample (
    zimg_filter_graph *graph, const RefJob *job, const RefImage *input)
{
  RefImage *output = ref_image_new (&job->out);
  zimg_image_buffer_const src = { .version = ZIMG_API_VERSION };
  zimg_image_buffer dst = { .version = ZIMG_API_VERSION };
  size_t scratch_bytes = 0;
  void *scratch;

  for (int c = 0; c < 3; c++) {
    const RefComponent *in = &input->components[c],
                       *out = &output->components[c];

    src.plane[c].data = float_plane_new (in);
    src.plane[c].stride = (ptrdiff_t) (float_stride (in) * sizeof (float));
    dst.plane[c].data = float_plane_new (out);
    dst.plane[c].stride = (ptrdiff_t) (float_stride (out) * sizeof (float));
    src.plane[c].mask = dst.plane[c].mask = ZIMG_BUFFER_MAX;
  }
  zimg_filter_graph_get_tmp_size (graph, &scratch_bytes);
  scratch = aligned_alloc (ZIMG_ALIGNMENT, GST_ROUND_UP_64 (scratch_bytes + 1));
  if (zimg_filter_graph_process (
          graph, &src, &dst, scratch, NULL, NULL, NULL, NULL))
    fail_test ("zimg could not process the frame");
  free (scratch);

  for (int c = 0; c < 3; c++) {
    const RefComponent *out = &output->components[c];
    const float *plane = dst.plane[c].data;

    for (gsize y = 0; y < (gsize) out->height; y++)
      for (gsize x = 0; x < (gsize) out->width; x++)
        out->codes[y * out->width + x] = plane[y * float_stride (out) + x];
    free ((void *) src.plane[c].data);
    free (dst.plane[c].data);
  }
  return output;
}

static void
compare_with_zimg (const char *text)
{
  RefJob job = job_parse (text);
  zimg_filter_graph *graph = zimg_graph_of (&job);
  g_autoptr (RefImage) input = pattern_new (PATTERN_NOISE, &job.in, 1);
  g_autoptr (RefImage) ours = ref_resample (&job, input);
  g_autoptr (RefImage) theirs = NULL;

  if (!graph) {
    fail_test ("%s: zimg refuses the job", text);
    return;
  }
  theirs = zimg_resample (graph, &job, input);
  zimg_filter_graph_free (graph);

  for (int c = 0; c < 3; c++) {
    const RefComponent *a = &ours->components[c], *b = &theirs->components[c];

    for (int i = 0; i < a->width * a->height; i++) {
      if (!(fabs (a->codes[i] - b->codes[i]) <= ZIMG_TOLERANCE)) {
        fail_test ("%s: component %d (%d,%d) is %.4f, and in zimg %.4f", text,
            c, i % a->width, i / a->width, a->codes[i], b->codes[i]);
        return;
      }
    }
  }
}

/* Conversions go through zimg as whole codes, so that it alone knows what they
 * mean, and come out at 16 bits or fewer, rounded. */

static zimg_image_format
zimg_coded_format_of (const GstVideoInfo *info)
{
  zimg_image_format format = zimg_format_of (info);

  format.pixel_type = ZIMG_PIXEL_WORD;
  format.depth = GST_VIDEO_INFO_COMP_DEPTH (info, 0);
  format.pixel_range = info->colorimetry.range == GST_VIDEO_COLOR_RANGE_16_235
      ? ZIMG_RANGE_LIMITED
      : ZIMG_RANGE_FULL;
  /* zimg numbers matrices as ISO/IEC 23091-4 does. */
  format.matrix_coefficients =
      gst_video_color_matrix_to_iso (info->colorimetry.matrix);
  return format;
}

/* zimg's conversion of one pixel. */
static gboolean
zimg_convert (zimg_filter_graph *graph, const double in[3], double out[3])
{
  _Alignas(ZIMG_ALIGNMENT) guint16 words[6][ZIMG_ALIGNMENT] = { 0 };
  zimg_image_buffer_const src = { .version = ZIMG_API_VERSION };
  zimg_image_buffer dst = { .version = ZIMG_API_VERSION };
  size_t scratch_bytes = 0;
  gboolean ok;
  void *scratch;

  for (int c = 0; c < 3; c++) {
    words[c][0] = (guint16) in[c];
    src.plane[c].data = words[c];
    dst.plane[c].data = words[3 + c];
    src.plane[c].stride = dst.plane[c].stride = sizeof words[c];
    src.plane[c].mask = dst.plane[c].mask = ZIMG_BUFFER_MAX;
  }
  zimg_filter_graph_get_tmp_size (graph, &scratch_bytes);
  scratch = aligned_alloc (ZIMG_ALIGNMENT, GST_ROUND_UP_64 (scratch_bytes + 1));
  ok = !zimg_filter_graph_process (
      graph, &src, &dst, scratch, NULL, NULL, NULL, NULL);
  free (scratch);
  for (int c = 0; c < 3; c++)
    out[c] = words[3 + c][0];
  return ok;
}

static void
compare_colors_with_zimg (const char *text)
{
  RefJob job = job_parse (text);
  zimg_image_format in = zimg_coded_format_of (&job.in),
                    out = zimg_coded_format_of (&job.out);
  g_autoptr (RefImage) input = pattern_new (PATTERN_NOISE, &job.in, 1);
  g_autoptr (RefImage) ours = ref_resample (&job, input);
  double max = ref_max_code (&job.out, 0), worst = 0;
  zimg_filter_graph *graph;

  in.width = out.width = 1;
  graph = zimg_filter_graph_build (&in, &out, NULL);
  for (int x = 0; x < job.in.width; x++) {
    double codes[3];

    for (int c = 0; c < 3; c++)
      codes[c] = input->components[c].codes[x];
    if (!graph || !zimg_convert (graph, codes, codes))
      worst = INFINITY;
    for (int c = 0; c < 3; c++)
      worst = fmax (worst,
          fabs (CLAMP (ours->components[c].codes[x], 0, max) - codes[c]));
  }
  zimg_filter_graph_free (graph);
  if (worst > 0.5 + ZIMG_TOLERANCE * max / 255)
    fail_test ("%s: up to %.3f codes from zimg", text, worst);
}

static void
test_zimg_colors (void)
{
  g_autoptr (GPtrArray) jobs = job_expand (
      "Y444|Y444_10LE|Y444_16LE|GBR|GBR_12LE 40x1 bt601|bt709|bt2020 "
      "limited|full -> "
      "Y444|Y444_12LE|GBR|GBR_16LE bt601|bt709|bt2020 limited|full");

  for (guint j = 0; j < jobs->len; j++)
    compare_colors_with_zimg (jobs->pdata[j]);
}

/* zimg maps neither tones nor gamut, so only colours that it does not clip are
 * compared. Its SDR is display-referred, with each curve as itself. */
static void
compare_spaces_with_zimg (const char *text)
{
  const RefJob job = job_parse (text);
  const GstVideoInfo *infos[2] = { &job.in, &job.out };
  const double max = ref_max_code (&job.out, 0);
  g_autoptr (RefImage) input = pattern_new (PATTERN_NOISE, &job.in, 1);
  g_autoptr (RefImage) ours = ref_resample (&job, input);
  zimg_image_format formats[2];
  zimg_graph_builder_params params;
  zimg_filter_graph *graph;
  int n_compared = 0;
  double worst = 0;

  for (int side = 0; side < 2; side++) {
    const GstVideoColorimetry *color = &infos[side]->colorimetry;

    formats[side] = zimg_coded_format_of (infos[side]);
    formats[side].width = 1;
    formats[side].transfer_characteristics =
        gst_video_transfer_function_to_iso (color->transfer);
    formats[side].color_primaries =
        gst_video_color_primaries_to_iso (color->primaries);
  }
  zimg_graph_builder_params_default (&params, ZIMG_API_VERSION);
  params.nominal_peak_luminance = job.settings.reference_white;
  params.allow_approximate_gamma = FALSE;
  graph = zimg_filter_graph_build (&formats[0], &formats[1], &params);

  for (int x = 0; graph && x < job.in.width; x++) {
    double codes[3], distance = 0;
    gboolean inside;

    for (int c = 0; c < 3; c++)
      codes[c] = input->components[c].codes[x];
    inside = zimg_convert (graph, codes, codes);
    for (int c = 0; c < 3; c++) {
      inside &= codes[c] > 0.01 * max && codes[c] < 0.99 * max;
      distance =
          fmax (distance, fabs (ours->components[c].codes[x] - codes[c]));
    }
    n_compared += inside;
    worst = fmax (worst, inside ? distance / max : 0);
  }
  zimg_filter_graph_free (graph);
  if (n_compared < 10 || worst > ZIMG_SPACE_TOLERANCE)
    fail_test ("%s: %d colours are up to %.2f/255 from zimg", text, n_compared,
        worst * 255);
}

#define ZIMG_TRANSFERS \
  "gamma709|gamma601|gamma2020-10|gamma240m|srgb|linear|gamma22|gamma28|" \
  "log100|log316"
#define ZIMG_PRIMARIES \
  "primaries:bt709|primaries:bt470m|primaries:bt470bg|primaries:smpte170m|" \
  "primaries:film|primaries:bt2020|primaries:xyz|primaries:dci-p3|" \
  "primaries:display-p3"

static void
test_zimg_spaces (void)
{
  /* The input's peak is low enough to need no tone curve. */
  static const char *const rows[] = {
    ZIMG_TRANSFERS "|pq|hlg -> " ZIMG_TRANSFERS "|pq|hlg",
    "gamma709 " ZIMG_PRIMARIES " -> " ZIMG_PRIMARIES,
    "gamma709 -> pq|hlg primaries:bt2020 reference-white=100|203",
    "pq|hlg primaries:bt2020 -> gamma709|pq|hlg primaries:bt709",
  };

  for (guint r = 0; r < G_N_ELEMENTS (rows); r++) {
    g_autofree char *text = g_strconcat ("GBR_16LE 1000x1 ", rows[r],
        " gamma-mode=remap primaries-mode=fast peak-luminance=100", NULL);
    g_autoptr (GPtrArray) jobs = job_expand (text);

    for (guint j = 0; j < jobs->len; j++)
      compare_spaces_with_zimg (jobs->pdata[j]);
  }
}

/* zimg mirrors at the edges, and always widens its filters. */
#define AS_ZIMG " fit=stretch address-mode=mirror filter-mode="
#define SMOOTH "linear|cubic|mitchell|lanczos"

static void
test_zimg (void)
{
  static const char *const rows[] = {
    "Y444 97x61 -> 40x23|211x150|33x130|96x62" AS_ZIMG SMOOTH,
    "I420|Y42B 96x64 left|center|top-left -> 48x32|38x26|150x110 "
    "left|center|top-left" AS_ZIMG SMOOTH,
    "Y444 96x64 -> I420 60x44 left|center|top-left" AS_ZIMG SMOOTH,
    "I420 96x64 left|center|top-left -> Y444 61x90" AS_ZIMG SMOOTH,
    /* No ties at these sizes: zimg settles them in floating point. */
    "Y444 97x61 -> 40x24|212x150" AS_ZIMG "point",
    "I420 98x62 left|center|top-left -> 40x24|152x112" AS_ZIMG "point",
  };

  for (guint r = 0; r < G_N_ELEMENTS (rows); r++) {
    g_autoptr (GPtrArray) jobs = job_expand (rows[r]);

    for (guint j = 0; j < jobs->len; j++)
      compare_with_zimg (jobs->pdata[j]);
  }
}
#else
static void
test_zimg (void)
{
  g_test_skip ("built without zimg");
}

#define test_zimg_colors test_zimg
#define test_zimg_spaces test_zimg
#endif

/* What zimg lacks, worked by hand on the first row of 10, 20, 60. */
static void
test_by_hand (void)
{
  static const struct {
    const char *job;
    double want[9];
  } rows[] = {
    { "2x1 fit=stretch filter-mode=area", { 20 / 1.5, 70 / 1.5 } },
    { "4x1 fit=stretch filter-mode=area", { 10, 50 / 3.0, 100 / 3.0, 60 } },
    { "1x1 fit=stretch filter-mode=linear antialias=false", { 20 } },
    { "2x1 fit=stretch filter-mode=linear antialias=false", { 12.5, 50 } },
    { "6x1 fit=stretch filter-mode=linear address-mode=border "
      "address-mode-y=clamp",
        { 7.5, 12.5, 17.5, 30, 50, 45 } },
    { "9x1 border-color=0xff070707", { 7, 7, 7, 10, 20, 60, 7, 7, 7 } },
    { "9x1 address-mode=wrap", { 10, 20, 60, 10, 20, 60, 10, 20, 60 } },
    { "9x1 address-mode=clamp", { 10, 10, 10, 10, 20, 60, 60, 60, 60 } },
    { "9x1 address-mode=mirror", { 60, 20, 10, 10, 20, 60, 60, 20, 10 } },
    { "6x1 align-x=1 filter-mode=mitchell", { 0, 0, 0, 10, 20, 60 } },
    { "1x1 fit=cover align-x=0", { 10 } },
  };

  for (guint r = 0; r < G_N_ELEMENTS (rows); r++) {
    g_autofree char *text = g_strconcat ("GRAY8 3x1 -> ", rows[r].job, NULL);
    RefJob job = job_parse (text);
    g_autoptr (RefImage) input =
        ref_image_unpack (&job.in, (guint8[]){ 10, 20, 60, 0 });
    g_autoptr (RefImage) output = ref_resample (&job, input);

    for (int x = 0; x < job.out.width; x++)
      if (!(fabs (output->components[0].codes[x] - rows[r].want[x]) < 1e-9))
        fail_test ("%s: pixel %d is %g, not %g", text, x,
            output->components[0].codes[x], rows[r].want[x]);
  }
}

static void
test_transfers (void)
{
  for (int t = GST_VIDEO_TRANSFER_GAMMA10; t <= GST_VIDEO_TRANSFER_BT601; t++) {
    for (int code = 0; code < 256; code++) {
      double x = code / 255.0, linear = ref_to_linear (t, x);

      /* GStreamer rounds BT.709's constants to three places. */
      g_assert_cmpfloat_with_epsilon (
          linear, gst_video_transfer_function_decode (t, x), 2e-4);
      g_assert_cmpfloat_with_epsilon (ref_from_linear (t, linear), x, 1e-6);
    }
  }
}

/* Nits before and after, for greys from a peak of 1000 to one of 203, as
 * libplacebo 7.360.1 gives them with the report's knee. */
static void
test_tone_curve (void)
{
  static const double nits[][2] = { { 10, 10 }, { 26, 26 }, { 100, 99.4 },
    { 203, 159 }, { 400, 193.6 }, { 1000, 203 } };
  const RefJob job = job_parse ("RGB 1x1 pq primaries:bt2020 -> linear");
  const RefConversion conversion = ref_conversion_of (&job);

  for (guint i = 0; i < G_N_ELEMENTS (nits); i++) {
    double grey =
        ref_from_linear (GST_VIDEO_TRANSFER_SMPTE2084, nits[i][0] / 10000);
    double rgb[3] = { grey, grey, grey };

    ref_convert (&conversion, rgb);
    for (int c = 0; c < 3; c++)
      g_assert_cmpfloat_with_epsilon (203 * rgb[c], nits[i][1], 0.05);
  }
}

/* GStreamer's own unpacker gives each pixel as A and then the three others. */
static void
check_unpacked (const RefImage *image, const guint8 *data, int y)
{
  const GstVideoInfo *info = &image->info;
  const GstVideoFormatInfo *format = info->finfo;
  int bits = ref_max_code (info, 0) > 255 ? 16 : 8;
  g_autofree guint16 *line = g_new (guint16, 4 * (gsize) info->width);
  gpointer planes[GST_VIDEO_MAX_PLANES] = { NULL };

  for (guint p = 0; p < format->n_planes; p++)
    planes[p] = (gpointer) (data + info->offset[p]);
  format->unpack_func (format, GST_VIDEO_PACK_FLAG_TRUNCATE_RANGE, line, planes,
      info->stride, 0, y, info->width);

  for (int c = 0; c < image->n_components; c++) {
    const RefComponent *component = &image->components[c];
    const double *row =
        component->codes + (gsize) (y >> format->h_sub[c]) * component->width;

    for (int x = 0; x < info->width; x++) {
      int at = 4 * x + (c + 1) % 4;
      int word = bits == 16 ? line[at] : ((guint8 *) line)[at];

      if (word >> (bits - format->depth[c]) != row[x >> format->w_sub[c]]) {
        fail_test (
            "%s: component %d differs at (%d,%d)", format->name, c, x, y);
        return;
      }
    }
  }
}

static void
test_packing (void)
{
  g_autoptr (GPtrArray) jobs = job_expand (EVERY_FORMAT " 14x5 ->");

  for (guint j = 0; j < jobs->len; j++) {
    RefJob job = job_parse (jobs->pdata[j]);
    g_autoptr (RefImage) image = pattern_new (PATTERN_NOISE, &job.in, j);
    g_autofree guint8 *data = g_malloc0 (job.in.size);
    g_autoptr (RefImage) again = NULL;

    ref_image_pack (image, &job.in, data);
    again = ref_image_unpack (&job.in, data);
    for (int y = 0; y < job.in.height; y++) {
      check_unpacked (image, data, y);
      check_unpacked (again, data, y);
    }
  }
}

/* What the comparison says of the reference's own result, with @shift added
 * before rounding and then @flip applied to the bits of the first byte. */
static void
expect_verdict (const char *text, Pattern pattern, double shift, guint8 flip,
    const char *named)
{
  RefJob job = job_parse (text);
  g_autoptr (RefImage) input = pattern_new (pattern, &job.in, 1);
  g_autoptr (RefImage) want = ref_resample (&job, input);
  g_autoptr (RefImage) got = ref_image_new (&job.out);
  g_autofree guint8 *data = g_malloc0 (job.out.size);
  g_autofree char *fault = NULL;

  for (int c = 0; c < got->n_components; c++)
    for (int i = 0; i < got->components[c].width * got->components[c].height;
         i++)
      got->components[c].codes[i] = fmin (ref_max_code (&job.out, c),
          fmax (0, round (want->components[c].codes[i] + shift)));
  ref_image_pack (got, &job.out, data);
  data[0] ^= flip;
  fault =
      compare_with_reference (want, &job.out, data, TOLERANCE_FULL_PRECISION);
  if (named ? !fault || !strstr (fault, named) : fault != NULL)
    fail_test ("%s: the verdict should name '%s', and is: %s", text,
        named ? named : "nothing", fault ? fault : "nothing");
}

static void
test_comparison (void)
{
  expect_verdict ("NV12 90x60 -> 64x44", PATTERN_NOISE, 0, 0, NULL);
  expect_verdict ("NV12 90x60 -> 64x44", PATTERN_NOISE, 0, 4, "(0,0)");
  expect_verdict ("NV12 90x60 -> 64x44", PATTERN_NOISE, -0.2, 0, "bias");
  expect_verdict ("NV12 90x60 -> 64x44", PATTERN_GREY, 0, 1, "exactly");
  expect_verdict ("P016_LE 64x44 -> 64x44", PATTERN_NOISE, 0, 1, "exactly");
  expect_verdict ("P010_10LE 90x60 -> 64x44", PATTERN_NOISE, 0, 1, "spare");
  expect_verdict ("xRGB 90x60 -> 64x44", PATTERN_NOISE, 0, 1, "spare");
}

int
main (int argc, char **argv)
{
  program_init (&argc, &argv, FALSE);
  g_test_add_func ("/reference/zimg", test_zimg);
  g_test_add_func ("/reference/zimg-colors", test_zimg_colors);
  g_test_add_func ("/reference/zimg-spaces", test_zimg_spaces);
  g_test_add_func ("/reference/transfers", test_transfers);
  g_test_add_func ("/reference/tone-curve", test_tone_curve);
  g_test_add_func ("/reference/by-hand", test_by_hand);
  g_test_add_func ("/reference/packing", test_packing);
  g_test_add_func ("/reference/comparison", test_comparison);
  return g_test_run ();
}
