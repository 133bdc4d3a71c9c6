/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "work.h"

#include "warp.h"
#include "weights.h"

gsize
ref_size_of (const RefComponent *component)
{
  return (gsize) component->width * component->height;
}

double *
ref_flat_plane_new (const RefComponent *like, double value)
{
  double *plane = g_new (double, ref_size_of (like));

  for (gsize i = 0; i < ref_size_of (like); i++)
    plane[i] = value;
  return plane;
}

double *
ref_alpha_weights_new (const RefImage *image)
{
  const RefComponent *alpha = &image->components[REF_ALPHA];
  /* No component has more samples than the first. */
  double *weights = ref_flat_plane_new (image->components, 1);

  for (gsize i = 0; i < ref_size_of (alpha); i++)
    weights[i] = ref_alpha_weight (
        alpha->codes[i] / ref_max_code (&image->info, REF_ALPHA));
  return weights;
}

RefComponent
ref_filter_plane (
    const RefJob *job, const RefMap *map, int from, int onto, RefSource source)
{
  RefSampling sampling = ref_sampling_of (job, map, from, onto);
  RefComponent out = { .width = sampling.out[0].samples,
    .height = sampling.out[1].samples };

  out.codes = g_new0 (double, ref_size_of (&out));
  (map->separable ? ref_scale : ref_warp) (&sampling, &source, &out);
  return out;
}

RefComponent
ref_filter_component (const RefWork *work, int from, int onto, RefSource source)
{
  const RefComponent *components = work->input->components;
  gboolean present = from < work->input->n_components;
  g_autofree double *flat =
      present ? NULL : ref_flat_plane_new (components, from == REF_ALPHA);

  source.codes = present ? components[from].codes : flat;
  return ref_filter_plane (
      work->job, &work->map, present ? from : 0, onto, source);
}
