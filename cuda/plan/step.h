/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One step of a plan, as the back ends read it: a frame in, and a frame out.
 *
 * A pass fills one grid of output samples: the pixels, or the chroma. It
 * filters up to two sources onto that grid, each a group of input components
 * that share a grid, then finishes each sample with plan/color/pixel.h and
 * writes it through its stores. */
#pragma once

#include "plan/filter/axis.h"
#include "plan/convert.h"
#include "plan/words/deinterlace.h"
#include "plan/words/repack.h"
#include "plan/geometry/placement.h"
#include "plan/color/ops.h"
#include "plan/geometry/warp-map.h"
#include "plan/color/pixel.h"

G_BEGIN_DECLS

#define CTS_MAX_PASSES 2

typedef enum {
  CTS_PASS_LUMA, /* component 0 from component 0, in the main source */
  CTS_PASS_CHROMA, /* components 1 and 2 from themselves, in the chroma source
                    */
  CTS_PASS_FULL, /* any components from all that the input has */
} CtsPassKind;

enum {
  CTS_SOURCE_MAIN, /* components from 0: 1, 3 or 4 of them */
  CTS_SOURCE_CHROMA, /* components 1 and 2 */
  CTS_N_SOURCES,
};

typedef struct {
  int count; /* of components; 0 where the pass does without this source */
  /* Along the input's x and y; for separable steps. The first runs along the
   * output's y if the step is transposed. */
  CtsAxis axes[2];
  CtsSourceGrid plane; /* for warps */
} CtsSource;

typedef struct {
  CtsPassKind kind;
  int width, height; /* in output samples */
  CtsGrid grid; /* for warps */
  bool has_border; /* some sample may have a coverage other than 1 */
  int n_stores;
  bool is_planar; /* each store holds one component */
  CtsStore stores[CTS_MAX_PLANES];
  CtsSource sources[CTS_N_SOURCES];
} CtsPass;

typedef enum {
  CTS_STEP_FILTER, /* separable resampling, along each source's axes */
  CTS_STEP_WARP, /* resampling through any other map */
  CTS_STEP_CONVERT, /* a filter in which no pixel moves; it has the axes too */
  /* These two move words, and have no passes. */
  CTS_STEP_DEINTERLACE,
  CTS_STEP_REPACK,
} CtsStepKind;

/* Where the components that a step reads lie. */
typedef enum {
  CTS_READS_PER_PLANE, /* luma in pass 0, and chroma in pass 1 */
  CTS_READS_SPLIT, /* luma and chroma, from different words, in each pass */
  CTS_READS_PACKED_3, /* components in one word */
  CTS_READS_PACKED_4,
  CTS_READS_ANY, /* whole pixels from grey, or with a plane of alpha */
} CtsReads;

typedef struct {
  CtsStepKind kind;
  int input, output; /* the plan's slots */
  CtsLayout in, out;
  CtsReads reads;
  /* As in the settings, with no `auto`. */
  CtsFilter filter;
  CtsReadMode read_mode;
  CtsTextureMemory texture_memory;
  CtsGeometry geometry;
  bool transposed; /* a separable map that swaps x and y */
  CtsWarp warp; /* the map of a warp, or of any step that reads a mipmap */
  /* Each sample is one bilinear fetch from the texture unit, at a position
   * clamped to the picture; in warps, each sample that
   * cts_sample_interpolated() takes. Exact weights are a valid stand-in. */
  bool interpolate;
  bool read_mode_forced; /* the user chose @read_mode, not `auto` */
  CtsColor color;
  /* It makes all the items of a batch, each by its own geometry, from the
   * filter through any colour operations to the tensor. It has one pass. */
  bool is_batch;
  CtsColorOps ops; /* only a convert step or a batch has any */
  CtsConvert convert;
  CtsDeinterlace deinterlace;
  CtsRepack repack;
  int final_bits; /* of the plan's output, whose tolerance the step must keep */
  gsize spare_bytes; /* of the plan's memory, for a kernel's own use */
  /* NULL, or borrowed from the plan's settings. */
  CtsLut *lut;
  CtsRemapTable *map; /* owns the camera's table */
  int n_passes;
  CtsPass passes[CTS_MAX_PASSES];
} CtsStep;

/* The first component of a source. */
CTS_INLINE int
cts_source_first (int source)
{
  return source == CTS_SOURCE_CHROMA ? 1 : 0;
}

/* Whether its passes write whole pixels, and not luma and chroma apart. */
CTS_INLINE bool
cts_step_is_full (const CtsStep *step)
{
  return step->passes[step->n_passes - 1].kind == CTS_PASS_FULL;
}

/* Whether pass 1 has no use for component 0, as between two matrices. */
CTS_INLINE bool
cts_step_chroma_skips_luma (const CtsStep *step)
{
  return step->color.has_chroma && step->color.matrix[1][0] == 0 &&
      step->color.matrix[2][0] == 0;
}

/* Whether pass @p has a use for source @s. */
CTS_INLINE bool
cts_step_filters (const CtsStep *step, int p, int s)
{
  const CtsSource *sources = step->passes[p].sources;
  return sources[s].count &&
      !(p > 0 && s == CTS_SOURCE_MAIN && sources[CTS_SOURCE_CHROMA].count &&
          cts_step_chroma_skips_luma (step));
}

/* Those of its first source. */
CTS_INLINE const CtsAxis *
cts_pass_axes (const CtsPass *pass)
{
  return pass
      ->sources[pass->kind == CTS_PASS_CHROMA ? CTS_SOURCE_CHROMA
                                              : CTS_SOURCE_MAIN]
      .axes;
}

G_END_DECLS
