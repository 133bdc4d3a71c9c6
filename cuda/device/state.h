/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The GPU back end's data. */
#pragma once

#include "backend.h"

#include "device/capabilities.h"
#include "device/memory/arrays.h"
#include "device/memory/atlas.h"
#include "device/memory/lookup-tables.h"
#include "device/memory/upload.h"

/* What is kept for one step of the plan. */
typedef struct {
  CtsPrepared prepared;
  CtsIo io;
  CtsDeviceBuffer table_memory, work_memory;
  int table_half; /* the one in use; the other is built while it is read */
  CtsTextures textures;
  CtsArrays arrays;
  CtsAtlases atlases;
  CtsLookupTables lookup_tables;
} StepState;

typedef struct {
  CtsBackend base;
  CtsCapabilities gpu;
  cudaStream_t stream, own_stream;
  cudaEvent_t event; /* made when streams are first ordered */
  guint64 n_placings;
  GHashTable *settled; /* the kernels whose shared memory has been set */
  CtsFrame upload, download; /* stand in for frames that kernels cannot use */
  CtsUploader uploader;
  StepState steps[CTS_MAX_STEPS];
  int n_steps; /* the most that a plan has had */
  CtsDeviceBuffer tensor; /* stands in for one on the host */
  CtsItem *items; /* pinned */
  int items_room;
} Device;
