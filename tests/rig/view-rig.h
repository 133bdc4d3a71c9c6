/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A rig with optics, and checks of what it shows, which fail the test. */
#pragma once

#include "optics.h"
#include "rig.h"

/* The starts of jobs, and parts of an Optics. */
#define CAMERA "NV12 320x240 full -> "
#define SPHERE "NV12 480x240 full -> "
#define PINHOLE .file = FILE_PINHOLE
#define STEREO .file = FILE_STEREO
#define MAP(w, h) .file = FILE_MAP, .map_width = (w), .map_height = (h)
#define EQUIRECT .input = "equirect"

/* With no @job, the caller sets the caps. */
Rig *view_rig_new (const Route *route, const Optics *optics, const char *job);

/* Where spots are meant to come out. */
Point target_of (const Rig *rig);

/* The input position that @out should show. */
Point source_of (const Rig *rig, const Optics *optics, Point out);

void expect_near (
    const Rig *rig, const char *what, Point got, Point want, double distance);

/* Whether the output has this size and square pixels. */
gboolean has_size (const Rig *rig, int width, int height);

/* Takes @buffer. */
RefImage *show (Rig *rig, GstBuffer *buffer);

/* Pushes a spot that @optics should bring to the target. */
void check_spot (Rig *rig, const Optics *optics, GstClockTime time);

/* One warning with @word has come since the last call; for NULL, none. */
void expect_warning (Rig *rig, const char *word);
