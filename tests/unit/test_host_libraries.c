/* What a call does to the libraries that the host program uses too. */
#include <cblas.h>
#include <dlfcn.h>
#include <glib/gstdio.h>
#include <gsl/gsl_errno.h>
#include <gsl/gsl_sf_gamma.h>
#include <math.h>
#include <stdint.h>

#include "spectrial.h"
#include "support/unit.h"

static int host_gsl_errors;

static void count_gsl_error(G_GNUC_UNUSED const char *reason, G_GNUC_UNUSED const char *file,
                            G_GNUC_UNUSED int line, G_GNUC_UNUSED int code)
{
    host_gsl_errors++;
}

/* Polled from inside a call. The gamma function has a pole at zero. */
static bool look_inside(void *looked)
{
    *(bool *)looked = true;
    assert_true(isnan(gsl_sf_lngamma(0)));
#ifdef OPENBLAS_VERSION
    assert_int_equal(openblas_get_num_threads(), 1);
#endif
    return false;
}

static void gsl_and_openblas_are_changed_only_during_a_call(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL),
                    *path = g_strconcat(folder, "/s.csv", NULL);
    spectrial_settings *settings = spectrial_settings_new();
    bool looked = false;
    gsl_set_error_handler(count_gsl_error);
#ifdef OPENBLAS_VERSION
    openblas_set_num_threads(2);
    int threads = openblas_get_num_threads();
#endif
    assert_true(spectrial_simulate(
        settings, path, &(spectrial_monitor){.stop = look_inside, .user = &looked}, NULL, NULL));
    assert_true(looked);
    assert_int_equal(host_gsl_errors, 0);

    gsl_sf_lngamma(0);
    assert_true(host_gsl_errors > 0);
#ifdef OPENBLAS_VERSION
    assert_int_equal(openblas_get_num_threads(), threads);
#endif
    spectrial_settings_free(settings);
    g_remove(path);
    g_remove(folder);
}

static int on_hdf5_error(G_GNUC_UNUSED int64_t stack, void *count)
{
    return ++*(int *)count;
}

static void the_hosts_hdf5_handler_is_kept_and_not_called(G_GNUC_UNUSED void **state)
{
    typedef int (*Handler)(int64_t stack, void *data);
    union {
        void *found;
        int (*get)(int64_t stack, Handler *handler, void **data);
        int (*set)(int64_t stack, Handler handler, void *data);
    } getter = {dlsym(RTLD_DEFAULT, "H5Eget_auto2")},
      setter = {dlsym(RTLD_DEFAULT, "H5Eset_auto2")};
    static int errors;
    setter.set(0, on_hdf5_error, &errors);
    spectrial_model *model = spectrial_model_load("tests/data/format-1/model.nc", NULL);
    assert_int_equal(spectrial_model_points(model), 24);
    spectrial_model_free(model);

    Handler handler = NULL;
    void *data = NULL;
    getter.get(0, &handler, &data);
    assert_true(handler == on_hdf5_error && data == &errors && errors == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gsl_and_openblas_are_changed_only_during_a_call),
        cmocka_unit_test(the_hosts_hdf5_handler_is_kept_and_not_called)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
