/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The survey: many jobs, each timed briefly against its floor. A job is a line
 * of text,
 *
 *   KIND: FORMAT WxH[,FIELD=VALUE...] > FORMAT WxH[,...] [PROPERTY=VALUE...]
 *
 * whose kind sets its limit. The files lens.yaml and look.cube are made for it.
 * An output whose format is a type, such as float16 or uint8_hwc, is a tensor.
 */
#pragma once

#include "bench/bench.h"

#include <stdio.h>

/* The one job that has no such form. */
#define SURVEY_LADDER "ladder: NV12 4K > four rungs, by tee"

/* GStreamer keeps these in system memory, so their floors include the bus. */
#define SURVEY_STUDIO_FORMATS \
  "v210", "Y210", "YVYU", "AYUV", "A420", "NV24", "Y410", "ARGB64", "RGBA64_LE"

/* Everyday jobs, and then NULL. */
extern const char *const survey_rows[];

/* Returns a random job. */
char *survey_draw (GRand *rand);

typedef struct {
  char *text;
  gboolean drawn, crosses_bus;
  double floors; /* its limit; 0: the time of its rungs, each by itself */
  BenchJob bench;
  char *in_caps, *out_caps, *properties; /* for @bench */
} SurveyJob;

SurveyJob *survey_job_new (
    const char *text, BenchDevice device, GError **error);
void survey_job_free (SurveyJob *job);

/* Times are in microseconds, and 0 where there is none. */
typedef struct {
  double ours, peer, floor, limit;
  double memory; /* on the device, over the bytes of the frames */
  char kernel[48];
  gboolean skipped;
  char note[256]; /* why there is no time, or what else the reader must know */
} SurveyResult;

void survey_write_tsv_heading (FILE *file);
void survey_write_tsv_row (
    FILE *file, const SurveyJob *job, const SurveyResult *result);

/* Prints a line for each job, the worst first, and a summary. */
void survey_print (const GPtrArray *jobs, const SurveyResult *results);

GOptionGroup *survey_option_group (void);

/* Whether those options ask for a survey. */
gboolean survey_is_wanted (void);

/* Returns the program's exit status. */
int survey_main (char **filters, const BenchOptions *options, gboolean list);
