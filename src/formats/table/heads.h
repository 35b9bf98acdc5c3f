/* The headings along one edge of a table, and what each stands for. */
#pragma once

#include "formats/names.h"
#include "formats/table/cell_table.h"

/** Starts zeroed. */
typedef struct {
    GPtrArray *names;
    int count;
    int *roles;
    int at[ROLE_POINT];    /* the heading of each label and of ROLE_FILE, or -1 */
    int rival[ROLE_POINT]; /* another with as good a claim, or -1 */
    Claim claims[ROLE_POINT];

    int points;
    double *axis; /* one per point; NULL if the headings give no values */
    const char *units;
    int positive_start;
    bool evident; /* the values stand alone or beside an axis word, unlike s1, s2, s3 */
} Heads;

/** Takes the names and finds the labels among them. */
void heads_init(Heads *heads, GPtrArray *names, const Settings *settings);
/** Makes points of the largest family of headings such as 3.21, ppm_3.21 or X3.21. */
void heads_find_points(Heads *heads, const CellTable *grid);
/** Makes points of the headings from `first` to `last` that are not labels, and of no others. */
void heads_set_points(Heads *heads, const CellTable *grid, int first, int last);
void heads_set_role(Heads *heads, int index, int role, Claim claim);
/** Beside spectra, a list of file names can stand in for the ids. */
void heads_use_files_as_ids(Heads *heads);
/** By heading or else by number from 1; -1 if there is none. */
int heads_find(const Heads *heads, const char *name);
/** Whether there is a label, other than under heading `except`. */
bool heads_have_label(const Heads *heads, int except);
/** Refuses two headings for one label. */
MUST_USE bool heads_check(const Heads *heads, Error *err);
void heads_free(Heads *heads);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Heads, heads_free)
