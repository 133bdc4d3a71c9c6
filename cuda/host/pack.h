/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Writing a frame into a tensor. */
#pragma once

#include "plan/tensor/store.h"

/* Of the frame, in each task. */
#define CTS_PACK_ROWS 32

typedef struct {
  const CtsTensorWriter *writer;
  const CtsFrame *frame;
  const CtsFormat *format;
  int item;
} CtsPackJob;

/* A task for the thread pool, whose @data is a CtsPackJob. */
void cts_pack_rows (gpointer data, int task, int worker);
