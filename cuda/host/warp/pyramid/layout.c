/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "host/warp/pyramid/layout.h"

#include <string.h>

#include "host/warp/pyramid/costs.h"

/* A key that is in demand, or an ancestor of one. */
typedef struct {
  CtsLevelName name;
  int parent; /* among the nodes, or -1 */
  const CtsDemand *own;
  CtsDemand all; /* with its descendants', as if they were made here */
  double gain_ns; /* by making it, and those descendants that gain */
  bool is_kept;
  CtsLevel level;
} Node;

typedef struct {
  CtsLevels *levels;
  Node *nodes; /* in the order of their keys */
  int n_nodes;
} Trees;

/* Half a slide is rounded up and down by turns, which keeps the lines of all a
 * level's ancestors within 3/4 of a column a row of its own. */
static int
find_parent_key (int key)
{
  const CtsLevelName own = cts_level_name (key);

  if (own.depth <= 1)
    return key - key % CTS_TREE_KEYS;
  return cts_level_key ((CtsLevelName){ own.octave, own.is_transposed,
      own.depth - 1, (own.slide + own.depth % 2) >> 1 });
}

/* It takes `serving` for each key's node, counted from 1. */
static bool
list_nodes (Trees *self, const CtsDemand *demands)
{
  guint16 *numbers = self->levels->serving;

  for (int key = CTS_N_KEYS - 1; key >= 0; key--) {
    numbers[key] |= !cts_demand_is_empty (&demands[key]);
    if (numbers[key] && key % CTS_TREE_KEYS)
      numbers[find_parent_key (key)] = 1;
    self->n_nodes += numbers[key];
  }
  if (!(self->nodes = g_try_new (Node, self->n_nodes + 1)))
    return false;
  for (int key = 0, n = 0; key < CTS_N_KEYS; key++) {
    if (!numbers[key])
      continue;
    self->nodes[n] = (Node){ cts_level_name (key),
      key % CTS_TREE_KEYS ? numbers[find_parent_key (key)] - 1 : -1,
      &demands[key], .is_kept = true };
    numbers[key] = (guint16) ++n;
  }
  return true;
}

/* Whole pieces, and no more than a period needs. */
static void
size_level (const CtsLevels *levels, Node *node)
{
  const int period = cts_base_period (
      &levels->bases[node->name.octave], node->name.is_transposed);
  CtsLevel *level = &node->level;

  *level = (CtsLevel){ .name = node->name };
  for (int a = 0; a < 2; a++) {
    level->first[a] = node->all.lo[a];
    level->size[a] = node->all.hi[a] - node->all.lo[a];
  }
  if (period && level->size[0] > period + CTS_LEVEL_READ) {
    level->period = period;
    level->first[0] = 0;
    level->size[0] = period + CTS_LEVEL_READ;
  }
  const gsize room = (gsize) cts_div_up (level->size[0], CTS_LEVEL_COLUMNS) *
      CTS_LEVEL_COLUMNS;
  level->stride =
      (int) (cts_odd_stride (sizeof (gint16) * room) / sizeof (gint16));
}

/* What @node asks of its parent: its own making, or else its samples' taps. */
static CtsDemand
pass_up (const Node *node)
{
  const int rows = node->is_kept ? 2 * CTS_LOWPASS_RADIUS - 1 : 2;
  const int columns =
      (rows * ABS (node->name.slide) + 1) / 2 + CTS_LOWPASS_RADIUS;
  const CtsDemand *all = &node->all;

  return (CtsDemand){ .lo = { all->lo[0] - columns, 2 * all->lo[1] - rows },
    .hi = { all->hi[0] + columns, 2 * all->hi[1] - 1 + rows },
    .taps_ns = 2 * all->taps_ns,
    .saving_ns = all->saving_ns - all->taps_ns };
}

static double
count_samples (const CtsLevel *level)
{
  return (double) level->stride * level->size[1];
}

/* It reads whole rows of its base. */
static double
estimate_root_ns (const CtsLevels *levels, const CtsLevel *root)
{
  return CTS_COPY_NS * count_samples (root) +
      CTS_READ_NS * levels->bases[root->name.octave].grid.size[0] *
      root->size[!root->name.is_transposed];
}

/* From the leaves up. Making a sample costs @price times the estimate. */
static void
add_up (Trees *self, double price)
{
  price *= self->levels->source->count;
  for (int i = 0; i < self->n_nodes; i++) {
    self->nodes[i].all = *self->nodes[i].own;
    self->nodes[i].gain_ns = 0;
  }
  for (Node *node = self->nodes + self->n_nodes; node-- > self->nodes;) {
    size_level (self->levels, node);
    if (node->parent < 0) {
      node->gain_ns += (double) node->all.saving_ns -
          price * estimate_root_ns (self->levels, &node->level);
      continue;
    }
    const CtsDemand asked = pass_up (node);
    node->gain_ns += (double) node->all.taps_ns -
        price * CTS_HALVE_NS * count_samples (&node->level);
    self->nodes[node->parent].gain_ns += MAX (node->gain_ns, 0);
    cts_demand_add (&self->nodes[node->parent].all, &asked);
  }
}

/* Keeps the levels that gain, and returns their samples. */
static double
prune (Trees *self, double price)
{
  const CtsSource *source = self->levels->source;
  double bases_gain_ns = -CTS_REDUCE_NS * source->count *
      source->plane.size[0] * source->plane.size[1];
  double total = 0;

  add_up (self, price);
  for (const Node *node = self->nodes; node < self->nodes + self->n_nodes;
       node++)
    if (node->parent < 0 && node->name.octave > 0)
      bases_gain_ns += MAX (node->gain_ns, 0);
  for (Node *node = self->nodes; node < self->nodes + self->n_nodes; node++)
    node->is_kept = node->gain_ns > 0 &&
        (node->parent < 0 ? node->name.octave == 0 || bases_gain_ns > 0
                          : self->nodes[node->parent].is_kept);
  add_up (self, price);
  for (const Node *node = self->nodes; node < self->nodes + self->n_nodes;
       node++)
    total += node->is_kept ? count_samples (&node->level) : 0;
  return total;
}

/* Rows are read and made in whole pieces, which may run on into the next. */
static void
place_levels (Trees *self)
{
  CtsLevels *levels = self->levels;
  guint16 *serving = levels->serving;
  gsize start = 0;

  memset (serving, 0, sizeof levels->serving);
  levels->n_levels = 1;
  for (int i = 0; i < self->n_nodes; i++) {
    const Node *node = &self->nodes[i];
    if (!node->is_kept)
      continue;
    const int key = cts_level_key (node->name);
    CtsLevel *level = &levels->levels[levels->n_levels];
    *level = node->level;
    level->start = (int) start;
    if (node->name.depth)
      level->parent = &levels->levels[serving[find_parent_key (key)]];
    serving[key] = (guint16) levels->n_levels++;
    start += (gsize) count_samples (level) + (gsize) 2 * CTS_LEVEL_COLUMNS;
  }
  levels->component_stride = start;

  for (int root = 0; root < CTS_N_KEYS; root += CTS_TREE_KEYS)
    for (int key = root + 1; serving[root] && key < root + CTS_TREE_KEYS; key++)
      if (!serving[key])
        serving[key] = serving[find_parent_key (key)];
}

bool
cts_levels_lay_out (
    CtsLevels *self, const CtsDemand *demands, gsize most_samples)
{
  Trees trees = { .levels = self };
  double price = 1;

  memset (self->serving, 0, sizeof self->serving);
  if (!list_nodes (&trees, demands))
    return false;
  while (prune (&trees, price) > (double) most_samples)
    price *= 1.5;
  self->levels = g_try_new0 (CtsLevel, trees.n_nodes + 1);
  if (self->levels)
    place_levels (&trees);
  g_free (trees.nodes);
  return self->levels != NULL;
}
