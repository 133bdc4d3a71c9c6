/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where a component's samples lie in a row: of a frame, or of a line in a
 * thread's own memory. */
#pragma once

#include "plan/format.h"

/* What holds rows. Most lines have two lanes, of 1 or 2 bytes, for two pixels.
 */
typedef enum {
  CTS_BUFFER_IN, /* and the input's other planes */
  CTS_BUFFER_OUT = CTS_BUFFER_IN + CTS_MAX_PLANES,
  CTS_LINE_FIRST = CTS_BUFFER_OUT + CTS_MAX_PLANES, /* component 0 */
  CTS_LINE_EVEN, /* components 1 and 2, of the even pixels */
  CTS_LINE_ODD,
  CTS_LINE_HALF, /* the same, subsampled */
  CTS_LINE_ALPHA,
  CTS_LINE_RING, /* the latest of those that the filter along y reads */
  /* All four components of each pixel in turn, in the room of the ring. */
  CTS_LINE_PIXELS,
} CtsBuffer;

#define CTS_MAX_UNIT_PIXELS 6
#define CTS_MAX_UNIT_BYTES 16

/* A row is a run of like units. */
typedef struct {
  int pixels, bytes;
} CtsUnit;

typedef struct {
  CtsBuffer buffer;
  int bit;
} CtsPlace;

typedef struct {
  int bits; /* 0 where there are none */
  int sub; /* pixels for each */
  CtsUnit unit;
  CtsPlace places[CTS_MAX_UNIT_PIXELS]; /* of those in a unit */
} CtsSamples;

/* Component @c of a frame whose first plane is @frame. */
CtsSamples cts_samples_in_frame (
    const CtsFormat *format, int c, CtsBuffer frame);
/* Component @c in @line, which for CTS_LINE_EVEN goes on in the next. It is in
 * the lowest @bits of each lane. */
CtsSamples cts_samples_in_line (
    CtsBuffer line, int lane_bytes, int c, int bits);
/* Which of its components' samples @lane of @line has. */
int cts_line_find_sample (CtsBuffer line, int lane);
/* The @bits that start @shift above the lowest of each of @self. */
CtsSamples cts_samples_part (CtsSamples self, int shift, int bits);

/* The place of @pixel's sample, from the start of the row. */
CTS_INLINE CtsPlace
cts_samples_find (const CtsSamples *self, int pixel)
{
  CtsPlace place = self->places[pixel % self->unit.pixels / self->sub];
  place.bit += 8 * self->unit.bytes * (pixel / self->unit.pixels);
  return place;
}

/* The bytes of the units that hold @pixels. */
CTS_INLINE int
cts_unit_span (CtsUnit unit, int pixels)
{
  return cts_div_up (pixels, unit.pixels) * unit.bytes;
}
