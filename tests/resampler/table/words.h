/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Shorthand for the rows of the table. */
#pragma once

#include "support/job.h"

#define LITERALS(...) ((const Literal[]){ __VA_ARGS__, { 0 } })

#define ANTIALIAS " antialias=true|false"
#define READ_MODES " read-mode=auto|element-type|normalized-float"
#define SHARP " antialias=false"
#define KEYSTONE " matrix=<0.93,0.21,-3.3,-0.12,1.07,2.6,0.0021,0.0034,1>"
#define BLUE " border-color=0xff3080c0"
#define UNDITHERED " dither=false"
#define LINEAR_LIGHT " linear-light=true"
#define ONE_FETCH " filter-mode=linear antialias=false"
/* One output for each way of storing. */
#define TARGETS "NV12|I420_10LE|YUY2|GRAY8|RGBA|BGR|RGBP|RGB10A2_LE"
