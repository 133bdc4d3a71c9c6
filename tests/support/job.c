/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "job.h"

#include "pattern.h"
#include "reference/map.h"

#include <stdlib.h>
#include <string.h>

#define HUGE_PIXELS 1100000

/* The place of @word among @names, or -1. */
static int
find_word (const char *word, const char *names)
{
  g_auto (GStrv) list = g_strsplit_set (names, " |", -1);

  for (int i = 0; list[i]; i++)
    if (g_str_equal (word, list[i]))
      return i;
  return -1;
}

static int
choice (const char *word, const char *names)
{
  int index = find_word (word, names);

  if (index < 0)
    g_error ("'%s' is not one of: %s", word, names);
  return index;
}

/* "<1,2.5,...>" */
static CtsNumbers
parse_numbers (const char *text)
{
  g_auto (GStrv) words = g_strsplit_set (text, "<,>", -1);
  CtsNumbers numbers = { 0 };

  for (char **word = words; *word; word++)
    if (**word && ++numbers.count <= (int) G_N_ELEMENTS (numbers.values))
      numbers.values[numbers.count - 1] = g_ascii_strtod (*word, NULL);
  return numbers;
}

static gboolean
parse_scalar (CtsSettings *settings, const char *name, const char *value)
{
  double *const fields[] = { &settings->align_x, &settings->align_y,
    &settings->crop_left, &settings->crop_right, &settings->crop_top,
    &settings->crop_bottom, &settings->zoom, &settings->rotation,
    &settings->pan_x, &settings->pan_y, &settings->lens_balance,
    &settings->input_fov, &settings->fov, &settings->yaw, &settings->pitch,
    &settings->roll, &settings->input_yaw, &settings->input_pitch,
    &settings->input_roll, &settings->peak_luminance,
    &settings->reference_white, &settings->top_angle, &settings->bottom_angle };
  int index = find_word (name,
      "align-x align-y crop-left crop-right crop-top crop-bottom zoom rotation "
      "pan-x pan-y lens-balance input-fov fov yaw pitch roll input-yaw "
      "input-pitch input-roll peak-luminance reference-white top-angle "
      "bottom-angle");

  if (index >= 0)
    *fields[index] = g_ascii_strtod (value, NULL);
  return index >= 0;
}

static gboolean
parse_view (RefJob *job, const char *name, const char *value)
{
  if (g_str_equal (name, "lens-file"))
    job->settings.lens = pattern_lens (value);
  else if (g_str_equal (name, "map-file"))
    job->points = pattern_map (value);
  else if (g_str_equal (name, "input-projection"))
    job->settings.input_projection = choice (
        value, "flat equirect fisheye dual-fisheye equisolid cubemap eac");
  else if (g_str_equal (name, "output-projection"))
    job->settings.output_projection =
        choice (value, "flat equirect cylindrical stereographic fisheye");
  else if (g_str_equal (name, "input-circle"))
    job->settings.input_circle = parse_numbers (value);
  else
    return FALSE;
  return TRUE;
}

static gboolean
parse_color (RefJob *job, const char *name, const char *value)
{
  CtsSettings *settings = &job->settings;

  if (g_str_equal (name, "linear-light"))
    job->linear_light = choice (value, "false true");
  else if (g_str_equal (name, "lut-file"))
    job->lut = pattern_lut (value);
  else if (g_str_equal (name, "lut-interpolation"))
    settings->lut_interpolation = choice (value, "tetrahedral trilinear");
  else if (g_str_equal (name, "gamma-mode"))
    settings->gamma_mode = choice (value, "auto none remap");
  else if (g_str_equal (name, "primaries-mode"))
    settings->primaries_mode = choice (value, "auto none fast");
  else if (g_str_equal (name, "tone-mapping"))
    settings->tone_mapping = choice (value, "bt2390 clip");
  else
    return FALSE;
  return TRUE;
}

static gboolean
parse_tensor (CtsSettings *settings, const char *name, const char *value)
{
  if (g_str_equal (name, "tensor-mean"))
    settings->tensor_mean = parse_numbers (value);
  else if (g_str_equal (name, "tensor-std"))
    settings->tensor_std = parse_numbers (value);
  else if (g_str_equal (name, "tensor-channels"))
    settings->tensor_channels = choice (value, "rgb bgr");
  else
    return g_str_has_prefix (name, "region");
  return TRUE;
}

static void
parse_setting (RefJob *job, const char *name, const char *value)
{
  CtsSettings *settings = &job->settings;

  if (g_str_equal (name, "filter-mode"))
    settings->filter =
        choice (value, "auto point linear cubic mitchell lanczos area");
  else if (g_str_equal (name, "antialias"))
    settings->antialias = choice (value, "false true");
  else if (g_str_equal (name, "address-mode"))
    settings->address = choice (value, "auto wrap clamp mirror border");
  else if (g_str_equal (name, "address-mode-y"))
    settings->address_y =
        choice (value, "same auto wrap clamp mirror border") - 1;
  else if (g_str_equal (name, "border-color"))
    settings->border_argb = (guint32) g_ascii_strtoull (value, NULL, 0);
  else if (g_str_equal (name, "read-mode"))
    settings->read_mode = choice (value, "auto element-type normalized-float");
  else if (g_str_equal (name, "fit"))
    settings->fit = choice (value, "contain cover stretch");
  else if (g_str_equal (name, "add-borders"))
    settings->fit =
        choice (value, "false true") ? CTS_FIT_CONTAIN : CTS_FIT_STRETCH;
  else if (g_str_equal (name, "normalized-coords"))
    settings->normalized_coords = choice (value, "false true");
  else if (g_str_equal (name, "texture-memory"))
    settings->texture_memory = choice (value, "auto pitch array mipmap");
  else if (g_str_equal (name, "max-anisotropy"))
    settings->max_anisotropy = (int) strtol (value, NULL, 10);
  else if (g_str_equal (name, "video-direction"))
    settings->direction =
        choice (value, "identity 90r 180 90l horiz vert ul-lr ur-ll");
  else if (g_str_equal (name, "matrix"))
    settings->matrix = parse_numbers (value);
  else if (g_str_equal (name, "matrix-inverse"))
    settings->matrix_inverse = choice (value, "false true");
  else if (g_str_equal (name, "src-corners"))
    settings->src_corners = parse_numbers (value);
  else if (g_str_equal (name, "dest-corners"))
    settings->dest_corners = parse_numbers (value);
  else if (g_str_equal (name, "deinterlace-method"))
    settings->deinterlace_method = choice (value, "bwdif bob");
  else if (g_str_equal (name, "dither"))
    settings->dither = choice (value, "false true");
  else if (g_str_equal (name, "premultiplied-alpha"))
    settings->premultiplied_alpha = choice (value, "false true");
  else if (!parse_scalar (settings, name, value) &&
      !parse_color (job, name, value) && !parse_view (job, name, value) &&
      !parse_tensor (settings, name, value) && !g_str_equal (name, "n-threads"))
    g_error ("no setting is called '%s'", name);
}

typedef struct {
  const GstVideoFormatInfo *format;
  int width, height, par_n, par_d;
  /* Places in the lists below; -1: not given. */
  int matrix, range, site, transfer, primaries, scan;
  double peak;
} Side;

static void
parse_pair (const char *text, int *first, int *second)
{
  char *rest;

  *first = (int) strtol (text, &rest, 10);
  *second = (int) strtol (rest + 1, NULL, 10);
}

/* "688x480+16+48" */
static CtsRect
parse_window (const char *text)
{
  CtsRect window;

  parse_pair (text, &window.width, &window.height);
  parse_pair (strchr (text, '+') + 1, &window.x, &window.y);
  return window;
}

/* GStreamer 1.22 lacks GBR_16LE, which is laid out as GBR_12LE is. */
static const GstVideoFormatInfo *
find_format (const char *name)
{
  static GstVideoFormatInfo gbr_16;
  GstVideoFormat format = gst_video_format_from_string (name);

  if (format != GST_VIDEO_FORMAT_UNKNOWN)
    return gst_video_format_get_info (format);
  if (!g_str_equal (name, "GBR_16LE"))
    g_error ("no format is called '%s'", name);
  gbr_16 = *gst_video_format_get_info (GST_VIDEO_FORMAT_GBR_12LE);
  gbr_16.name = "GBR_16LE";
  gbr_16.bits = gbr_16.depth[0] = gbr_16.depth[1] = gbr_16.depth[2] = 16;
  return &gbr_16;
}

static void
parse_format (Side *side, const char *word)
{
  const guint model = GST_VIDEO_FORMAT_FLAG_YUV | GST_VIDEO_FORMAT_FLAG_RGB |
      GST_VIDEO_FORMAT_FLAG_GRAY;
  const GstVideoFormatInfo *format = find_format (word);

  if (side->format && (format->flags ^ side->format->flags) & model)
    side->range = -1;
  side->format = format;
}

static void
parse_side_word (Side *side, const char *word)
{
  int matrix = find_word (word, "bt601 bt709 bt2020");
  int range = find_word (word, "limited full");
  int site = find_word (word, "left center top-left");
  int transfer = find_word (word, EVERY_TRANSFER);
  int primaries = find_word (word, EVERY_PRIMARIES);
  int scan = find_word (word, "progressive interleaved alternate");

  if (transfer >= 0)
    side->transfer = transfer;
  else if (primaries >= 0)
    side->primaries = primaries;
  else if (scan >= 0)
    side->scan = scan;
  else if (matrix >= 0)
    side->matrix = matrix;
  else if (range >= 0)
    side->range = range;
  else if (site >= 0)
    side->site = site;
  else if (g_str_has_prefix (word, "par:"))
    parse_pair (word + strlen ("par:"), &side->par_n, &side->par_d);
  else if (g_str_has_prefix (word, "peak:"))
    side->peak = g_ascii_strtod (word + strlen ("peak:"), NULL);
  else if (g_ascii_isdigit (word[0]))
    parse_pair (word, &side->width, &side->height);
  else
    parse_format (side, word);
}

static GstVideoInfo
side_info (const Side *side)
{
  static const char *const colorimetries[] = { "bt601", "bt709", "bt2020" };
  static const GstVideoChromaSite sites[] = { GST_VIDEO_CHROMA_SITE_MPEG2,
    GST_VIDEO_CHROMA_SITE_JPEG, GST_VIDEO_CHROMA_SITE_COSITED };
  static const GstVideoInterlaceMode scans[] = {
    GST_VIDEO_INTERLACE_MODE_PROGRESSIVE, GST_VIDEO_INTERLACE_MODE_INTERLEAVED,
    GST_VIDEO_INTERLACE_MODE_ALTERNATE
  };
  GstVideoInfo info;

  if (!side->format)
    g_error ("the job names no format");
  if (!gst_video_info_set_interlaced_format (&info, side->format->format,
          scans[side->scan == 1], side->width, side->height))
    g_error ("GStreamer refuses %dx%d", side->width, side->height);
  info.finfo = side->format;
  info.par_n = side->par_n;
  info.par_d = side->par_d;
  info.fps_n = 30;
  if (GST_VIDEO_INFO_IS_YUV (&info)) {
    gst_video_colorimetry_from_string (
        &info.colorimetry, colorimetries[side->matrix]);
    if (info.colorimetry.primaries == GST_VIDEO_COLOR_PRIMARIES_BT2020)
      info.colorimetry.primaries = GST_VIDEO_COLOR_PRIMARIES_BT709;
    info.chroma_site = sites[side->site];
  }
  info.interlace_mode = scans[side->scan];
  if (side->transfer >= 0)
    info.colorimetry.transfer = side->transfer;
  if (side->primaries >= 0)
    info.colorimetry.primaries = side->primaries;
  if (side->range >= 0)
    info.colorimetry.range = side->range ? GST_VIDEO_COLOR_RANGE_0_255
                                         : GST_VIDEO_COLOR_RANGE_16_235;
  return info;
}

RefJob
job_parse (const char *text)
{
  g_auto (GStrv) words = g_strsplit (text, " ", -1);
  Side side = { .par_n = 1,
    .par_d = 1,
    .matrix = 1,
    .range = -1,
    .transfer = -1,
    .primaries = -1 };
  /* The documented defaults, and not the resampler's idea of them. */
  RefJob job = { .settings = { .filter = CTS_FILTER_AUTO,
                     .antialias = TRUE,
                     .address = CTS_ADDRESS_AUTO,
                     .address_y = CTS_ADDRESS_SAME,
                     .border_argb = 0xff000000,
                     .read_mode = CTS_READ_AUTO,
                     .fit = CTS_FIT_CONTAIN,
                     .align_x = 0.5,
                     .align_y = 0.5,
                     .max_anisotropy = 16,
                     .zoom = 1,
                     .lens_balance = -1,
                     .dither = TRUE,
                     .reference_white = 203 } };

  for (char **word = words; *word; word++) {
    char *equals = strchr (*word, '=');

    if (equals) {
      *equals = '\0';
      parse_setting (&job, *word, equals + 1);
    } else if (g_str_equal (*word, "->")) {
      job.in = side_info (&side);
      job.in_peak = side.peak;
      side.peak = 0;
    } else if (g_str_has_prefix (*word, "window:")) {
      job.settings.crop_meta = parse_window (*word + strlen ("window:"));
    } else {
      parse_side_word (&side, *word);
    }
  }
  job.out = side_info (&side);
  job.out_peak = side.peak;
  return job;
}

/* Returns each of @starts followed by each alternative in @word. */
static GPtrArray *
append_alternatives (const GPtrArray *starts, const char *word)
{
  GPtrArray *longer = g_ptr_array_new_with_free_func (g_free);
  const char *equals = strchr (word, '=');
  int name_length = equals ? (int) (equals + 1 - word) : 0;
  g_auto (GStrv) values = g_strsplit (word + name_length, "|", -1);

  for (guint i = 0; i < starts->len; i++) {
    const char *start = starts->pdata[i];

    for (char **value = values; *value; value++)
      g_ptr_array_add (longer,
          g_strdup_printf ("%s%s%.*s%s", start, *start ? " " : "", name_length,
              word, *value));
  }
  return longer;
}

GPtrArray *
job_expand (const char *text)
{
  g_auto (GStrv) words = g_strsplit (text, " ", -1);
  GPtrArray *jobs = g_ptr_array_new_with_free_func (g_free);

  g_ptr_array_add (jobs, g_strdup (""));
  for (char **word = words; *word; word++) {
    g_autoptr (GPtrArray) starts = jobs;

    g_assert (**word);
    jobs = append_alternatives (starts, *word);
  }
  return jobs;
}

gboolean
job_allows_coarse_weights (const RefJob *job)
{
  if (job->settings.read_mode != CTS_READ_AUTO)
    return job->settings.read_mode == CTS_READ_NORMALIZED_FLOAT;
  return ref_max_code (&job->in, 0) == 255 &&
      ref_max_code (&job->out, 0) == 255;
}

gboolean
job_may_interpolate (const RefJob *job)
{
  const CtsSettings *settings = &job->settings;

  return settings->filter == CTS_FILTER_LINEAR &&
      job_allows_coarse_weights (job) &&
      (!settings->antialias ||
          (settings->read_mode != CTS_READ_AUTO && ref_map_of (job).separable));
}

gboolean
job_deinterlaces (const RefJob *job)
{
  return job->in.interlace_mode != job->out.interlace_mode;
}

gboolean
job_is_huge (const RefJob *job)
{
  return job->in.width * job->in.height > HUGE_PIXELS ||
      job->out.width * job->out.height > HUGE_PIXELS;
}

RefImage *
pattern_for_job (const char *text, Pattern pattern)
{
  const RefJob job = job_parse (text);

  return pattern_new (pattern, &job.in, 1);
}
