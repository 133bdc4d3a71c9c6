/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One table describes every property: a new one is a member of CtsProperties
 * and a row here. */
#include "properties/table.h"

#include <math.h>
#include <string.h>

#include "properties/param-specs.h"

#define MAX_THREADS 1024

typedef enum {
  KIND_BOOLEAN,
  KIND_INT,
  KIND_UINT,
  KIND_DOUBLE,
  KIND_ENUM,
  KIND_DIRECTION, /* the enum of the GstVideoDirection interface */
  KIND_NUMBERS,
  KIND_LIST, /* any count of numbers */
  KIND_BORDERS, /* a CtsFit, shown as a boolean */
  KIND_FILE, /* a CtsUserFile, shown as its path */
} Kind;

typedef struct {
  const char *name, *nick, *blurb;
  gsize offset, size;
  Kind kind;
  double min, max;
  const CtsEnum *choices;
  CtsFileKind file;
  gboolean fixed; /* read on entering READY */
  const char *twin;
} Row;

/* clang-format off */
#define AT(member) .offset = offsetof (CtsProperties, member), \
  .size = sizeof ((CtsProperties *) NULL)->member
#define BOOLEAN(member) AT (member), .kind = KIND_BOOLEAN
#define NUMBER(type, member, lo, hi) AT (member), .kind = KIND_##type, .min = (lo), .max = (hi)
/* Its range is the resampler's. */
#define SETTING(type, member) AT (settings.member), .kind = KIND_##type
#define PATH(which) .offset = offsetof (CtsProperties, files[which]), \
  .size = sizeof (gpointer), .kind = KIND_FILE, .file = (which)
#define NUMBERS(member) AT (member), .kind = KIND_NUMBERS
#define ENUM(member, values) AT (member), .kind = KIND_ENUM, .choices = &cts_##values

static const Row rows[] = {
  { "filter-mode", "Filter mode", "The resampling filter",
    ENUM (settings.filter, filters) },
  { "antialias", "Anti-alias", "Widen the filter when reducing",
    BOOLEAN (settings.antialias) },
  { "address-mode", "Address mode", "What lies outside the picture, bars included",
    ENUM (settings.address, addresses) },
  { "address-mode-y", "Vertical address mode", "What lies above and below the picture",
    ENUM (settings.address_y, addresses_y) },
  { "border-color", "Border color", "The color outside the picture, as 0xAARRGGBB",
    NUMBER (UINT, settings.border_argb, 0, G_MAXUINT32) },
  { "read-mode", "Read mode", "How texels are read",
    ENUM (settings.read_mode, read_modes) },
  { "normalized-coords", "Normalized coordinates", "Crop, pan, corners and matrix run from 0 to 1",
    BOOLEAN (settings.normalized_coords) },
  { "texture-memory", "Texture memory", "What backs the texture on the GPU",
    ENUM (settings.texture_memory, texture_memories) },
  { "max-anisotropy", "Maximum anisotropy", "For texture-memory=mipmap",
    SETTING (INT, max_anisotropy) },
  { "fit", "Fit", "What to do when the picture and the output differ in shape",
    ENUM (settings.fit, fits), .twin = "add-borders" },
  { "add-borders", "Add borders", "True is fit=contain; false turns that into fit=stretch",
    AT (settings.fit), .kind = KIND_BORDERS, .twin = "fit" },
  { "align-x", "Horizontal alignment", "Where the picture sits: 0 is left, 1 is right",
    SETTING (DOUBLE, align_x) },
  { "align-y", "Vertical alignment", "Where the picture sits: 0 is top, 1 is bottom",
    SETTING (DOUBLE, align_y) },
  { "crop-left", "Crop left", "Pixels to cut from the input's left edge",
    SETTING (DOUBLE, crop_left) },
  { "crop-right", "Crop right", "Pixels to cut from the input's right edge",
    SETTING (DOUBLE, crop_right) },
  { "crop-top", "Crop top", "Pixels to cut from the input's top edge",
    SETTING (DOUBLE, crop_top) },
  { "crop-bottom", "Crop bottom", "Pixels to cut from the input's bottom edge",
    SETTING (DOUBLE, crop_bottom) },
  { "video-direction", "Video direction", "A flip or quarter turn; auto follows the orientation tag",
    AT (direction), .kind = KIND_DIRECTION },
  { "zoom", "Zoom", "Magnification about the output's center",
    SETTING (DOUBLE, zoom) },
  { "rotation", "Rotation", "Degrees clockwise about the output's center",
    SETTING (DOUBLE, rotation) },
  { "pan-x", "Horizontal pan", "Output pixels by which the picture moves right",
    SETTING (DOUBLE, pan_x) },
  { "pan-y", "Vertical pan", "Output pixels by which the picture moves down",
    SETTING (DOUBLE, pan_y) },
  { "matrix", "Matrix", "6 or 9 numbers by rows, from input to output, as in OpenCV",
    NUMBERS (settings.matrix) },
  { "matrix-inverse", "Inverse matrix", "The matrix maps the output to the input",
    BOOLEAN (settings.matrix_inverse) },
  { "src-corners", "Source corners", "x, y in the picture of top-left, top-right, bottom-right, bottom-left",
    NUMBERS (settings.src_corners) },
  { "dest-corners", "Destination corners", "x, y in the output of top-left, top-right, bottom-right, bottom-left",
    NUMBERS (settings.dest_corners) },
  { "lens-file", "Lens file", "Undistort with this camera calibration",
    PATH (CTS_FILE_LENS) },
  { "lens-camera", "Lens camera", "Which camera in lens-file, counted from 0",
    NUMBER (UINT, lens_camera, 0, G_MAXINT) },
  { "lens-model", "Lens model", "The distortion model, for a lens-file that does not say",
    ENUM (lens_model, lens_models) },
  { "lens-balance", "Lens balance", "From 0, only valid pixels, to 1, all source pixels (-1 = the file's own view)",
    SETTING (DOUBLE, lens_balance) },
  { "lens-size", "Lens size", "The width and height at which lens-file was made. It overrides the file's",
    NUMBERS (settings.lens_size) },
  { "map-file", "Map file", "Any warp: an .npy or .npz of the positions that OpenCV's remap takes",
    PATH (CTS_FILE_MAP) },
  { "map-y-file", "Map y file", "The positions' y, where map-file holds only their x",
    PATH (CTS_FILE_MAP_Y) },
  { "input-projection", "Input projection", "How the input shows its surroundings",
    ENUM (settings.input_projection, input_projections) },
  { "output-projection", "Output projection", "How the output shows them",
    ENUM (settings.output_projection, output_projections) },
  { "input-circle", "Input circle", "The x, y and radius of each fisheye's circle, in the picture's pixels",
    NUMBERS (settings.input_circle) },
  { "top-angle", "Top angle", "The latitude of a panorama's top edge (both 0 = square pixels about the horizon)",
    SETTING (DOUBLE, top_angle) },
  { "bottom-angle", "Bottom angle", "The latitude of a panorama's bottom edge",
    SETTING (DOUBLE, bottom_angle) },
  { "input-fov", "Input field of view", "Degrees across the input (0 = usual for its projection)",
    SETTING (DOUBLE, input_fov) },
  { "fov", "Field of view", "Degrees across the view (0 = usual for its projection or lens)",
    SETTING (DOUBLE, fov) },
  { "yaw", "Yaw", "Degrees by which the view looks right",
    SETTING (DOUBLE, yaw) },
  { "pitch", "Pitch", "Degrees by which the view looks up",
    SETTING (DOUBLE, pitch) },
  { "roll", "Roll", "Degrees by which the view tips clockwise",
    SETTING (DOUBLE, roll) },
  { "input-yaw", "Input yaw", "Degrees by which the camera looks right",
    SETTING (DOUBLE, input_yaw) },
  { "input-pitch", "Input pitch", "Degrees by which the camera looks up: -90 on a ceiling",
    SETTING (DOUBLE, input_pitch) },
  { "input-roll", "Input roll", "Degrees by which the camera tips clockwise",
    SETTING (DOUBLE, input_roll) },
  { "linear-light", "Linear light", "Filter in linear light, by the input's transfer function",
    BOOLEAN (settings.linear_light) },
  { "gamma-mode", "Gamma mode", "When to convert the transfer function to the output's",
    ENUM (settings.gamma_mode, gamma_modes) },
  { "primaries-mode", "Primaries mode", "When to convert the primaries to the output's",
    ENUM (settings.primaries_mode, primaries_modes) },
  { "tone-mapping", "Tone mapping", "How light and color that the output cannot show come down",
    ENUM (settings.tone_mapping, tone_mappings) },
  { "peak-luminance", "Peak luminance", "The HDR input's peak in nits (0 = from its caps, else 1000)",
    SETTING (DOUBLE, peak_luminance) },
  { "reference-white", "Reference white", "The nits of SDR white",
    SETTING (DOUBLE, reference_white) },
  { "premultiplied-alpha", "Premultiplied alpha", "The input's colors are already multiplied by alpha",
    BOOLEAN (settings.premultiplied_alpha) },
  { "dither", "Dither", "Ordered dither where the output has fewer bits than the input",
    BOOLEAN (settings.dither) },
  { "lut-file", "LUT file", "A 1D or 3D .cube table, applied to R'G'B'",
    PATH (CTS_FILE_LUT) },
  { "lut-interpolation", "LUT interpolation", "How a 3D table is read between its entries",
    ENUM (settings.lut_interpolation, lut_interpolations) },
  { "deinterlace-method", "Deinterlace method", "How fields become frames, where the output is progressive",
    ENUM (settings.deinterlace_method, deinterlace_methods) },
  { "tensor-mean", "Tensor mean", "1 or 3 numbers that are taken from a float tensor's values of 0 to 1",
    NUMBERS (settings.tensor_mean) },
  { "tensor-std", "Tensor deviation", "1 or 3 numbers by which those are then divided",
    NUMBERS (settings.tensor_std) },
  { "tensor-channels", "Tensor channels", "The order of a tensor's channels",
    ENUM (settings.tensor_channels, tensor_channels) },
  { "regions", "Regions", "x, y, width and height of each region, which becomes an item or a frame",
    .offset = offsetof (CtsProperties, regions), .size = sizeof (gpointer), .kind = KIND_LIST },
  { "region-metas", "Region metas", "Take the regions from each buffer's regions of interest and detections",
    BOOLEAN (region_metas) },
  { "region-margin", "Region margin", "Widens each region on every side by this share of its size",
    NUMBER (DOUBLE, region_margin, 0, 100) },
  { "backend", "Back end", "Where to run; read on entering READY",
    ENUM (backend, backends), .fixed = TRUE },
  { "cuda-device-id", "CUDA device ID", "The GPU to use (-1 = any); read on entering READY",
    NUMBER (INT, device_id, -1, G_MAXINT), .fixed = TRUE },
  { "n-threads", "Threads", "CPU threads (0 = share one pool with the whole process)",
    NUMBER (UINT, n_threads, 0, MAX_THREADS) },
};
/* clang-format on */

/* What a member of CtsProperties can be. */
typedef union {
  int i;
  guint u;
  double d;
  CtsNumbers numbers;
  CtsUserFile *file;
  GArray *list;
} Member;

static Member
read_member (const CtsProperties *self, const Row *row)
{
  Member member = { .d = 0 };
  memcpy (&member, (const guint8 *) self + row->offset, row->size);
  return member;
}

void
cts_properties_init (CtsProperties *self)
{
  *self = (CtsProperties){ .backend = CTS_BACKEND_AUTO, .device_id = -1 };
  cts_settings_init (&self->settings);
}

void
cts_properties_clear (CtsProperties *self)
{
  for (int i = 0; i < CTS_N_FILES; i++)
    g_clear_pointer (&self->files[i], cts_user_file_unref);
  g_clear_pointer (&self->regions, g_array_unref);
}

void
cts_properties_copy (CtsProperties *self, const CtsProperties *other)
{
  for (int i = 0; i < CTS_N_FILES; i++)
    cts_user_file_ref (other->files[i]);
  if (other->regions)
    g_array_ref (other->regions);
  cts_properties_clear (self);
  *self = *other;
}

static GParamSpec *
new_spec (const Row *row, Member initial)
{
  const char *name = row->name, *nick = row->nick, *blurb = row->blurb;
  GParamFlags flags = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS;
  double min = row->min, max = row->max;

  cts_settings_get_range (name, &min, &max);
  if (!row->fixed)
    flags |= GST_PARAM_MUTABLE_PLAYING;
  if (!row->fixed && row->kind != KIND_NUMBERS && row->kind != KIND_LIST &&
      row->kind != KIND_FILE)
    flags |= GST_PARAM_CONTROLLABLE;

  switch (row->kind) {
    case KIND_BOOLEAN:
      return g_param_spec_boolean (name, nick, blurb, initial.i, flags);
    case KIND_INT:
      return g_param_spec_int (
          name, nick, blurb, (int) min, (int) max, initial.i, flags);
    case KIND_UINT:
      return g_param_spec_uint (
          name, nick, blurb, (guint) min, (guint) max, initial.u, flags);
    case KIND_DOUBLE:
      return cts_param_spec_double (
          name, nick, blurb, min, max, initial.d, flags);
    case KIND_ENUM:
      return g_param_spec_enum (name, nick, blurb,
          cts_enum_get_type (row->choices), initial.i, flags);
    case KIND_DIRECTION:
      return g_param_spec_enum (name, nick, blurb,
          GST_TYPE_VIDEO_ORIENTATION_METHOD, initial.i, flags);
    case KIND_NUMBERS:
    case KIND_LIST:
      return cts_param_spec_numbers (name, nick, blurb, flags);
    case KIND_BORDERS:
      return g_param_spec_boolean (
          name, nick, blurb, initial.i == CTS_FIT_CONTAIN, flags);
    case KIND_FILE:
      return g_param_spec_string (name, nick, blurb, NULL, flags);
  }
  g_assert_not_reached ();
}

void
cts_properties_install (GObjectClass *klass, guint first_id)
{
  CtsProperties defaults;
  cts_properties_init (&defaults);
  for (guint i = 0; i < G_N_ELEMENTS (rows); i++)
    g_object_class_install_property (klass, first_id + i,
        new_spec (&rows[i], read_member (&defaults, &rows[i])));
}

void
cts_properties_get (const CtsProperties *self, guint index, GValue *value)
{
  const Member member = read_member (self, &rows[index]);
  switch (rows[index].kind) {
    case KIND_BOOLEAN:
      g_value_set_boolean (value, member.i);
      break;
    case KIND_INT:
      g_value_set_int (value, member.i);
      break;
    case KIND_UINT:
      g_value_set_uint (value, member.u);
      break;
    case KIND_DOUBLE:
      g_value_set_double (value, member.d);
      break;
    case KIND_ENUM:
    case KIND_DIRECTION:
      g_value_set_enum (value, member.i);
      break;
    case KIND_NUMBERS:
      cts_numbers_to_value (&member.numbers, value);
      break;
    case KIND_LIST:
      if (member.list)
        cts_array_append_doubles (
            value, &g_array_index (member.list, double, 0), member.list->len);
      break;
    case KIND_BORDERS:
      g_value_set_boolean (value, member.i == CTS_FIT_CONTAIN);
      break;
    case KIND_FILE:
      g_value_set_string (value, member.file ? member.file->path : NULL);
      break;
  }
}

CtsUserFile *
cts_properties_read_file (guint index, const GValue *value)
{
  const Row *row = &rows[index];
  const char *path = row->kind == KIND_FILE ? g_value_get_string (value) : NULL;
  return path && *path ? cts_user_file_read (row->file, row->name, path) : NULL;
}

/* GObject has already refused values out of range. */
static Member
member_from_value (Kind kind, const GValue *value, CtsUserFile *file)
{
  switch (kind) {
    case KIND_BOOLEAN:
      return (Member){ .i = g_value_get_boolean (value) };
    case KIND_INT:
      return (Member){ .i = g_value_get_int (value) };
    case KIND_UINT:
      return (Member){ .u = g_value_get_uint (value) };
    case KIND_DOUBLE:
      return (Member){ .d = g_value_get_double (value) };
    case KIND_ENUM:
    case KIND_DIRECTION:
      return (Member){ .i = g_value_get_enum (value) };
    case KIND_NUMBERS: {
      Member member;
      cts_numbers_from_value (&member.numbers, value);
      return member;
    }
    case KIND_LIST:
      return (Member){ .list = cts_list_from_value (value) };
    case KIND_BORDERS:
      return (Member){ .i = g_value_get_boolean (value) ? CTS_FIT_CONTAIN
                                                        : CTS_FIT_STRETCH };
    case KIND_FILE:
      return (Member){ .file = file };
  }
  g_assert_not_reached ();
}

/* Finds the bad values that never reach the settings. */
static gboolean
check_own_values (const CtsProperties *self, GError **error)
{
  if (self->direction == GST_VIDEO_ORIENTATION_CUSTOM) {
    g_set_error_literal (error, CTS_ERROR, CTS_ERROR_SETTINGS,
        "video-direction=custom is not supported; use rotation or matrix");
    return FALSE;
  }
  if (isnan (self->region_margin)) {
    g_set_error_literal (error, CTS_ERROR, CTS_ERROR_SETTINGS,
        "region-margin is not a finite number");
    return FALSE;
  }
  for (int i = 0; i < CTS_N_FILES; i++)
    if (self->files[i] && self->files[i]->error) {
      g_propagate_error (error, g_error_copy (self->files[i]->error));
      return FALSE;
    }
  return TRUE;
}

static gboolean
choose_lens (const CtsProperties *self, CtsLens *lens, GError **error)
{
  const CtsUserFile *file = self->files[CTS_FILE_LENS];
  if (!file ||
      cts_calibration_get_lens (
          file->calibration, self->lens_camera, self->lens_model, lens, error))
    return TRUE;
  g_prefix_error (error, "lens-file cannot be used: ");
  return FALSE;
}

static gboolean
choose_map (const CtsProperties *self, CtsRemapTable **table, GError **error)
{
  const CtsUserFile *x = self->files[CTS_FILE_MAP],
                    *y = self->files[CTS_FILE_MAP_Y];

  if (x)
    *table = cts_map_file_get_table (x->map, y ? y->map : NULL, error);
  else if (y)
    g_set_error_literal (
        error, CTS_ERROR, CTS_ERROR_SETTINGS, "map-y-file needs map-file");
  return *table || (!x && !y);
}

gboolean
cts_properties_resolve (const CtsProperties *self, CtsDirection tagged,
    CtsSettings *settings, GError **error)
{
  const CtsUserFile *lut = self->files[CTS_FILE_LUT];

  *settings = self->settings;
  if (!check_own_values (self, error) ||
      !choose_lens (self, &settings->lens, error) ||
      !choose_map (self, &settings->map, error))
    return FALSE;
  settings->lut = lut ? lut->lut : NULL;
  settings->direction = self->direction == GST_VIDEO_ORIENTATION_AUTO
      ? tagged
      : (CtsDirection) self->direction;
  return TRUE;
}

/* Tries @member among the defaults, so that no other value is blamed on it. A
 * calibration need only be readable: its camera and model may be set next. */
static gboolean
check_alone (const Row *row, const Member *member, GError **error)
{
  CtsProperties alone;

  cts_properties_init (&alone);
  memcpy ((guint8 *) &alone + row->offset, member, row->size);
  if (check_own_values (&alone, error) &&
      cts_settings_check (&alone.settings, error))
    return TRUE;
  g_prefix_error (error, "%s keeps its value: ", row->name);
  return FALSE;
}

gboolean
cts_properties_set (CtsProperties *self, guint index, const GValue *value,
    CtsUserFile *file, CtsPhase phase, GError **error)
{
  const Row *row = &rows[index];
  const Member member = member_from_value (row->kind, value, file);
  guint8 *place = (guint8 *) self + row->offset;

  /* add-borders is false for fit=cover too. */
  if (memcmp (place, &member, row->size) == 0 ||
      (row->kind == KIND_BORDERS && member.i != CTS_FIT_CONTAIN &&
          self->settings.fit != CTS_FIT_CONTAIN))
    return FALSE;
  if (row->fixed && phase != CTS_PHASE_CLOSED) {
    g_set_error (error, CTS_ERROR, CTS_ERROR_SETTINGS,
        "%s can change only in the NULL state, and keeps its value", row->name);
    return FALSE;
  }
  if (row->kind == KIND_LIST)
    g_clear_pointer ((GArray **) place, g_array_unref);
  else if (phase == CTS_PHASE_FLOWING && !check_alone (row, &member, error))
    return FALSE;
  if (row->kind == KIND_FILE) {
    cts_user_file_ref (member.file);
    cts_user_file_unref (read_member (self, row).file);
  }
  memcpy (place, &member, row->size);
  return TRUE;
}

const char *
cts_properties_get_twin (guint index)
{
  return rows[index].twin;
}
