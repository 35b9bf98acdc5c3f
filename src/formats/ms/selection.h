/* Which scans of a mass spectrometry file belong together. */
#pragma once

#include "core/cohort.h"
#include "io/source.h"
#include "settings/settings.h"

enum { SCAN_NAME_SIZE = 64, SCAN_MAX_LEVEL = 1000 };

typedef enum { MODE_NEGATIVE = -1, MODE_UNSTATED, MODE_POSITIVE } IonMode;

/** What a Thermo filter line says: "FTMS + p ESI Full ms [100.00-2000.00]". */
typedef struct {
    guint hash; /* 0 without a line */
    char analyser[SCAN_NAME_SIZE];
    AxisRange scanned;
} ScanFilter;

/** What a file says of a scan before its peaks; zeros where it is silent. */
typedef struct {
    char name[2 * SCAN_NAME_SIZE]; /* for messages: "scan 12" */
    int level;                     /* 0 if it is no mass spectrum */
    IonMode mode;
    char analyser[SCAN_NAME_SIZE];
    bool profile, calibrant;
    AxisRange scanned; /* the m/z range measured */
    double function;   /* Waters' function or Sciex's experiment */
    double preset;     /* the preset scan configuration: a function, or Thermo's scan event */
    guint filter;      /* ScanFilter.hash */
    double mobility, precursor;
    bool is_pixel;
    double position[3]; /* of a pixel; z may be NaN */
} Scan;

/** Starts zeroed. */
typedef struct {
    ptrdiff_t seen, calibrants, at_level, of_function, of_analyser, kept, unstated; /* scans */
    Scan first[3]; /* kept, of each mode, from negative on */
    IonMode mode;  /* the last one stated by a kept scan */
    char analyser[SCAN_NAME_SIZE], other_analyser[SCAN_NAME_SIZE];
    double other_function;
} ScanSelection;

/** Copies as much as fits in SCAN_NAME_SIZE, as plain ASCII. */
void scan_copy_name(char *name, Bytes text);
/** The number that the text starts with, or 0. */
double scan_number(Bytes text);
ScanFilter scan_filter(Bytes line);
/** Takes the filter's analyser, if it names one, and its range, if the scan states none. */
void scan_set_filter(Scan *scan, const ScanFilter *filter);

/** Sets `keep`. Refuses to mix ion modes, analysers or functions that the settings do not choose
 * between. */
MUST_USE bool selection_judge(ScanSelection *selection, const Settings *settings, const Scan *scan,
                              bool *keep, Error *err);
/** Notes what was left out. Refuses a file with nothing to keep, unless it only holds the other
 * ion mode: a folder often has one file for each. */
MUST_USE bool selection_finish(const ScanSelection *selection, const Settings *settings,
                               const char *file, Cohort *cohort, Error *err);
