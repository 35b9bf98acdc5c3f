/* Which scans of a mass spectrometry file belong together. */
#pragma once

#include "core/cohort.h"
#include "io/source.h"
#include "settings/settings.h"

enum { SCAN_NAME_SIZE = 64, SCAN_MAX_LEVEL = 1000 };

typedef enum { MODE_NEGATIVE = -1, MODE_UNSTATED, MODE_POSITIVE } IonMode;

/** What a file says of a scan before its peaks. */
typedef struct {
    char name[2 * SCAN_NAME_SIZE]; /* for messages: "scan 12" */
    int level;                     /* 0 if it is no mass spectrum */
    IonMode mode;
    char analyser[SCAN_NAME_SIZE];
    bool profile;
    double scanned[2]; /* the m/z range measured; zeros if unstated */
} Scan;

/** Starts zeroed. */
typedef struct {
    ptrdiff_t seen, at_level, of_analyser, kept, unstated; /* counts of scans */
    Scan first;                                            /* of those kept */
    IonMode mode;                                          /* the last one stated by a kept scan */
    char other_analyser[SCAN_NAME_SIZE];
} ScanSelection;

/** Copies as much as fits in SCAN_NAME_SIZE, as plain ASCII. */
void scan_copy_name(char *name, Bytes text);
/** Takes the analyser from a Thermo filter line, "FTMS + p ESI Full ms", if it names one. */
void scan_analyser_from_filter(char *analyser, Bytes filter);

/** A limit of the range measured; 0 if it is no number. */
double scan_limit(Bytes text);

/** Sets `keep`. Refuses to mix ion modes or analysers that the settings do not choose between. */
MUST_USE bool selection_judge(ScanSelection *selection, const Settings *settings, const Scan *scan,
                              bool *keep, Error *err);
/** Notes what was left out. Refuses a file with nothing to keep, unless it only holds the other
 * ion mode: a folder often has one file for each. */
MUST_USE bool selection_finish(const ScanSelection *selection, const Settings *settings,
                               const char *file, Cohort *cohort, Error *err);
