/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Plans with any settings and layouts that caps and properties could give. */
#include <math.h>
#include <string.h>

#include "fuzz.h"

/* Past its end the input reads as zeros, which leave the defaults. */
typedef struct {
  const uint8_t *data;
  size_t left;
} Input;

static int
take_byte (Input *input)
{
  if (!input->left)
    return 0;
  input->left--;
  return *input->data++;
}

static void
take_bytes (Input *input, void *to, size_t size)
{
  for (size_t i = 0; i < size; i++)
    ((uint8_t *) to)[i] = (uint8_t) take_byte (input);
}

/* Mostly @usual, then small or ordinary, and sometimes anything. */
static int
take_int (Input *input, int usual)
{
  const int kind = take_byte (input);
  gint32 any;
  if (kind < 128)
    return usual;
  if (kind < 232)
    return take_byte (input) % 80 + 1;
  take_bytes (input, &any, sizeof any);
  return kind < 248 ? any & 0xffff : any;
}

static double
take_double (Input *input, double usual)
{
  const int kind = take_byte (input);
  double any;
  if (kind < 192)
    return usual;
  if (kind < 224)
    return take_byte (input) / 128.0;
  if (kind < 240)
    return take_byte (input) - 64;
  if (kind < 250)
    return ldexp (kind % 2 ? 1 : -1,
        (take_byte (input) - 128) * (kind < 248 ? 1 : 8) /
            (kind < 244 ? 4 : 1));
  take_bytes (input, &any, sizeof any);
  return any;
}

static void
take_doubles (Input *input, double *values, const double *usual, int count)
{
  for (int i = 0; i < count; i++)
    values[i] = take_double (input, usual ? usual[i] : 0);
}

static gboolean
take_rarely (Input *input)
{
  return take_byte (input) >= 216;
}

static CtsLayout
take_layout (Input *input)
{
  guint n_formats = 1;
  while (cts_format_nth (n_formats))
    n_formats++;
  CtsLayout layout =
      fuzz_layout (cts_format_nth (take_byte (input) % n_formats)->name, 0, 0);
  const int flags = take_byte (input);

  layout.width = take_int (input, 20);
  layout.height = take_int (input, 12);
  layout.par_n = take_int (input, 1);
  layout.par_d = take_int (input, 1);
  layout.full_range = flags & 1;
  layout.cosited_x = flags >> 1 & 1;
  layout.cosited_y = flags >> 2 & 1;
  layout.kr += flags & 8 ? .0864 : 0;
  layout.scan =
      flags < 224 ? CTS_SCAN_PROGRESSIVE : (CtsScan) (flags / 4 % 3 + 1);
  return layout;
}

static void
take_choices (Input *input, CtsSettings *s)
{
  const int flags = take_byte (input);
  s->antialias = !(flags & 1);
  s->normalized_coords = flags >> 1 & 1;
  s->matrix_inverse = flags >> 2 & 1;
  s->premultiplied_alpha = flags >> 3 & 1;
  s->dither = flags >> 4 & 1;
  s->filter = take_byte (input) % 7;
  s->address = take_byte (input) % 5;
  s->address_y = take_byte (input) % 6 - 1;
  s->read_mode = take_byte (input) % 3;
  s->fit = take_byte (input) % 3;
  s->direction = take_byte (input) % 8;
  s->border_argb = take_byte (input) * 0x01030507u;
  s->texture_memory = take_rarely (input) ? take_byte (input) % 4 : 0;
  s->input_projection =
      take_rarely (input) ? take_byte (input) % (CTS_INPUT_EAC + 1) : 0;
  s->output_projection =
      take_rarely (input) ? take_byte (input) % (CTS_OUTPUT_FISHEYE + 1) : 0;
}

static void
take_geometry (Input *input, CtsSettings *s)
{
  static const double identity[9] = { 1, 0, 0, 0, 1, 0, 0, 0, 1 };
  static const double corners[8] = { 0, 0, 30, 1, 29, 20, 2, 22 };
  double *const scalars[] = { &s->align_x, &s->align_y, &s->crop_left,
    &s->crop_right, &s->crop_top, &s->crop_bottom, &s->zoom, &s->rotation,
    &s->pan_x, &s->pan_y, &s->lens_balance, &s->input_fov, &s->fov, &s->yaw,
    &s->pitch, &s->roll, &s->input_yaw, &s->input_pitch, &s->input_roll };
  CtsNumbers *const arrays[] = { &s->matrix, &s->src_corners,
    &s->dest_corners };
  int *const window[] = { &s->crop_meta.x, &s->crop_meta.y, &s->crop_meta.width,
    &s->crop_meta.height };

  for (guint i = 0; i < G_N_ELEMENTS (scalars); i++)
    *scalars[i] = take_double (input, *scalars[i]);
  for (guint i = 0; i < G_N_ELEMENTS (arrays); i++)
    if (take_rarely (input)) {
      arrays[i]->count = take_int (input, i ? 8 : 9) & 0xff;
      take_doubles (
          input, arrays[i]->values, i ? corners : identity, i ? 8 : 9);
    }
  if (take_rarely (input))
    for (guint i = 0; i < G_N_ELEMENTS (window); i++)
      *window[i] = take_int (input, 8);
  if (take_rarely (input)) {
    static const double camera[9] = { 20, 0, 16, 0, 20, 12, 0, 0, 1 };
    CtsLens *lens = &s->lens;
    lens->model = take_byte (input) % 2 + 1;
    lens->has_rectification = lens->has_projection = take_rarely (input);
    take_doubles (input, lens->camera, camera, 6);
    lens->camera[8] = 1;
    take_doubles (input, lens->distortion, NULL,
        lens->model == CTS_LENS_FISHEYE ? 4 : 14);
    take_doubles (input, lens->rectification, identity, 9);
    take_doubles (input, lens->projection, camera, 9);
  }
  if (take_rarely (input)) {
    static const double circles[6] = { 8, 12, 8, 24, 12, 8 };
    s->top_angle = take_double (input, 0);
    s->bottom_angle = take_double (input, 0);
    s->input_circle.count = take_byte (input) % 3 * 3;
    take_doubles (input, s->input_circle.values, circles, 6);
  }
}

static CtsRemapTable *
take_map (Input *input)
{
  const int width = take_byte (input) % 4 + 1,
            height = take_byte (input) % 4 + 1;
  float *positions = g_new (float, 2 * width * height);
  for (int i = 0; i < 2 * width * height; i++)
    positions[i] = (float) take_double (input, i);
  return cts_remap_table_new (width, height, positions);
}

static CtsColorSpace
take_color_space (Input *input)
{
  CtsColorSpace space;
  space.transfer = take_byte (input) % (CTS_TRANSFER_BT601 + 1);
  space.primaries = take_byte (input) % (CTS_PRIMARIES_EBU3213 + 1);
  space.peak = take_double (input, take_rarely (input) ? 4000 : 0);
  return space;
}

static void
take_color_settings (Input *input, CtsSettings *s)
{
  s->gamma_mode = take_byte (input) % 3;
  s->primaries_mode = take_byte (input) % 3;
  s->tone_mapping = take_byte (input) % 2;
  s->lut_interpolation = take_byte (input) % 2;
  s->peak_luminance = take_double (input, take_byte (input) * 40);
  s->reference_white = take_double (input, 203 + take_byte (input) * 40);
}

/* NULL where the numbers make no table. */
static CtsLut *
take_lut (Input *input)
{
  float entries[8 * 3];
  const CtsLutTable tables[CTS_N_LUTS] = {
    [CTS_LUT_3D] = { 2, { 0, 0, 0 }, { 1, 1, 1 }, entries },
  };
  for (guint i = 0; i < G_N_ELEMENTS (entries); i++)
    entries[i] = (float) take_double (input, i / 3 >> i % 3 & 1);
  return cts_lut_new (tables, NULL);
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  Input input = { data, size };
  CtsLayout in = take_layout (&input);
  CtsLayout out = take_layout (&input);
  CtsSettings settings;

  out.scan = in.scan;
  cts_settings_init (&settings);
  take_choices (&input, &settings);
  settings.linear_light = take_rarely (&input);
  const CtsCpuLevel level = take_rarely (&input) ? CTS_CPU_PLAIN : CTS_CPU_BEST;
  take_geometry (&input, &settings);
  g_autoptr (CtsRemapTable) map =
      take_rarely (&input) ? take_map (&input) : NULL;
  settings.map = map;
  in.space = take_color_space (&input);
  out.space = take_color_space (&input);
  take_color_settings (&input, &settings);
  g_autoptr (CtsLut) lut = take_rarely (&input) ? take_lut (&input) : NULL;
  settings.lut = lut;
  fuzz_use_settings (&settings, &in, &out, level);
  return 0;
}
