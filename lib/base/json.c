#include "base/json.h"

enum { NANOSECONDS_PER_SECOND = 1000000000, LONGEST_NUMBER = 128, LONGEST_ESCAPE = 6 };

static char *write_escape(char *next, unsigned char byte)
{
    static const char digits[] = "0123456789abcdef";
    bool is_short = byte == '"' || byte == '\\';
    const char escape[LONGEST_ESCAPE] = {'\\', is_short ? (char)byte : 'u', '0',
                                         '0',  digits[byte >> 4],           digits[byte & 15]};
    memcpy(next, escape, sizeof escape);
    return next + (is_short ? 2 : sizeof escape);
}

static void write_quoted(profr_sink *sink, const char *text)
{
    size_t most = LONGEST_ESCAPE * strlen(text) + 2;
    if (sink->capacity - sink->length <= most && !profr_sink_make_room(sink, most))
        return;
    char *next = sink->bytes + sink->length;
    *next++ = '"';
    for (unsigned char byte; (byte = (unsigned char)*text) != 0; text++)
        if (__builtin_expect(
                byte > '\\' ? byte != 0x7f : byte >= ' ' && byte != '"' && byte != '\\', 1))
            *next++ = (char)byte;
        else
            next = write_escape(next, byte);
    *next++ = '"';
    sink->length = (size_t)(next - sink->bytes);
}

static void begin_value(profr_json *json, const char *key)
{
    if (json->needs_comma)
        profr_sink_char(json->sink, ',');
    if (json->needs_break) {
        profr_sink_char(json->sink, '\n');
        profr_sink_repeat(json->sink, ' ', json->depth);
    } else if (json->needs_comma) {
        profr_sink_char(json->sink, ' ');
    }
    if (key) {
        write_quoted(json->sink, key);
        profr_sink_text(json->sink, ": ");
    }
    json->needs_comma = true;
    json->needs_break = false;
}

static void open_bracket(profr_json *json, const char *key, char bracket)
{
    begin_value(json, key);
    profr_sink_char(json->sink, bracket);
    json->needs_comma = false;
    json->depth++;
}

static void close_bracket(profr_json *json, char bracket)
{
    profr_sink_char(json->sink, bracket);
    json->needs_comma = true;
    if (--json->depth == 0)
        profr_sink_char(json->sink, '\n');
}

void profr_json_begin_object(profr_json *json, const char *key)
{
    open_bracket(json, key, '{');
}

void profr_json_end_object(profr_json *json)
{
    close_bracket(json, '}');
}

void profr_json_begin_array(profr_json *json, const char *key)
{
    open_bracket(json, key, '[');
}

void profr_json_end_array(profr_json *json)
{
    close_bracket(json, ']');
}

void profr_json_break(profr_json *json)
{
    json->needs_break = !json->single_line;
}

void profr_json_null(profr_json *json, const char *key)
{
    profr_json_string(json, key, NULL);
}

void profr_json_bool(profr_json *json, const char *key, bool value)
{
    begin_value(json, key);
    profr_sink_text(json->sink, value ? "true" : "false");
}

void profr_json_integer(profr_json *json, const char *key, profr_u128 value)
{
    begin_value(json, key);
    profr_sink_integer(json->sink, value);
}

void profr_json_string(profr_json *json, const char *key, const char *text)
{
    begin_value(json, key);
    if (text)
        write_quoted(json->sink, text);
    else
        profr_sink_text(json->sink, "null");
}

/* Keeps the whole number in the buffer, where its trailing zeros can be taken back. */
static bool begin_decimal(profr_json *json, const char *key)
{
    begin_value(json, key);
    return json->sink->capacity - json->sink->length > LONGEST_NUMBER ||
           profr_sink_make_room(json->sink, LONGEST_NUMBER);
}

static void end_decimal(profr_sink *sink)
{
    while (sink->bytes[sink->length - 1] == '0' && sink->bytes[sink->length - 2] != '.')
        sink->length--;
}

void profr_json_seconds(profr_json *json, const char *key, profr_u128 nanoseconds)
{
    if (!begin_decimal(json, key))
        return;
    profr_u128 whole = nanoseconds / NANOSECONDS_PER_SECOND;
    profr_sink_integer(json->sink, whole);
    profr_sink_char(json->sink, '.');
    profr_sink_padded(json->sink, nanoseconds - whole * NANOSECONDS_PER_SECOND, 9);
    end_decimal(json->sink);
}

void profr_json_real(profr_json *json, const char *key, double value)
{
    double magnitude = value < 0 ? -value : value;
    if (!(magnitude < 0x1p128)) {
        profr_json_null(json, key);
    } else if (value >= 0 && value < 0x1p53 && value == (double)(int64_t)value) {
        profr_json_integer(json, key, (uint64_t)(int64_t)value);
        profr_sink_text(json->sink, ".0");
    } else if (begin_decimal(json, key)) {
        profr_sink_fixed(json->sink, value, magnitude < 0.001 ? 15 : 9);
        end_decimal(json->sink);
    }
}
