#include "base/message.h"

#include "base/sink.h"
#include "base/utf8.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void profr_message(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        return;
    profr_sink sink = profr_sink_to_descriptor(STDERR_FILENO);
    profr_sink_text(&sink, "profreduce: ");
    profr_utf8_display(&sink, text);
    profr_sink_char(&sink, '\n');
    profr_sink_close(&sink);
    free(text);
}

bool profr_fail(profr_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
    return false;
}
