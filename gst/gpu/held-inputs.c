/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gpu/held-inputs.h"

#include "cts.h"

#define MAX_HELD 8
/* Waking the thread costs the streaming thread about as much as a frame does.
 * So the thread stays awake this long, or until it has half of MAX_HELD. */
#define BATCH_US 200

struct CtsHeldInputs {
  GThread *thread; /* from the first buffer on */

  GMutex lock; /* guards the rest */
  GCond has_work, has_room;
  GstBuffer *ring[MAX_HELD];
  guint64 n_added, n_released;
  GstCudaContext *context;
  CUstream stream;
  gboolean is_idle, is_ending;
};

CtsHeldInputs *
cts_held_inputs_new (void)
{
  CtsHeldInputs *self = g_new0 (CtsHeldInputs, 1);
  g_mutex_init (&self->lock);
  g_cond_init (&self->has_work);
  g_cond_init (&self->has_room);
  return self;
}

void
cts_held_inputs_free (CtsHeldInputs *self)
{
  g_mutex_lock (&self->lock);
  self->is_ending = TRUE;
  g_cond_signal (&self->has_work);
  g_mutex_unlock (&self->lock);
  g_clear_pointer (&self->thread, g_thread_join);
  g_cond_clear (&self->has_room);
  g_cond_clear (&self->has_work);
  g_mutex_clear (&self->lock);
  g_free (self);
}

static guint
count_held (const CtsHeldInputs *self)
{
  return (guint) (self->n_added - self->n_released);
}

/* Called with the lock held. A wait that fails leaves no kernel running, and
 * the streaming thread's next call reports the fault. */
static void
release_batch (CtsHeldInputs *self)
{
  const guint64 first = self->n_released, end = self->n_added;
  GstCudaContext *context = self->context;
  CUstream stream = self->stream;

  g_mutex_unlock (&self->lock);
  if (gst_cuda_context_push (context)) {
    CuStreamSynchronize (stream);
    gst_cuda_context_pop (NULL);
  }
  for (guint64 i = first; i < end; i++)
    gst_buffer_unref (self->ring[i % MAX_HELD]);
  g_mutex_lock (&self->lock);
  self->n_released = end;
  g_cond_broadcast (&self->has_room);
}

static gpointer
release_inputs (gpointer data)
{
  CtsHeldInputs *self = data;

  g_mutex_lock (&self->lock);
  while (!self->is_ending || count_held (self) > 0) {
    if (count_held (self) < MAX_HELD / 2)
      g_cond_wait_until (
          &self->has_work, &self->lock, g_get_monotonic_time () + BATCH_US);
    if (count_held (self) > 0) {
      release_batch (self);
    } else if (!self->is_ending) {
      self->is_idle = TRUE;
      g_cond_wait (&self->has_work, &self->lock);
      self->is_idle = FALSE;
    }
  }
  g_mutex_unlock (&self->lock);
  return NULL;
}

gboolean
cts_held_inputs_can_take (GstBuffer *buffer)
{
  guint most = 0;
  if (buffer->pool) {
    g_autoptr (GstStructure) config = gst_buffer_pool_get_config (buffer->pool);
    gst_buffer_pool_config_get_params (config, NULL, NULL, NULL, &most);
  }
  return most == 0 || most >= 2 * MAX_HELD;
}

gboolean
cts_held_inputs_add (CtsHeldInputs *self, GstBuffer *buffer,
    GstCudaContext *context, gpointer stream, GError **error)
{
  g_autoptr (GError) cause = NULL;
  if (!self->thread)
    self->thread =
        g_thread_try_new ("cts-release", release_inputs, self, &cause);
  if (cause) {
    g_set_error (error, CTS_ERROR, CTS_ERROR_MEMORY,
        "No thread could be started to give back input frames: %s",
        cause->message);
    return FALSE;
  }

  g_mutex_lock (&self->lock);
  while (count_held (self) == MAX_HELD)
    g_cond_wait (&self->has_room, &self->lock);
  self->ring[self->n_added++ % MAX_HELD] = gst_buffer_ref (buffer);
  self->context = context;
  self->stream = stream;
  if (self->is_idle || count_held (self) == MAX_HELD / 2)
    g_cond_signal (&self->has_work);
  g_mutex_unlock (&self->lock);
  return TRUE;
}

void
cts_held_inputs_drain (CtsHeldInputs *self)
{
  g_mutex_lock (&self->lock);
  while (count_held (self) > 0) {
    g_cond_signal (&self->has_work);
    g_cond_wait (&self->has_room, &self->lock);
  }
  g_mutex_unlock (&self->lock);
}
