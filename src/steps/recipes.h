/* A recipe is a copy of a job's settings in which every LISTED one has a single value. Its text
 * names what sets it apart from the job: "transform=sqrt,scale=pareto". */
#pragma once

#include "settings/settings.h"

/** An array that owns its Settings. */
GPtrArray *recipes_new(void);
/** Adds a recipe for each combination of the values in the settings' lists. */
MUST_USE bool recipes_expand(const Settings *settings, GPtrArray *recipes, Error *err);
/** Applies one entry of the setting `recipes`. */
MUST_USE bool recipe_read(Settings *recipe, const Node *entry, Error *err);

/** With `steps_only`, leaves out the shrinkage and `scale: none`. The caller frees it. */
char *recipe_text(const Settings *recipe, const Settings *job, bool steps_only);
/** Applies a recipe's text, except to the settings that `kept`, which may be NULL, gives. */
MUST_USE bool recipe_apply(Settings *recipe, const char *text, const Settings *kept, Error *err);
/** Turns a job's settings into the recipe of this text, with the same exception. */
MUST_USE bool recipe_freeze(Settings *job, const char *text, const Settings *kept, Error *err);

/** Whether the job takes the default recipes. */
bool recipes_are_automatic(const Settings *job);
/** Whether the LISTED setting may differ between the job's recipes. */
bool recipes_vary(const Settings *job, const char *key);
/** Refuses lists and recipes, for a command that has no way to choose among them. */
MUST_USE bool recipes_refuse(const Settings *job, const char *command, Error *err);
