#include "base/utf8.h"

#include "base/saturate.h"

#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <wchar.h>

/* Bytes in the character at `text`, or 0 if there is none. mbrtowc would follow the program's
 * locale, and is not for signal handlers. */
static size_t decode(const char *text, uint32_t *code)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    *code = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return 0;
    size_t length = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
    *code &= 0xffU >> (length + 1);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3fU);
    }
    bool surrogate = *code >= 0xd800 && *code <= 0xdfff;
    return *code < smallest[length] || *code > 0x10ffff || surrogate ? 0 : length;
}

static void spell_byte(char out[4], char byte)
{
    static const char digits[] = "0123456789abcdef";
    out[0] = '\\';
    out[1] = 'x';
    out[2] = digits[(unsigned char)byte >> 4];
    out[3] = digits[byte & 15];
}

/* Bytes of printable ASCII at the start, which is all of most text. */
static size_t plain_length(const char *text)
{
    size_t length = 0;
    while (text[length] >= ' ' && text[length] <= '~')
        length++;
    return length;
}

const char *profr_utf8_repair(profr_arena *arena, const char *text)
{
    uint32_t code;
    size_t step = 1;
    for (const char *at = text ? text + plain_length(text) : ""; *at && step; at += step)
        step = decode(at, &code);
    if (step)
        return text;
    char *repaired = PROFR_NEW(arena, char, 4 * strlen(text) + 1);
    if (!repaired)
        return "";
    for (char *out = repaired; *text; text += step ? step : 1) {
        step = decode(text, &code);
        if (step)
            memcpy(out, text, step);
        else
            spell_byte(out, *text);
        out += step ? step : 4;
    }
    return repaired;
}

static locale_t unicode_locale;

static void load_unicode_locale(void)
{
    unicode_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

static size_t columns_of(uint32_t code)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (code < 0x80)
        return 1;
    pthread_once(&once, load_unicode_locale);
    locale_t previous = uselocale(unicode_locale);
    int columns = wcwidth((wchar_t)code);
    uselocale(previous);
    return columns < 0 ? 1 : (size_t)columns;
}

static bool drives_terminal(uint32_t code)
{
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

/* Shows whole characters while they fit. */
static size_t display_prefix(profr_sink *sink, const char *text, size_t limit)
{
    size_t total = profr_min(plain_length(text), limit);
    if (sink)
        profr_sink_write(sink, text, total);
    for (text += total; *text;) {
        uint32_t code;
        size_t step = decode(text, &code), length = step, columns;
        char escape[12];
        const char *shown = escape;
        if (step && !drives_terminal(code)) {
            shown = text;
            columns = columns_of(code);
        } else if (step > 1) {
            columns = length = (size_t)snprintf(escape, sizeof escape, "\\u%04x", code);
        } else if (*text == '\n' || *text == '\t') {
            shown = *text == '\n' ? "\\n" : "\\t";
            columns = length = 2;
        } else {
            spell_byte(escape, *text);
            columns = length = 4;
        }
        if (columns > limit - total)
            break;
        if (sink)
            profr_sink_write(sink, shown, length);
        total += columns;
        text += step ? step : 1;
    }
    return total;
}

size_t profr_utf8_display(profr_sink *sink, const char *text)
{
    return display_prefix(sink, text, SIZE_MAX);
}

size_t profr_utf8_display_within(profr_sink *sink, const char *text, size_t columns)
{
    enum { DOTS = 3 };
    if (columns < DOTS || profr_utf8_display(NULL, text) <= columns)
        return display_prefix(sink, text, columns);
    size_t shown = display_prefix(sink, text, columns - DOTS);
    if (sink)
        profr_sink_repeat(sink, '.', DOTS);
    return shown + DOTS;
}
