/* profreduce diff OLD NEW */
#include "command.h"
#include "options.h"
#include "output.h"

#include "base/message.h"
#include "report/diff.h"
#include "report/gaps.h"
#include "report/view.h"

#include <getopt.h>
#include <math.h>

static const char help[] =
    "Two runs compared: each region's maximum wall time over ranks, the largest change first, "
    "with\n"
    "new and vanished regions and the change in imbalance. Where the numbers of ranks differ, it\n"
    "adds speed-up and scaling efficiency.\n"
    "\n"
    "Usage:\n"
    "  profreduce diff [OPTION]... OLD NEW\n"
    "\n"
    "Each is a run's directory, a ranks.jsonl or a summary.json kept as a baseline.\n"
    "\n"
    "Options:\n"
    "      --fail-over PERCENT  exit with 1 if the whole run, or a region that both runs have, is\n"
    "                           slower by more than PERCENT; regions under 1% of the new run are\n"
    "                           ignored, unless --min sets another size\n"
    "      --min PERCENT        leave out regions whose maximum is under PERCENT of both runs;\n"
    "                           by default, text leaves out those under 0.1%\n"
    "      --strict             fail if a rank is missing or unfinished, or a file is unusable\n"
    "      --format FORMAT      text (the default) or json\n"
    "  -o, --output FILE        write to FILE instead of the standard output\n"
    "  -h, --help               show this help\n"
    "\n"
    "Examples:\n"
    "  profreduce diff before after --min 1\n"
    "  profreduce diff baseline.json out --fail-over 10 --strict\n"
    "  profreduce diff on-64-ranks on-512-ranks\n"
    "\n"
    "Exit status: 0, also for partial runs; 1 for a regression; 2 for a wrong call, no usable\n"
    "input, output that could not be written, or any gap under --strict.\n";

enum { LEAST_JUDGED_PERCENT = 1, MOST_FAIL_OVER_PERCENT = 1000000 };

typedef struct {
    profr_diff_options diff;
    const char *output;
    bool json, strict, help;
} request;

enum { FAIL_OVER = 256, MIN, STRICT, FORMAT };

static bool take_option(int option, request *wanted)
{
    profr_diff_options *diff = &wanted->diff;
    switch (option) {
    case FAIL_OVER:
        return profr_option_percent("--fail-over", optarg, MOST_FAIL_OVER_PERCENT,
                                    &diff->fail_over);
    case MIN:
        if (!profr_option_percent("--min", optarg, 100, &diff->least_shown))
            return false;
        diff->least_judged = diff->least_shown;
        return true;
    case FORMAT:
        wanted->json = strcmp(optarg, "json") == 0;
        if (wanted->json || strcmp(optarg, "text") == 0)
            return true;
        profr_message("--format: \"%s\" is not one of: text, json", optarg);
        return false;
    case 'o':
        wanted->output = optarg;
        return true;
    case STRICT:
    case 'h':
        *(option == STRICT ? &wanted->strict : &wanted->help) = true;
        return true;
    default: /* getopt has named the option. */
        profr_message("profreduce diff --help lists the options");
        return false;
    }
}

static bool parse_options(int argc, char **argv, request *wanted)
{
    static const struct option options[] = {{"fail-over", required_argument, NULL, FAIL_OVER},
                                            {"min", required_argument, NULL, MIN},
                                            {"strict", no_argument, NULL, STRICT},
                                            {"format", required_argument, NULL, FORMAT},
                                            {"output", required_argument, NULL, 'o'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    argv[0] = "profreduce"; /* getopt starts its messages with it */
    for (int option; (option = getopt_long(argc, argv, "o:h", options, NULL)) != -1;)
        if (!take_option(option, wanted))
            return false;
    if (wanted->help || argc - optind == PROFR_SIDES)
        return true;
    profr_message("give two runs, each a directory or one file, as in: profreduce diff OLD NEW");
    return false;
}

static void fill_text(profr_sink *sink, const void *diff)
{
    profr_diff_text(sink, diff);
}

static void fill_json(profr_sink *sink, const void *diff)
{
    profr_diff_json(sink, diff);
}

/* The report may have gone to a file, and a failing status needs its cause in the log. */
static int judge(const request *wanted, const profr_loaded *runs, const profr_diff *diff)
{
    bool whole = true;
    for (int side = 0; side < PROFR_SIDES; side++) {
        const char *label = wanted->diff.labels[side];
        if (wanted->strict)
            whole &= profr_option_strict(&runs[side], label);
        else if (!isnan(wanted->diff.fail_over) && profr_is_partial(&runs[side].summary))
            profr_message(
                "%s is a partial run, so the verdict may be wrong; --strict fails on that", label);
    }
    if (diff->regressions > 0)
        profr_message("%zu regression%s of more than %g%%", diff->regressions,
                      diff->regressions == 1 ? "" : "s", wanted->diff.fail_over);
    return !whole ? PROFR_EXIT_TROUBLE : diff->regressions ? PROFR_EXIT_REGRESSION : PROFR_EXIT_OK;
}

static int compare(const request *wanted, const profr_loaded *runs)
{
    profr_diff diff;
    int status = PROFR_EXIT_TROUBLE;
    if (!profr_diff_make(&diff, wanted->diff))
        profr_message("not enough memory to compare the runs");
    else if (profr_output(wanted->output, wanted->json ? fill_json : fill_text, &diff))
        status = judge(wanted, runs, &diff);
    profr_diff_free(&diff);
    return status;
}

int profr_command_diff(int argc, char **argv)
{
    request wanted = {
        .diff = {.fail_over = NAN, .least_judged = LEAST_JUDGED_PERCENT, .least_shown = NAN}};
    if (!parse_options(argc, argv, &wanted))
        return PROFR_EXIT_TROUBLE;
    if (wanted.help)
        return profr_output_help(help);
    if (isnan(wanted.diff.least_shown))
        wanted.diff.least_shown = wanted.json ? 0 : PROFR_BRIEF_MIN_PERCENT;
    profr_loaded runs[PROFR_SIDES];
    bool ok = true;
    int loaded = 0;
    for (; ok && loaded < PROFR_SIDES; loaded++) {
        char *const *path = &argv[optind + loaded];
        wanted.diff.labels[loaded] = *path;
        wanted.diff.runs[loaded] = &runs[loaded].summary;
        ok = profr_load(path, 1, PROFR_FOLD_TREE, &runs[loaded]) &&
             profr_option_spares(wanted.output, &runs[loaded]);
    }
    int status = ok ? compare(&wanted, runs) : PROFR_EXIT_TROUBLE;
    while (loaded > 0)
        profr_loaded_free(&runs[--loaded]);
    return status;
}
