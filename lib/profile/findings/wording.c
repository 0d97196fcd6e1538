#include "base/utf8.h"
#include "profile/findings/inquiry.h"
#include "profile/units.h"

enum { WIDEST_TEXT = 60, MOST_PATH_NAMES = 6 };

void profr_say_text(profr_inquiry *inquiry, const char *before, const char *text)
{
    profr_say(inquiry, before);
    profr_utf8_display_within(&inquiry->sentence, *text ? text : "\"\"", WIDEST_TEXT);
}

void profr_say_time(profr_inquiry *inquiry, const char *before, double time)
{
    profr_say(inquiry, before);
    profr_units_amount(&inquiry->sentence, time, PROFR_UNIT_NANOSECONDS);
}

void profr_say_stake(profr_inquiry *inquiry, const char *before, double stake)
{
    profr_say_time(inquiry, before, stake);
    profr_say(inquiry, ", ");
    profr_units_percent(&inquiry->sentence, inquiry->run > 0 ? stake / inquiry->run : 1);
    profr_say(inquiry, " of the run");
}

void profr_say_rank(profr_inquiry *inquiry, const char *before, uint32_t rank)
{
    profr_sink_format(&inquiry->sentence, "%srank %u", before, rank);
    const char *host = inquiry->summary->ranks[profr_inquiry_position(inquiry, rank)].host;
    if (host) {
        profr_say_text(inquiry, " (", host);
        profr_say(inquiry, ")");
    }
}

void profr_say_path(profr_inquiry *inquiry, const char *before, uint32_t row)
{
    const profr_row *rows = inquiry->summary->rows;
    const char *names[MOST_PATH_NAMES];
    size_t count = 0;
    for (; row != 0 && count < MOST_PATH_NAMES; row = rows[row].parent)
        names[count++] = rows[row].name;
    profr_say(inquiry, before);
    if (count == 0)
        profr_say(inquiry, inquiry->sentence.length ? "the whole run" : "The whole run");
    for (const char *separator = row ? ".../" : ""; count > 0; separator = "/")
        profr_say_text(inquiry, separator, names[--count]);
}

void profr_say_cause(profr_inquiry *inquiry, const char *before, const profr_cause *cause)
{
    profr_say_path(inquiry, before, cause->row);
    if (cause->own_part)
        profr_say(inquiry, cause->row ? " (outside its inner regions)" : " (outside any region)");
}
