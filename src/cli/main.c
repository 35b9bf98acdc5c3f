#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/arguments.h"
#include "cli/blas_threads.h"
#include "cli/console.h"
#include "cli/help.h"

enum { EXIT_OTHER = 1, EXIT_USAGE = 2, EXIT_RESUMABLE = 75 };

static const Command *find_command(const char *name, spectrial_error *err)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(0, NULL, TRUE);
    for (const Command *command = commands; command->name; command++) {
        if (strcmp(name, command->name) == 0)
            return command;
        g_ptr_array_add(names, (gpointer)command->name);
    }
    g_autofree char *cause = spectrial_text_unknown("command", name, (const char **)names->pdata);
    usage_error(err, "%s", cause);
    return NULL;
}

static bool print_and_free(char *text)
{
    console_print(text);
    g_free(text);
    return true;
}

static bool show_help(const char *topic, spectrial_error *err)
{
    if (!topic || strcmp(topic, "settings") == 0)
        return print_and_free(topic ? help_reference() : help_overview());
    const Command *command = find_command(topic, err);
    return command && print_and_free(help_command(command));
}

static bool asks_for_help(char **words)
{
    const char *const *list = (const char *const *)words;
    return g_strv_contains(list, "--help") || g_strv_contains(list, "-h");
}

/* A team runs the master's command alone, so ranks that were each given a study would lose all but
 * one. The working folder counts where the input is found from it. */
static bool check_one_command(spectrial_team *team, char **words, spectrial_error *err)
{
    g_autofree char *line = g_strjoinv(" ", words), *here = g_get_current_dir();
    bool relative = false;
    for (char **word = words + 1; *word; word++)
        relative |= !g_path_is_absolute(*word) && g_file_test(*word, G_FILE_TEST_EXISTS);
    bool everywhere = spectrial_team_agree(team, relative, &(spectrial_error){0});
    if (spectrial_team_same(team, line, err)
        && spectrial_team_same(team, everywhere ? here : NULL, err))
        return true;
    g_autofree char *cause = g_strdup(err->message);
    return usage_error(err,
                       "%s. The ranks of one launch share one study; launch each study by itself, "
                       "or as an element of a job array",
                       cause);
}

/* Says the error itself, and before the ranks part: a launcher kills the rest once one fails. */
static bool run_command(const Command *command, char **words, spectrial_error *err)
{
    Invocation call = {0};
    if (command->traits & STOPS_SAFELY)
        console_catch_signals();
    bool ok = !(command->traits & JOINS_TEAM) || (call.team = spectrial_team_join(err)) != NULL;
    bool master = !call.team || spectrial_team_is_master(call.team);
    call.monitor = console_monitor(master);
    ok = ok && check_one_command(call.team, words, err)
         && arguments_parse(command, words + 1, master, &call, err);
    ok = spectrial_team_agree(call.team, ok, err) && command->run(&call, err);
    console_print(call.summary);
    if (!ok && master)
        console_say("%s", err->message);
    if (ok && master && command->traits & WRITES_REPORT)
        console_say("The report is %s%sreport.html", call.out,
                    g_str_has_suffix(call.out, "/") ? "" : "/");
    spectrial_team_leave(call.team);
    spectrial_settings_free(call.settings);
    g_free(call.summary);
    g_free(call.arguments);
    return ok;
}

static bool dispatch(char **words, spectrial_error *err)
{
    if (strcmp(*words, "--version") == 0)
        return print_and_free(g_strdup_printf("spectrial %s\n", spectrial_version()));
    bool ok = false;
    if (strcmp(*words, "help") == 0 || asks_for_help(words)) {
        ok = show_help(**words == '-' ? NULL : words[strcmp(*words, "help") == 0], err);
    } else {
        const Command *command = find_command(*words, err);
        if (command)
            return run_command(command, words, err);
    }
    if (!ok)
        console_say("%s", err->message);
    return ok;
}

/* Otherwise each task returns its matrices to the kernel, and the next pays to have them cleared.
 */
static void keep_freed_memory(void)
{
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 128 << 20);
#endif
}

int main(int argc, char **argv)
{
    blas_threads_restore_cores();
    keep_freed_memory();
    /* A file size limit should be an error with a message. Files have one writer and appear by
     * renaming, so HDF5 needs no locks, which many cluster file systems lack. */
    signal(SIGXFSZ, SIG_IGN);
    g_setenv("HDF5_USE_FILE_LOCKING", "FALSE", FALSE);

    if (argc < 2) {
        g_autofree char *overview = help_overview();
        fputs(overview, stderr);
        return EXIT_USAGE;
    }
    spectrial_error err = {0};
    bool ok = dispatch(argv + 1, &err);
    if (fflush(stdout) || ferror(stdout)) {
        console_say("cannot write to standard output");
        return EXIT_OTHER;
    }
    if (!ok && err.code == SPECTRIAL_ERROR_SYSTEM)
        _exit(EXIT_OTHER); /* after a failed write, HDF5 can crash in its exit handler */
    return ok                                    ? 0
           : err.code == SPECTRIAL_ERROR_INPUT   ? EXIT_USAGE
           : err.code == SPECTRIAL_ERROR_STOPPED ? EXIT_RESUMABLE
                                                 : EXIT_OTHER;
}
