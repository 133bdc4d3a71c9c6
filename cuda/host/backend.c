/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The CPU back end: picks the loops and the kernel, and deals a frame's tiles
 * out to threads. */
#include "backend.h"
#include "host/convert/fixed/kernel.h"
#include "host/convert/fixed/loops.h"
#include "host/pack.h"

#include <string.h>

typedef struct {
  CtsBackend parent;
  CtsDsp dsp, float_dsp; /* see dsp_for() */
  CtsCpuTasks tasks;
  CtsCpuKernel *kernels[CTS_MAX_STEPS][CTS_MAX_PASSES];
  /* The steps from this one to the last are joined: its kernel runs them all,
   * when the last one's turn comes. CTS_MAX_STEPS where there are none. */
  int first_joined;
  const CtsFrame *joined_src;
} Cpu;

/* One step of one frame. Its tasks are the tiles of each pass in turn. */
typedef struct {
  CtsCpuKernel *const *kernels;
  const CtsFrame *src, *dst;
} Job;

/* A step gets the first that can run it. */
static const struct {
  const char *name;
  CtsStepKind kind;
  bool needs_texture_unit;
  CtsCpuKernel *(*create) (
      const CtsDsp *dsp, const CtsStep *step, const CtsPass *pass);
} table[] = {
  { "convert", CTS_STEP_CONVERT, false, cts_cpu_kernel_new_convert },
  { "bilinear", CTS_STEP_FILTER, true, cts_cpu_kernel_new_bilinear },
  { "separable", CTS_STEP_FILTER, false, cts_cpu_kernel_new_separable },
  { "warp", CTS_STEP_WARP, false, cts_cpu_kernel_new_warp },
  { "deinterlace", CTS_STEP_DEINTERLACE, false, cts_cpu_kernel_new_words },
  { "repack", CTS_STEP_REPACK, false, cts_cpu_kernel_new_words },
};

static const char *
cpu_nth_kernel (guint index)
{
  return index < G_N_ELEMENTS (table) ? table[index].name : NULL;
}

static int
find_kernel (const CtsStep *step, const char *prefix)
{
  for (int i = 0; i < (int) G_N_ELEMENTS (table); i++)
    if (g_str_has_prefix (table[i].name, prefix) &&
        table[i].kind == step->kind &&
        (!table[i].needs_texture_unit || cts_step_uses_texture_unit (step)))
      return i;
  return -1;
}

static void
choose_dsp (Cpu *self, CtsCpuLevel level)
{
  self->dsp = self->float_dsp = cts_dsp_c;
#ifdef CTS_HAVE_AVX2
  if (level < CTS_CPU_AVX2 || !__builtin_cpu_supports ("avx2") ||
      !__builtin_cpu_supports ("fma"))
    return;
  self->dsp = self->float_dsp = cts_dsp_avx2;
  if (level < CTS_CPU_AVX512 || !__builtin_cpu_supports ("avx512bw") ||
      !__builtin_cpu_supports ("avx512vl"))
    return;
  if (__builtin_cpu_supports ("avx512vnni")) {
    cts_dsp_widen_fixed_point (&self->dsp);
    self->dsp.name = "avx512";
  }
  self->float_dsp = self->dsp;
  cts_dsp_widen_floats (&self->float_dsp);
  if (__builtin_cpu_supports ("avx512vbmi"))
    self->float_dsp.rows = &cts_row_loops_avx512;
#endif
}

/* A few wide instructions slow the narrower ones around them. So warps, and
 * filters that may run in fixed point, do without the wide loops for floats. */
static const CtsDsp *
dsp_for (const Cpu *self, const CtsStep *step)
{
  const bool in_floats =
      step->in.format->components[0].bits > 8 || step->color.isolates;
  return step->kind == CTS_STEP_CONVERT || step->n_passes == 0 ||
          (step->kind == CTS_STEP_FILTER && in_floats)
      ? &self->float_dsp
      : &self->dsp;
}

static int
tiles_across (const CtsCpuKernel *kernel)
{
  return cts_div_up (kernel->pass->width, kernel->size[0]);
}

static int
count_tiles (const CtsCpuKernel *kernel)
{
  return tiles_across (kernel) *
      cts_div_up (kernel->pass->height, kernel->size[1]);
}

/* One kernel makes all the passes of a convert step. */
static int
count_kernels (const CtsStep *step)
{
  return step->kind == CTS_STEP_CONVERT ? 1 : MAX (step->n_passes, 1);
}

static void
clear_kernels (CtsCpuKernel *kernels[CTS_MAX_PASSES])
{
  for (int p = 0; p < CTS_MAX_PASSES; p++) {
    if (kernels[p])
      kernels[p]->free (kernels[p]);
    kernels[p] = NULL;
  }
}

/* Joined steps make no frames between them, so a repeat must not skip any. */
static void
forget_shared (Cpu *self)
{
  if (self->first_joined < CTS_MAX_STEPS)
    self->parent.n_shared = 0;
}

/* Whether the steps from @index on all change only the format, and one kernel
 * can run them. */
static bool
try_joining (Cpu *self, int index)
{
  const CtsPlan *plan = self->parent.plan;
  const int n = plan->n_steps - index;

  if (n < 2 ||
      (index > 0 && plan->steps[index - 1].kind != CTS_STEP_DEINTERLACE) ||
      !cts_cpu_kernel_try_fixed (
          &self->float_dsp, plan, &plan->steps[index], n, self->kernels[index]))
    return false;
  self->first_joined = index;
  forget_shared (self);
  return true;
}

/* Returns FALSE when memory runs out. */
static gboolean
make_kernels (Cpu *self, int index, int entry)
{
  const CtsPlan *plan = self->parent.plan;
  const CtsStep *step = &plan->steps[index];
  const CtsDsp *dsp = dsp_for (self, step);
  CtsCpuKernel **kernels = self->kernels[index];

  if (index == 0) {
    forget_shared (self);
    self->first_joined = CTS_MAX_STEPS;
  }
  clear_kernels (kernels);
  if (index > self->first_joined)
    return TRUE;
  if (try_joining (self, index) ||
      cts_cpu_kernel_try_fixed (dsp, plan, step, 1, kernels))
    return kernels[0] != NULL;
  for (int p = 0; p < count_kernels (step); p++)
    if (!(kernels[p] = table[entry].create (dsp, step, &step->passes[p])))
      return FALSE;
  return TRUE;
}

static const char *
cpu_prepare (CtsBackend *backend, int index, GError **error)
{
  Cpu *self = (Cpu *) backend;
  const CtsStep *step = &backend->plan->steps[index];
  int entry = backend->preferred ? find_kernel (step, backend->preferred) : -1;
  const CtsDsp *dsp = dsp_for (self, step);
  char name[32];

  if (entry < 0)
    entry = find_kernel (step, "");
  if (!make_kernels (self, index, entry)) {
    cts_cpu_lack_memory (step, "filter weights", error);
    return NULL;
  }
  g_snprintf (name, sizeof name, "%s-%s", table[entry].name, dsp->name);
  return g_intern_string (name);
}

static void
fill_tile (gpointer data, int task, float *scratch)
{
  const Job *job = data;
  CtsCpuKernel *const *kernel = job->kernels;
  for (; task >= count_tiles (*kernel); kernel++)
    task -= count_tiles (*kernel);

  const CtsTile tile = {
    .src = job->src,
    .dst = job->dst,
    .column = task % tiles_across (*kernel),
    .row = task / tiles_across (*kernel),
    .scratch = scratch,
  };
  (*kernel)->fill (*kernel, &tile);
}

static gboolean
run_kernels (Cpu *self, int index, const CtsFrame *src, const CtsFrame *dst,
    GError **error)
{
  const CtsBackend *backend = &self->parent;
  const CtsStep *step = &backend->plan->steps[index];
  Job job = { self->kernels[index], src, dst };
  gsize scratch_floats = 0;
  int n_tiles = 0;

  cts_cpu_tasks_begin (&self->tasks, step, backend->n_threads);
  for (int p = 0; p < count_kernels (step); p++) {
    CtsCpuKernel *kernel = job.kernels[p];
    if (kernel->share)
      kernel->share (kernel, cts_thread_pool_size (self->tasks.pool));
    if (kernel->begin && !kernel->begin (kernel, src, &self->tasks, error))
      return FALSE;
    n_tiles += count_tiles (kernel);
    scratch_floats = MAX (scratch_floats, kernel->scratch_floats);
  }
  return cts_cpu_tasks_run (
      &self->tasks, n_tiles, scratch_floats, fill_tile, &job, error);
}

static gboolean
cpu_run (CtsBackend *backend, int index, const CtsFrame *src,
    const CtsFrame *dst, GError **error)
{
  Cpu *self = (Cpu *) backend;

  if (index < self->first_joined)
    return run_kernels (self, index, src, dst, error);
  if (index == self->first_joined)
    self->joined_src = src;
  return index < backend->plan->n_steps - 1 ||
      run_kernels (self, self->first_joined, self->joined_src, dst, error);
}

/* Every frame ends here. */
static gboolean
cpu_wait (CtsBackend *backend, GError **error)
{
  forget_shared ((Cpu *) backend);
  return TRUE;
}

static guint8 *
cpu_begin_tensor (CtsBackend *backend, const CtsFrame *dst, GError **error)
{
  if (dst->on_device)
    g_set_error_literal (error, CTS_ERROR, CTS_ERROR_LAYOUT,
        "The tensor is in device memory, which the cpu back end cannot reach");
  return dst->on_device ? NULL : dst->data[0];
}

static gboolean
cpu_end_tensor (
    CtsBackend *backend, const CtsFrame *dst, gsize used, GError **error)
{
  memset (dst->data[0] + used, 0,
      cts_tensor_bytes (&backend->writer.tensor) - used);
  return TRUE;
}

/* The steps that made @frame have acquired the pool. */
static gboolean
cpu_pack (CtsBackend *backend, const CtsFrame *frame, GError **error)
{
  CtsThreadPool *pool = ((Cpu *) backend)->tasks.pool;
  CtsPackJob job = { &backend->writer, frame,
    backend->layouts[CTS_SLOT_OUTPUT].format, backend->item };
  const int n_tasks = cts_div_up (backend->writer.tensor.height, CTS_PACK_ROWS);

  return cts_thread_pool_run (pool, n_tasks,
      MIN (cts_thread_pool_size (pool), n_tasks), cts_pack_rows, &job, error);
}

static void
cpu_forget_frames (CtsBackend *backend)
{
  Cpu *self = (Cpu *) backend;
  for (int i = 0; i < CTS_MAX_STEPS; i++)
    clear_kernels (self->kernels[i]);
  cts_cpu_tasks_forget_scratch (&self->tasks);
}

static void
cpu_free (CtsBackend *backend)
{
  Cpu *self = (Cpu *) backend;
  g_clear_pointer (&self->tasks.pool, cts_thread_pool_release);
  g_free (self);
}

static void
cpu_free_frame (CtsFrame *frame)
{
  for (int p = 0; p < CTS_MAX_SCRATCH_PLANES; p++)
    g_clear_pointer (&frame->data[p], g_free);
}

/* A plane of rows twice as long as the first's has twice its stride, so that a
 * warp finds a pixel's words in both from one offset. */
static gsize
scratch_stride (const CtsLayout *layout, int plane)
{
  const int first = cts_layout_row_bytes (layout, 0),
            own = cts_layout_row_bytes (layout, plane);
  return own == 2 * first ? 2 * cts_odd_stride (first) : cts_odd_stride (own);
}

static gboolean
cpu_alloc_frame (CtsFrame *frame, const CtsLayout *layout, GError **error)
{
  CtsFrame made = { 0 };
  for (int p = 0; p < cts_layout_n_planes (layout); p++) {
    made.stride_bytes[p] = scratch_stride (layout, p);
    made.data[p] =
        g_try_malloc0_n (cts_layout_rows (layout, p), made.stride_bytes[p]);
    if (!made.data[p]) {
      cpu_free_frame (&made);
      g_set_error (error, CTS_ERROR, CTS_ERROR_MEMORY,
          "Not enough memory for a %dx%d frame of %s between two steps",
          layout->width, layout->height, layout->format->name);
      return FALSE;
    }
  }
  *frame = made;
  return TRUE;
}

static gboolean
cpu_copy_frame (CtsBackend *backend, const CtsFrame *dst, const CtsFrame *src,
    const CtsLayout *layout, GError **error)
{
  for (int p = 0; p < cts_layout_n_planes (layout); p++) {
    const int bytes = cts_layout_row_bytes (layout, p);
    for (int y = 0, rows = cts_layout_rows (layout, p); y < rows; y++)
      memcpy (cts_frame_row (dst, p, y), cts_frame_row (src, p, y), bytes);
  }
  return TRUE;
}

CtsBackend *
cts_backend_new_cpu (CtsCpuLevel level)
{
  static const CtsBackendClass klass = {
    .name = "cpu",
    .nth_kernel = cpu_nth_kernel,
    .prepare = cpu_prepare,
    .run = cpu_run,
    .forget_frames = cpu_forget_frames,
    .free = cpu_free,
    .alloc_frame = cpu_alloc_frame,
    .free_frame = cpu_free_frame,
    .copy_frame = cpu_copy_frame,
    .begin_tensor = cpu_begin_tensor,
    .end_tensor = cpu_end_tensor,
    .pack = cpu_pack,
    .wait = cpu_wait,
  };
  Cpu *self = g_new0 (Cpu, 1);

  cts_backend_init (&self->parent, &klass);
  self->first_joined = CTS_MAX_STEPS;
  choose_dsp (self, level);
  return &self->parent;
}
