#include "report/text.h"

#include "report/page.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static const double brief_min_percent = 0.1;

static bool wants_colour(const profr_sink *sink)
{
    const char *refusal = getenv("NO_COLOR");
    return sink->descriptor >= 0 && isatty(sink->descriptor) && !(refusal && *refusal);
}

static void write_page(profr_sink *sink, const profr_view *view, bool colour, bool brief)
{
    profr_page page = {.sink = sink,
                       .summary = view->summary,
                       .view = view,
                       .colour = colour,
                       .brief = brief,
                       .sentence = profr_sink_to_memory()};
    profr_page_ending(&page);
    profr_page_header(&page);
    profr_page_sections(&page);
    profr_page_notes(&page);
    if (profr_sink_close(&page.sentence) != 0 || page.arena.failed)
        sink->error = ENOMEM;
    profr_arena_free(&page.arena);
    free(page.cut_names.items);
    profr_index_free(&page.cut_name_index);
}

static void write_summary(profr_sink *sink, const profr_summary *summary, bool brief)
{
    profr_view_options options = PROFR_VIEW_ALL;
    options.min_percent = brief ? brief_min_percent : 0;
    profr_view view;
    if (profr_view_make(&view, summary, options))
        write_page(sink, &view, brief && wants_colour(sink), brief);
    else
        sink->error = ENOMEM;
    profr_view_free(&view);
}

void profr_report_text(profr_sink *sink, const profr_summary *summary)
{
    write_summary(sink, summary, false);
}

void profr_report_brief(profr_sink *sink, const profr_summary *summary)
{
    write_summary(sink, summary, true);
}

void profr_report_view(profr_sink *sink, const profr_view *view)
{
    write_page(sink, view, wants_colour(sink), false);
}
