/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The loops that make and read a pyramid, for each instruction set. */
#pragma once

#include "host/warp/pyramid/level.h"
#include "host/warp/row.h"

/* What some samples ask of the level that suits them best. */
typedef struct {
  int key;
  int lo[2], hi[2]; /* the columns and rows of their taps, up to before @hi */
  int window[2]; /* the most columns and rows of any one sample */
  /* By an estimate: what weighing those taps costs, and what they save. Whole
   * numbers add up alike in any order. */
  gint64 taps_ns, saving_ns;
} CtsDemand;

/* Each makes one band. */
struct CtsPyramidMakers {
  void (*make_base) (const CtsDsp *dsp, const CtsBase *base,
      const CtsFrame *src, int band, float *scratch);
  void (*make_level) (const CtsDsp *dsp, const CtsLevels *levels,
      const CtsLevel *level, const CtsFrame *src, int band, float *scratch);
};

struct CtsPyramidReaders {
  /* Both are for those of a row's @wanted samples that would gain by a level.
   * The first lists their demands, and returns how many there are. The second
   * makes those that it can, and returns them. */
  int (*survey) (const CtsLevels *levels, const CtsWarpRow *row, guint64 wanted,
      CtsDemand demands[CTS_WARP_WIDTH]);
  guint64 (*sample) (
      const CtsLevels *levels, const CtsWarpRow *row, guint64 wanted);
};

extern const CtsPyramidMakers cts_pyramid_makers_c, cts_pyramid_makers_avx2;
extern const CtsPyramidReaders cts_pyramid_readers_c, cts_pyramid_readers_avx2;

CTS_INLINE bool
cts_demand_is_empty (const CtsDemand *self)
{
  return self->lo[0] == self->hi[0];
}

/* Takes @other into @self, which may be all zeros. */
CTS_INLINE void
cts_demand_add (CtsDemand *self, const CtsDemand *other)
{
  const bool is_empty = cts_demand_is_empty (self);
  for (int a = 0; a < 2; a++) {
    self->lo[a] = is_empty ? other->lo[a] : MIN (self->lo[a], other->lo[a]);
    self->hi[a] = is_empty ? other->hi[a] : MAX (self->hi[a], other->hi[a]);
    self->window[a] = MAX (self->window[a], other->window[a]);
  }
  self->key = other->key;
  self->taps_ns += other->taps_ns;
  self->saving_ns += other->saving_ns;
}
