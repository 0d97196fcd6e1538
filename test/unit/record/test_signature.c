/* Signatures that other versions of the compilers give, and ones that none does.
 * test/languages/functions.cpp has those of the compilers at hand. */
#include "base/array.h"
#include "record/signature.h"
#include "unit/unit.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    const char *signature, *name;
} cases[] = {
    {"int main()", "main"},
    {"main", "main"},
    {"virtual const char *a::B::c(int) const &", "a::B::c"},
    {"std::vector<std::vector<int> > a::f()", "a::f"},
    {"std::string a::f[abi:cxx11]()", "a::f"},
    {"typename enable_if<N < 3, int>::type f() [N = 1]", "f"},
    {"typename enable_if<N >= 3 && N << 1, int>::type f() [N = 4]", "f"},
    {"void A<'>'>::f() [C = '>']", "A::f"},
    {"auto f()::(lambda)::operator()(int) const", "f::(lambda)"},
    {"auto f()::(lambda at a.cpp:3:4)::operator()() const", "f::(lambda)"},
    {"f()::<lambda()> static", "f::(lambda)"},
    {"<lambda(int)>", "(lambda)"},
    {"void (unnamed struct at a.cpp:1:1)::m()", "m"},
    {"auto A::operator<=>(const A&) const", "A::operator<=>"},
    {"auto A::operator co_await()", "A::operator co_await"},
    {"void operators::cooperator()", "operators::cooperator"},
    {"void größe::maß()", "größe::maß"},
    {"void a::_GLOBAL__N__1_a_cu_b9::f()", "a::f"},
    {"", ""},
    {"<>", "<>"},
};

/* In buffers of the exact size, so that a sanitizer sees any step outside. */
static char *shorten(const char *signature, size_t length)
{
    char *exact = strndup(signature, length), *name = malloc(strlen(exact) + 1);
    profr_signature_shorten(exact, name);
    free(exact);
    return name;
}

TEST(finds_the_name)
{
    for (size_t i = 0; i < PROFR_LENGTH(cases); i++) {
        char *name = shorten(cases[i].signature, strlen(cases[i].signature));
        assert_string_equal(name, cases[i].name);
        free(name);
    }
}

TEST(any_piece_of_a_signature_gives_a_name_that_fits)
{
    for (size_t i = 0; i < PROFR_LENGTH(cases); i++)
        for (const char *from = cases[i].signature; *from; from++)
            for (size_t length = 1; length <= strlen(from); length++) {
                char *name = shorten(from, length);
                assert_in_range(strlen(name), 1, length);
                free(name);
            }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_the_name),
        cmocka_unit_test(any_piece_of_a_signature_gives_a_name_that_fits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
