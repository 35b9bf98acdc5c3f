#include "analysis/evaluation/pool.h"
#include "workflow/evaluation_folder.h"
#include "workflow/workflow.h"

char *pool_evaluations(const char *const *paths, const char *folder, Error *err)
{
    g_auto(Evaluation) pooled = {0};
    return evaluation_folder_check(folder, true, err) && evaluations_pool(paths, &pooled, err)
               ? evaluation_folder_write(&pooled, folder, "", NULL, err)
               : NULL;
}
