#include "info_page.h"

#include "base/utf8.h"

#include <stdlib.h>

enum { TEXT_COLUMN = 20, PAGE_WIDTH = 100 };

void profr_info_entry(profr_sink *sink, const char *label, const char *text)
{
    profr_sink_format(sink, "  %-*s", TEXT_COLUMN - 2, label);
    size_t column = TEXT_COLUMN;
    char *words = strdup(text), *rest = words;
    for (const char *word; (word = strsep(&rest, " "));) {
        if (word != words && column + 1 + profr_utf8_display(NULL, word) > PAGE_WIDTH) {
            profr_sink_format(sink, "\n%*s", TEXT_COLUMN, "");
            column = TEXT_COLUMN;
        } else if (word != words) {
            profr_sink_char(sink, ' ');
            column++;
        }
        column += profr_utf8_display(sink, word);
    }
    profr_sink_char(sink, '\n');
    free(words);
}
