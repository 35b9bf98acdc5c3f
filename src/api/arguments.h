/* The checks at each entry point, whose caller may pass anything. */
#pragma once

#include "core/error.h"
#include "core/libraries.h"

/** The first line of every entry point that reads spectra or computes. */
#define USE_LIBRARIES G_GNUC_UNUSED g_auto(LibraryUse) library_use = libraries_enter()

/** False, with an error that names it, if one of the pointers is NULL. Also replaces a NULL `err`
 * with a spare one, so that nothing below has to ask. */
#define GIVEN(err, ...)                                                                            \
    arguments_given(&(err), #__VA_ARGS__, (const void *[]){__VA_ARGS__},                           \
                    sizeof((const void *[]){__VA_ARGS__}) / sizeof(void *))
/** The same on every rank of a team, of which only the master needs the arguments. */
#define MASTER_GIVES(team, err, ...)                                                               \
    (GIVEN(err, __VA_ARGS__) ? team_agree(team, true, err)                                         \
                             : team_agree(team, !team_is_master(team), err))

bool arguments_given(Error **err, const char *names, const void *const *pointers, size_t count);
/** Hands `text` to a caller who wants it, or frees it. False if it is NULL. */
bool give_text(char *text, char **to);
