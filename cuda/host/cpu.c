/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The CPU back end: picks the loops and the kernel, and deals a frame's tiles
 * out to threads. */
#include "backend.h"
#include "pool.h"
#include "host/tile.h"

/* Where each thread needs much scratch memory, fewer of them work. */
#define MAX_SCRATCH_BYTES ((gsize) 128 << 20)

typedef struct Cpu {
  CtsBackend parent;
  struct Cpu *leader; /* whose pool it uses: itself, unless it is a neighbour */
  CtsLoops loops;
  guint n_threads;
  CtsPool *pool; /* from the first frame on */
  CtsTiling *tilings[CTS_MAX_PASSES];
  guint8 *scratch;
  gsize scratch_bytes;
} Cpu;

/* One frame. Its tasks are the tiles of each pass in turn. */
typedef struct {
  const Cpu *cpu;
  const CtsFrame *src, *dst;
  guint8 *scratch;
  gsize seat_bytes;
} Job;

static void
choose_loops (Cpu *self, CtsFastPaths fast)
{
  self->loops = cts_loops_c;
#ifdef CTS_HAVE_AVX2
  if (!(fast & CTS_FAST_SIMD) || !__builtin_cpu_supports ("avx2") ||
      !__builtin_cpu_supports ("fma"))
    return;
  self->loops = cts_loops_avx2;
  if ((fast & CTS_FAST_AVX512) && __builtin_cpu_supports ("avx512bw") &&
      __builtin_cpu_supports ("avx512vl") &&
      __builtin_cpu_supports ("avx512vnni")) {
    cts_loops_widen_avx512 (&self->loops);
    self->parent.stats.variant = "avx512";
  }
#endif
}

static int
tiles_across (const CtsTiling *tiling)
{
  return cts_div_up (tiling->pass->width, tiling->size[0]);
}

static int
count_tiles (const CtsTiling *tiling)
{
  return tiles_across (tiling) *
      cts_div_up (tiling->pass->height, tiling->size[1]);
}

static void
clear_tilings (Cpu *self)
{
  for (int p = 0; p < CTS_MAX_PASSES; p++) {
    if (self->tilings[p])
      self->tilings[p]->free (self->tilings[p]);
    self->tilings[p] = NULL;
  }
}

static gboolean
out_of_memory (const CtsPlan *plan, const char *what, GError **error)
{
  g_set_error (error, CTS_ERROR, CTS_ERROR_MEMORY,
      "Not enough memory for the %s that take %dx%d to %dx%d", what,
      plan->in.width, plan->in.height, plan->out.width, plan->out.height);
  return FALSE;
}

static CtsTiling *
new_tiling (const CtsLoops *loops, const CtsPlan *plan, const CtsPass *pass)
{
  if (!plan->choices.separable)
    return cts_tiling_new_warp (loops, plan, pass);
  if (cts_plan_uses_texture_unit (plan))
    return cts_tiling_new_bilinear (loops, plan, pass);
  return cts_tiling_new_separable (loops, plan, pass);
}

static gboolean
cpu_prepare (CtsBackend *backend, GError **error)
{
  Cpu *self = (Cpu *) backend;
  const CtsPlan *plan = backend->plan;

  clear_tilings (self);
  for (int p = 0; p < plan->n_passes; p++) {
    self->tilings[p] = new_tiling (&self->loops, plan, &plan->passes[p]);
    if (!self->tilings[p]) {
      clear_tilings (self);
      backend->stats.kernel = "none";
      return out_of_memory (plan, "filter weights", error);
    }
    backend->stats.kernel = self->tilings[p]->kernel;
  }
  return TRUE;
}

/* Returns @bytes on a cache line, or NULL. They start as zeros, since the loops
 * compute with lanes that nothing has filled. */
static guint8 *
reserve_scratch (Cpu *self, gsize bytes)
{
  bytes += CTS_CACHE_LINE_BYTES;
  if (bytes > self->scratch_bytes || bytes < self->scratch_bytes / 4) {
    g_free (self->scratch);
    self->scratch = g_try_malloc0 (bytes);
    self->scratch_bytes = self->scratch ? bytes : 0;
  }
  if (!self->scratch)
    return NULL;
  return self->scratch + -(guintptr) self->scratch % CTS_CACHE_LINE_BYTES;
}

static void
fill_tile (gpointer data, int task, int seat)
{
  const Job *job = data;
  CtsTiling *const *tiling = job->cpu->tilings;
  for (; task >= count_tiles (*tiling); tiling++)
    task -= count_tiles (*tiling);

  const CtsTile tile = {
    .src = job->src,
    .dst = job->dst,
    .column = task % tiles_across (*tiling),
    .row = task / tiles_across (*tiling),
    .scratch = (float *) (job->scratch + seat * job->seat_bytes),
  };
  (*tiling)->fill (*tiling, &tile);
}

static gboolean
cpu_run (CtsBackend *backend, const CtsFrame *src, const CtsFrame *dst,
    GError **error)
{
  Cpu *self = (Cpu *) backend;
  Job job = { self, src, dst, .seat_bytes = CTS_CACHE_LINE_BYTES };
  int n_tiles = 0;
  for (int p = 0; p < backend->plan->n_passes; p++) {
    const gsize bytes = sizeof (float) * self->tilings[p]->scratch_floats;
    job.seat_bytes =
        MAX (job.seat_bytes, bytes + -bytes % CTS_CACHE_LINE_BYTES);
    n_tiles += count_tiles (self->tilings[p]);
  }

  Cpu *leader = self->leader;
  if (!leader->pool)
    leader->pool = cts_pool_acquire (leader->n_threads);
  const int affordable = (int) MAX (MAX_SCRATCH_BYTES / job.seat_bytes, 1);
  const int useful = MIN (n_tiles, affordable);
  const int n_seats = MIN (cts_pool_size (leader->pool), useful);

  job.scratch = reserve_scratch (self, n_seats * job.seat_bytes);
  if (!job.scratch)
    return out_of_memory (backend->plan, "buffers", error);
  return cts_pool_run (leader->pool, n_tiles, n_seats, fill_tile, &job, error);
}

static void
cpu_set_threads (CtsBackend *backend, guint n_threads)
{
  Cpu *self = (Cpu *) backend;
  if (n_threads != self->n_threads)
    g_clear_pointer (&self->pool, cts_pool_release);
  self->n_threads = n_threads;
}

static void
cpu_free (CtsBackend *backend)
{
  Cpu *self = (Cpu *) backend;
  g_clear_pointer (&self->pool, cts_pool_release);
  clear_tilings (self);
  g_free (self->scratch);
  g_free (self);
}

static CtsBackend *
cpu_new_neighbour (CtsBackend *backend, GError **error)
{
  Cpu *neighbour = (Cpu *) cts_backend_new_cpu (backend->fast);
  neighbour->leader = ((Cpu *) backend)->leader;
  return &neighbour->parent;
}

static void
cpu_free_frame (CtsFrame *frame)
{
  for (int p = 0; p < CTS_MAX_PLANES; p++)
    g_clear_pointer (&frame->data[p], g_free);
}

static gboolean
cpu_alloc_frame (CtsFrame *frame, const CtsLayout *layout, GError **error)
{
  CtsFrame made = { 0 };
  for (int p = 0; p < cts_layout_n_planes (layout); p++) {
    made.stride_bytes[p] = cts_odd_stride (cts_layout_row_bytes (layout, p));
    made.data[p] =
        g_try_malloc0_n (cts_layout_rows (layout, p), made.stride_bytes[p]);
    if (!made.data[p]) {
      cpu_free_frame (&made);
      g_set_error (error, CTS_ERROR, CTS_ERROR_MEMORY,
          "Not enough memory for a %dx%d frame of %s between two stages",
          layout->width, layout->height, layout->format->name);
      return FALSE;
    }
  }
  *frame = made;
  return TRUE;
}

CtsBackend *
cts_backend_new_cpu (CtsFastPaths fast)
{
  static const CtsBackendClass klass = {
    .prepare = cpu_prepare,
    .run = cpu_run,
    .free = cpu_free,
    .new_neighbour = cpu_new_neighbour,
    .alloc_frame = cpu_alloc_frame,
    .free_frame = cpu_free_frame,
    .set_threads = cpu_set_threads,
    .name = "cpu",
  };
  Cpu *self = g_new0 (Cpu, 1);
  cts_backend_init (&self->parent, &klass, fast);
  self->leader = self;
  choose_loops (self, fast);
  return &self->parent;
}
