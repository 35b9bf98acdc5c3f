/* The command line. It reaches the library through spectrial.h alone. */
#pragma once

#include <glib.h>

#include "spectrial.h"

typedef enum {
    TAKES_INPUT = 1 << 0,  /* its arguments are a job file or spectra, and go into the settings */
    NEEDS_OUT = 1 << 1,    /* --out is required */
    JOINS_TEAM = 1 << 2,   /* runs on every rank under mpirun or srun */
    STOPS_SAFELY = 1 << 3, /* SIGUSR1, SIGTERM and SIGINT reach monitor->stop instead of killing */
    WRITES_REPORT = 1 << 4 /* in the --out folder */
} CommandTrait;

/** A flag of one command. If a setting has its name, it is that setting with other help. */
typedef struct {
    const char *name;  /* NULL ends the list */
    const char *value; /* the word that help shows; NULL for a switch */
    const char *help;
} CommandFlag;

enum { COMMAND_MAX_FLAGS = 6 };

typedef struct {
    spectrial_settings *settings; /* the job file, then the flags */
    const char **arguments;       /* NULL-ended */
    const char *out;
    const char *flags[COMMAND_MAX_FLAGS]; /* as in Command.flags: NULL if absent, "" for a switch */
    const spectrial_monitor *monitor;     /* notes and progress on standard error; signals */
    spectrial_team *team;                 /* if it JOINS_TEAM */
    char *summary;                        /* what the command leaves for standard output */
} Invocation;

typedef struct {
    const char *name;
    const char *usage; /* "INPUT --out DIR" */
    const char *summary;
    bool (*run)(Invocation *call, spectrial_error *err);
    unsigned traits;
    const char *sections;             /* of the settings that it takes as flags: "Input, Report" */
    int min_arguments, max_arguments; /* a negative maximum is no limit */
    CommandFlag flags[COMMAND_MAX_FLAGS + 1];
} Command;

/** In the order that help shows, ending in a NULL name. */
extern const Command commands[];

static inline bool command_takes(const Command *command, const spectrial_setting *setting)
{
    return command->sections && strstr(command->sections, setting->section);
}

static inline bool is_kind(const spectrial_setting *setting, const char *kind)
{
    return setting && strcmp(setting->kind, kind) == 0;
}
