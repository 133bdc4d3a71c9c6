/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "plan/reduction.h"

#include "plan/filter/faces.h"
#include "plan/filter/footprint.h"

/* A larger copy would not repay its making. */
#define LEAST_RATIO 2
#define PLACES 9 /* along each axis, at which the map is looked at */
#define RIM_PROBES 8

/* In pixels. Past Lanczos's reach, a copy that clamps has the edge's own value.
 * One that repeats holds all that an upright kernel reads beyond its edges. */
#define CLAMPED_MARGIN 8
#define REPEATED_MARGIN 24

/* Alpha would ring, so it is reduced by `linear`, which blurs more. */
static CtsFilter
filter_for (const CtsStepRequest *job)
{
  return cts_request_keeps_alpha (job) ? CTS_FILTER_LINEAR : CTS_FILTER_LANCZOS;
}

/* The blur of `linear` asks for as fine a copy as any filter does. */
static float
find_fineness (const CtsStepRequest *job, CtsFilter filter)
{
  return cts_filter_fineness (
      filter_for (job) == CTS_FILTER_LINEAR ? CTS_FILTER_AREA : filter);
}

/* By how much the map shrinks the direction that it shrinks least, at @x, @y
 * from -1 to 1; or -1 where it shows nothing. */
static float
probe (const CtsStep *step, float x, float y)
{
  const CtsGrid *grid = &step->passes[0].grid;
  const float here[2] = { 0 };
  /* A pole has no slopes, and is often at the very centre. */
  const CtsPosition pos = cts_warp_project (&step->warp, false, false,
      grid->last[0] * x + .25f, grid->last[1] * y, here);
  return pos.exists ? fmaxf (cts_jacobian_least (pos.jacobian), 0) : -1;
}

/* The least on the way from a place that shows to the rim before one that does
 * not. */
static float
probe_to_rim (const CtsStep *step, const float shown[2], const float hidden[2])
{
  float least = CTS_FAR, share = .5f;

  for (int i = 0; i < RIM_PROBES; i++) {
    const float own = probe (step, shown[0] + share * (hidden[0] - shown[0]),
        shown[1] + share * (hidden[1] - shown[1]));
    least = own < 0 ? least : MIN (least, own);
    share += ldexpf (own < 0 ? -1 : 1, -2 - i);
  }
  return least;
}

float
cts_reduction_find_least (const CtsStep *step, float enough)
{
  float least = step->map ? 0 : CTS_FAR, places[PLACES * PLACES][2];
  bool shows[PLACES * PLACES];

  for (int i = 0; i < PLACES * PLACES && least >= enough; i++) {
    const int indices[2] = { i % PLACES, i / PLACES };
    for (int a = 0; a < 2; a++)
      places[i][a] = 2.f * (float) indices[a] / (PLACES - 1) - 1;
    const float own = probe (step, places[i][0], places[i][1]);
    shows[i] = own >= 0;
    least = shows[i] ? MIN (least, own) : least;

    for (int a = 0; a < 2; a++) {
      const int before = i - (a ? PLACES : 1);
      if (indices[a] > 0 && shows[before] != shows[i])
        least = fminf (least,
            probe_to_rim (step, places[shows[i] ? i : before],
                places[shows[i] ? before : i]));
    }
  }
  return least >= enough && least < CTS_FAR ? least : 0;
}

/* In half octaves, so that an animation seldom needs a new frame. */
double
cts_reduction_find_ratio (const CtsStepRequest *job, const CtsStep *plain)
{
  if (plain->kind != CTS_STEP_WARP || plain->filter == CTS_FILTER_POINT ||
      (!job->settings.antialias && plain->filter != CTS_FILTER_AREA) ||
      plain->texture_memory == CTS_TEXTURE_MIPMAP ||
      cts_warp_has_seams (&plain->warp))
    return 0;
  const float fineness = find_fineness (job, plain->filter);
  const float most =
      cts_reduction_find_least (plain, LEAST_RATIO * fineness) / fineness;
  return most > 0 ? exp2 (floor (2 * log2 (most)) / 2) : 0;
}

/* With room for ringing, if there is any. Chroma stays subsampled if the warp's
 * is. */
static void
choose_format (CtsLayout *copy, const CtsStepRequest *warp)
{
  const CtsFormat *in = warp->in.format, *out = warp->out.format;
  const int bits = in->components[0].bits;
  const gboolean alpha = cts_request_keeps_alpha (warp);
  const gboolean floats =
      bits > 16 || (bits > 12 && cts_layout_needed_bits (&warp->shown) > 12);

  if (alpha && bits == 8) {
    copy->format =
        cts_format_find (in->model == CTS_MODEL_RGB ? "RGBA" : "VUYA");
    return;
  }
  copy->format = !floats && in->sub_x > 1 && out->sub_x > 1
      ? cts_format_scratch_subsampled (MIN (in->sub_y, out->sub_y))
      : cts_format_scratch (in->model, alpha, floats);
  copy->widened_bits = floats ? 0 : bits;
}

CtsStepRequest
cts_reduction_split (CtsStepRequest *rest, const CtsStep *plain, double ratio)
{
  CtsStepRequest first = *rest;
  CtsReduction *copy = &rest->geometry.reduction;

  first.geometry =
      (CtsGeometry){ .to_input = CTS_MATRIX_IDENTITY, .reduces = true };
  for (int a = 0; a < 2; a++) {
    const CtsAddress address = plain->warp.address[a];
    const double lo = first.geometry.picture_lo[a] =
        rest->geometry.picture_lo[a];
    const double hi = first.geometry.picture_hi[a] =
        rest->geometry.picture_hi[a];
    const gboolean clamps =
        address == CTS_ADDRESS_AUTO || address == CTS_ADDRESS_CLAMP;

    /* Half a turn of a sphere is whole samples of chroma. */
    copy->size[a] = 4 * (int) ceil ((hi - lo) / (4 * ratio));
    if (clamps)
      copy->margin[a] = CLAMPED_MARGIN;
    else if (address != CTS_ADDRESS_BORDER && !(a && plain->warp.sphere))
      copy->margin[a] = REPEATED_MARGIN;
    first.geometry.address[a] = clamps
        ? CTS_ADDRESS_CLAMP
        : (address == CTS_ADDRESS_WRAP ? address : CTS_ADDRESS_MIRROR);
  }
  copy->original = rest->in;
  first.geometry.reduction = *copy;
  first.out = rest->in;
  choose_format (&first.out, rest);
  first.out.width = copy->size[0] + 2 * copy->margin[0];
  first.out.height = copy->size[1] + 2 * copy->margin[1];
  first.settings.filter = filter_for (rest);
  first.settings.antialias = TRUE;
  first.isolates = TRUE;
  first.dither = FALSE;

  rest->in = first.out;
  rest->geometry.is_reduced = true;
  return first;
}
