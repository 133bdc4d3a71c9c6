/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The ways through the element, and running a test on each. */
#pragma once

#include "reference/reference.h"

#define CUDA_FEATURE "memory:CUDAMemory"

/* A back end, and the memory on each of the element's pads. */
typedef struct {
  const char *name;
  const char *backend;
  gboolean cuda_in, cuda_out;
} Route;

extern const Route route_cpu, route_cuda, route_cuda_in, route_cuda_out,
    route_cuda_both;

typedef void (*RouteTest) (const Route *route);

/* The test is skipped where the route cannot run. */
void add_route_test (const char *path, const Route *route, RouteTest test);
/* With system memory on both pads. */
void add_test_on_both_backends (const char *path, RouteTest test);
void add_test_on_every_route (const char *path, RouteTest test);

/* The route in launch syntax; the element is named "scaler". */
char *route_describe (const Route *route);
/* @before and @properties are as for rig_new_with(). */
char *route_describe_with (
    const Route *route, const char *before, const char *properties);

/* Whether GStreamer's own elements can carry such frames along the route. */
gboolean route_carries (const Route *route, const RefJob *job);
