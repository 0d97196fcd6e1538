#include "record/signature.h"

#include "base/array.h"

#include <stdbool.h>
#include <string.h>

static const char lambda_text[] = "(lambda)";

static bool starts(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static size_t word_length(const char *text)
{
    return strcspn(text, " *&:()<>[]{}+-/%^|!=,\"");
}

static bool is_word(const char *text, const char *word)
{
    return starts(text, word) && word_length(text) == strlen(word);
}

/* Past the group that opens at `at`. Angles count only outside other brackets, and not in an
 * expression such as N < 3, which Clang leaves bare in a template's arguments. */
static const char *past_group(const char *at)
{
    int brackets = 0, angles = 0;
    do {
        bool is_character = at[0] == '\'' && at[1] && at[2] == '\'';
        if (is_character || starts(at, " < ") || starts(at, " <= ") || starts(at, " << ") ||
            starts(at, " >= "))
            at += 2;
        else if (starts(at, "->"))
            at++;
        else if (strchr("([{", *at))
            brackets++;
        else if (strchr(")]}", *at))
            brackets--;
        else if (brackets == 0)
            angles += (*at == '<') - (*at == '>');
        at++;
    } while (*at && (brackets > 0 || angles > 0));
    return at;
}

static const char *past_qualifiers(const char *at)
{
    static const char *const qualifiers[] = {"const", "volatile", "mutable", "static"};
    for (;;) {
        at += strspn(at, " &");
        size_t i = 0;
        while (i < PROFR_LENGTH(qualifiers) && !is_word(at, qualifiers[i]))
            i++;
        if (i == PROFR_LENGTH(qualifiers))
            return at;
        at += word_length(at);
    }
}

typedef struct {
    const char *at;
    char *name;
    size_t length;
} reader;

static void copy_up_to(reader *in, const char *end)
{
    memcpy(in->name + in->length, in->at, (size_t)(end - in->at));
    in->length += (size_t)(end - in->at);
    in->at = end;
}

/* Up to its parameters. A conversion's type may have spaces and template arguments. */
static void read_operator(reader *in)
{
    const char *symbol = in->at + strlen("operator");
    if (*symbol != ' ') {
        copy_up_to(in, symbol + (starts(symbol, "()") ? 2 : strcspn(symbol, "(")));
        return;
    }
    copy_up_to(in, symbol + 1);
    while (*in->at && *in->at != '(') {
        if (*in->at == '<')
            in->at = past_group(in->at);
        else if (*in->at == ' ' && word_length(in->at + 1) == 0)
            in->at++;
        else
            copy_up_to(in, in->at + 1);
    }
}

static void read_word(reader *in)
{
    const char *end = in->at + word_length(in->at);
    if (is_word(in->at, "operator"))
        read_operator(in);
    else if (is_word(in->at, "decltype") && strchr(end, '('))
        in->at = past_group(strchr(end, '('));
    else if (starts(in->at, "_GLOBAL__N_") && starts(end, "::"))
        in->at = end + 2; /* nvcc's name for a namespace that has none */
    else
        copy_up_to(in, end == in->at ? end + 1 : end);
}

/* GCC spells a lambda <lambda(int)>, and Clang as the call operator of a class with no name. */
static void read_unnamed(reader *in)
{
    static const char call[] = "::operator()";
    const char *end = past_group(in->at);
    bool by_gcc = starts(in->at, "<lambda");
    bool by_clang = !starts(in->at, "(anonymous namespace") && starts(end, call);
    if (by_clang)
        end += strlen(call);
    if ((by_gcc || by_clang) && (size_t)(end - in->at) >= strlen(lambda_text)) {
        memcpy(in->name + in->length, lambda_text, sizeof lambda_text);
        in->length += strlen(lambda_text);
    } else if (starts(end, "::")) {
        end += 2;
    }
    in->at = end;
}

static bool is_unnamed(const reader *in)
{
    static const char *const openings[] = {"<lambda(",    "<unnamed",  "{anonymous}",
                                           "(anonymous ", "(unnamed ", "(lambda"};
    if (in->length > 0 && in->name[in->length - 1] != ':')
        return false;
    for (size_t i = 0; i < PROFR_LENGTH(openings); i++)
        if (starts(in->at, openings[i]))
            return true;
    return false;
}

/* False once the name is whole. */
static bool read_next(reader *in)
{
    if (is_unnamed(in)) {
        read_unnamed(in);
    } else if (*in->at == '<' || *in->at == '[') {
        in->at = past_group(in->at);
    } else if (*in->at == '(' && in->length > 0) {
        /* Parameters: the function's own, or those of one that encloses it. */
        in->at = past_qualifiers(past_group(in->at));
        return starts(in->at, "::");
    } else if (strchr(" *&(", *in->at)) {
        /* What came before was the return type, unless it was one of GCC's lambdas. */
        in->at = past_qualifiers(in->at + 1);
        if (!*in->at || *in->at == '[')
            return false;
        if (!starts(in->at, "::"))
            in->length = 0;
    } else {
        read_word(in);
    }
    return true;
}

void profr_signature_shorten(const char *signature, char *name)
{
    reader in = {signature, name, 0};
    while (*in.at && read_next(&in))
        continue;
    if (in.length == 0) {
        in.at = signature;
        copy_up_to(&in, signature + strlen(signature));
    }
    name[in.length] = '\0';
}
