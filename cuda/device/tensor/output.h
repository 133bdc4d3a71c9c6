/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The GPU back end's part in making a tensor. */
#pragma once

#include "device/state.h"

/* Methods of CtsBackendClass. */
guint8 *cts_device_begin_tensor (
    CtsBackend *base, const CtsFrame *dst, GError **error);
gboolean cts_device_end_tensor (
    CtsBackend *base, const CtsFrame *dst, gsize used, GError **error);
gboolean cts_device_pack (
    CtsBackend *base, const CtsFrame *frame, GError **error);

/* Has step @index write the item itself, if it is the last and can. */
void cts_device_aim_at_item (Device *self, int index);

/* Fills in the items for @step, and gives the work memory that they need. */
gboolean cts_device_describe_batch (
    Device *self, const CtsStep *step, gsize *work_bytes, GError **error);

void cts_device_clear_tensor (Device *self);
