#include "cli/cli.h"
#include "parallel/team.h"
#include "store/dataset.h"
#include "store/folder.h"
#include "workflow/refit.h"

static bool is_study(const char *path)
{
    g_autofree char *results = g_build_filename(path, FOLDER_RESULTS, NULL);
    return g_file_test(results, G_FILE_TEST_EXISTS);
}

/* The settings of a study's winner, if the first argument is a study; later ones are spectra. */
static bool take_winner(const Invocation *call, Settings **winner, Error *err)
{
    if (!*call->arguments || !is_study(*call->arguments))
        return true;
    const char *const *spectra = (const char *const *)call->arguments + 1;
    if (!settings_set_list(call->settings, "spectra", spectra, err))
        return false;
    *winner = spectrial_settings_of_winner(*call->arguments, call->settings, err);
    return *winner != NULL;
}

static bool fit(const Invocation *call, Error *err)
{
    g_autoptr(Settings) winner = NULL;
    spectrial_model *model = NULL;
    bool ready =
        !team_is_master(call->team)
        || (dataset_may_replace(call->out, "model", err) && take_winner(call, &winner, err));
    if (!team_agree(call->team, ready, err)
        || !spectrial_model_fit(call->team, winner ? winner : call->settings, NULL, call->monitor,
                                &model, err))
        return false;
    bool rereads = winner && !call->settings->samples && !call->arguments[1];
    bool saved = !model
                 || ((!rereads || refit_check_inputs(*call->arguments, model, err))
                     && spectrial_model_save(model, call->out, err));
    g_autofree char *description = model && saved ? spectrial_model_describe(model) : NULL;
    cli_print(description);
    spectrial_model_free(model);
    return team_agree(call->team, saved, err);
}

const Command command_fit = {
    .name = "fit",
    .usage = "INPUT --methods M --sources K --out model.nc\n"
             "       spectrial fit STUDY_DIR [--problem P] --out model.nc",
    .summary = "Fit one model to all spectra: a given method, or the winner of a study",
    .traits = TAKES_INPUT | NEEDS_OUT | JOINS_TEAM,
    .groups = GROUP_INPUT | GROUP_PREPROCESS | GROUP_MODEL | GROUP_RANDOM | GROUP_RESOURCES,
    .min_arguments = 1,
    .max_arguments = -1,
    .run = fit,
};
