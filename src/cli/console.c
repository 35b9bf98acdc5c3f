#include "cli/console.h"

#include <math.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

enum { BAR_WIDTH = 24 };
static const double BAR_SECONDS = 0.1, FIRST_LINE_SECONDS = 5, LINE_SECONDS = 60;

static atomic_bool stop_asked;
static struct {
    double started, next, first_share, share;
    bool bar_showing;
} meter;

static void console_clear(void)
{
    if (meter.bar_showing)
        fputs("\r\033[K", stderr);
    meter.bar_showing = false;
}

void console_print(const char *text)
{
    g_autofree char *safe = spectrial_text_printable(text ? text : "");
    console_clear();
    fputs(safe, stdout);
    fflush(stdout); /* keeps the order where both streams go to one log */
}

void console_say(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args), *safe = spectrial_text_printable(text);
    va_end(args);
    console_print(NULL);
    fprintf(stderr, "spectrial: %s\n", safe);
}

bool usage_error(spectrial_error *err, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_vsnprintf(err->message, sizeof err->message, format, args);
    va_end(args);
    err->code = SPECTRIAL_ERROR_INPUT;
    return false;
}

static void note(G_GNUC_UNUSED void *user, const char *text)
{
    console_say("%s", text);
}

static char *time_left(double elapsed, double share)
{
    if (!(share > meter.first_share))
        return g_strdup("");
    long seconds = lround(fmin(elapsed * (1 - share) / (share - meter.first_share), 1e9));
    if (seconds >= 3600)
        return g_strdup_printf(", %ld h %02ld min left", seconds / 3600, seconds / 60 % 60);
    return g_strdup_printf(", %ld:%02ld left", seconds / 60, seconds % 60);
}

static void progress(G_GNUC_UNUSED void *user, size_t done, size_t total, double share)
{
    double now = 1e-6 * (double)g_get_monotonic_time();
    if (meter.started == 0 || share < meter.share) {
        meter.started = now;
        meter.first_share = share;
        meter.next = isatty(STDERR_FILENO) ? BAR_SECONDS : FIRST_LINE_SECONDS;
    }
    meter.share = share;
    double elapsed = now - meter.started;
    if (done == total)
        console_clear();
    if (done == total || elapsed < meter.next)
        return;
    g_autofree char *left = time_left(elapsed, share);
    double percent = fmin(floor(100 * share), 99);
    if (isatty(STDERR_FILENO)) {
        char bar[BAR_WIDTH + 1] = {0};
        for (int i = 0; i < BAR_WIDTH; i++)
            bar[i] = i < share * BAR_WIDTH ? '#' : '.';
        fprintf(stderr, "\r[%s] %3.0f%%%s\033[K", bar, percent, left);
        meter.bar_showing = true;
        meter.next = elapsed + BAR_SECONDS;
    } else {
        fprintf(stderr, "spectrial: %.0f%% done%s\n", percent, left);
        meter.next = elapsed + fmin(elapsed, LINE_SECONDS);
    }
}

static bool stop(G_GNUC_UNUSED void *user)
{
    return atomic_load_explicit(&stop_asked, memory_order_relaxed);
}

const spectrial_monitor *console_monitor(bool speaks)
{
    static const spectrial_monitor speaking = {note, progress, stop, NULL}, silent = {.stop = stop};
    return speaks ? &speaking : &silent;
}

/* Launchers may deliver a signal twice, so a second one never means "force". */
static void ask_to_stop(G_GNUC_UNUSED int signal_number)
{
    atomic_store_explicit(&stop_asked, true, memory_order_relaxed);
}

void console_catch_signals(void)
{
    struct sigaction action = {.sa_handler = ask_to_stop, .sa_flags = SA_RESTART};
    sigaction(SIGUSR1, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGINT, &action, NULL);
}
