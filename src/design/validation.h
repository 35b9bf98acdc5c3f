/* The ways of holding spectra out: one row per value of the setting `validation`. */
#pragma once

#include "core/cohort.h"
#include "settings/settings.h"

typedef struct {
    const char *name, *folds_are;
    /** Each value of this label is a fold, the same in every repeat. With LABEL_COUNT, patients are
     * dealt into `folds` folds anew for each repeat. */
    Label label;
} Validation;

static inline const Validation *validation_of(const Settings *settings)
{
    static const Validation validations[] = {
        [VALIDATION_K_FOLD] = {"k-fold", "folds", LABEL_COUNT},
        [VALIDATION_LEAVE_CENTRE_OUT] = {"leave-centre-out", "held-out centres", LABEL_CENTRE}};
    return &validations[settings->validation];
}
