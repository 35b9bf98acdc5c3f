/* The ways of holding spectra out: one row per value of the setting `validation`. */
#pragma once

#include "core/cohort.h"
#include "settings/settings.h"

typedef struct {
    const char *name, *fold_is;
    /** Each value of this label is a fold, the same in every repeat. With LABEL_COUNT, patients are
     * dealt into `folds` folds anew for each repeat. */
    Label label;
    /** The user drew the folds: some spectra may be in none, and no patient may be in two. */
    bool given;
} Validation;

static inline const Validation *validation_of(const Settings *settings)
{
    static const Validation validations[] = {
        [VALIDATION_K_FOLD] = {"k-fold", "fold", LABEL_COUNT, false},
        [VALIDATION_LEAVE_CENTRE_OUT] = {"leave-centre-out", "held-out centre", LABEL_CENTRE,
                                         false},
        [VALIDATION_GIVEN] = {"given", "given fold", LABEL_FOLD, true}};
    return &validations[settings->validation];
}
