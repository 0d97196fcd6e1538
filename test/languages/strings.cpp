// Each kind of name in each macro and function of prof.hpp. Prints what the queries answer.
#include <profreduce/prof.hpp>

#include <cstdio>
#include <stdexcept>
#include <string>

#if __cplusplus >= 201703L
#include <string_view>
using view = std::string_view;
#else
// As the views of other libraries look.
struct view {
    constexpr view(const char *start = nullptr, std::size_t length = 0) : at(start), bytes(length)
    {
    }
    const char *data() const
    {
        return at;
    }
    std::size_t size() const
    {
        return bytes;
    }
    const char *at;
    std::size_t bytes;
};
#endif

template <class Name> static void everywhere(const Name &name, const Name &metric)
{
    PROF_START(name);
    PROF_COUNT(metric, 2);
    PROF_STOP(name);
    PROF_STREAM_START(name, nullptr);
    PROF_STREAM_STOP(name, nullptr);
    {
        PROF_SCOPE(name);
        PROF_SCOPE_N(name, 1);
    }
    profr_describe(name, metric);
    profr_describe("latest", name);
    std::printf("%d %d\n", int(profr_calls(name)), profr_total(name) > profr_last(name));
}

static void fail(int depth)
{
    PROF_FUNCTION;
    PROF_SCOPE("depth " + std::to_string(depth));
    PROF_SCOPE_N(std::string("level"), depth);
    throw std::runtime_error("leaves three regions");
}

static void a_constant_view_of_changing_text()
{
    static char letter;
    constexpr view constant(&letter, 1);
    for (letter = 'x'; letter <= 'y'; letter++) {
        PROF_SCOPE(constant);
    }
}

#pragma GCC diagnostic ignored "-Wvla"
static void an_array_of_variable_length(std::size_t size)
{
    char name[size];
    std::snprintf(name, size, "array");
    PROF_SCOPE(name);
}

int main()
{
    PROF_INIT;
    everywhere<const char *>("pointer", "items");
    everywhere<std::string>("string", "items");
    everywhere(view("view and more", 4), view("items and more", 5));
    const std::string long_text(300, 'n');
    for (std::size_t length = 255; length <= 256; length++) {
        PROF_SCOPE(view(long_text.data(), length));
    }
    {
        PROF_SCOPE(view());
    }
    PROF_START(nullptr);
    PROF_STOP(nullptr);
    int evaluations = 0;
    PROF_START(std::to_string(++evaluations));
    PROF_STOP("1");
    try {
        fail(1);
    } catch (const std::runtime_error &) {
        PROF_SCOPE("caught");
    }
    a_constant_view_of_changing_text();
    an_array_of_variable_length(8);
    std::printf("%d\n", evaluations);
    PROF_FINALIZE;
}
