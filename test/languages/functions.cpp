// PROF_FUNCTION in every kind of function, with only the C header. Prints each wrong name.
#include <profreduce/prof.h>

#include <cstdio>
#include <functional>
#include <map>
#include <string>
#include <type_traits>
#include <vector>

static void expect(const char *name, const char *signature, uint64_t calls_before)
{
    if (profr_calls(name) != calls_before + 1)
        std::printf("%s is not called %s\n", signature, name);
}

#define NAMED(name)                                                                                \
    do {                                                                                           \
        uint64_t before = profr_calls(name);                                                       \
        {                                                                                          \
            PROF_FUNCTION;                                                                         \
        }                                                                                          \
        expect(name, __PRETTY_FUNCTION__, before);                                                 \
    } while (0)

// clang-format off
namespace ns {

struct Plain {
    Plain() { NAMED("ns::Plain::Plain"); }
    virtual ~Plain() { NAMED("ns::Plain::~Plain"); }
    virtual const char *method(int, double) const & { NAMED("ns::Plain::method"); return ""; }
    static std::string make() { NAMED("ns::Plain::make"); return ""; }
    void operator()(int) const { NAMED("ns::Plain::operator()"); }
    void operator[](int) { NAMED("ns::Plain::operator[]"); }
    void operator<(int) { NAMED("ns::Plain::operator<"); }
    void operator>>=(int) { NAMED("ns::Plain::operator>>="); }
    Plain *operator->() { NAMED("ns::Plain::operator->"); return this; }
    operator unsigned int() const { NAMED("ns::Plain::operator unsigned int"); return 0; }
    operator const char *() const { NAMED("ns::Plain::operator const char*"); return ""; }
    static void *operator new[](std::size_t) noexcept { NAMED("ns::Plain::operator new[]"); return nullptr; }
    static void operator delete[](void *) { NAMED("ns::Plain::operator delete[]"); }
};

template <class T, int N> struct Grid {
    Grid() { NAMED("ns::Grid::Grid"); }
    template <class U> std::map<T, std::vector<U>> at(U) { NAMED("ns::Grid::at"); return {}; }
    struct Cell { void get() { NAMED("ns::Grid::Cell::get"); } };
    void each() { [] { NAMED("ns::Grid::each::(lambda)"); }(); }
};

template <class T> void operator<<(Plain &, T) { NAMED("ns::operator<<"); }
template <int N> typename std::enable_if<N < 3, int>::type few() { NAMED("ns::few"); return N; }
template <int N> typename std::enable_if<(N > 3)>::type many() { NAMED("ns::many"); }
template <class T> auto less(T a, T b) -> decltype(a < b) { NAMED("ns::less"); return a < b; }
template <class F> F apply(F function) { NAMED("ns::apply"); return function; }
template <> int apply(int function) { NAMED("ns::apply"); return function; }
void (*pointer(int))(double) { NAMED("ns::pointer"); return nullptr; }
int (&array())[3] { static int three[3]; NAMED("ns::array"); return three; }
void (Plain::*member())(int) { NAMED("ns::member"); return nullptr; }
std::function<void(int)> callback() { NAMED("ns::callback"); return nullptr; }
namespace { void hidden() { NAMED("ns::hidden"); } }

void locals(int count)
{
    struct Local { void method() { NAMED("ns::locals::Local::method"); } };
    Local().method();
    [count](int) mutable {
        NAMED("ns::locals::(lambda)");
        [] { NAMED("ns::locals::(lambda)::(lambda)"); }();
        return ++count;
    }(1);
#if __cplusplus >= 201402L
    [](auto) { NAMED("ns::locals::(lambda)"); }(1.0);
#endif
}

} // namespace ns
// clang-format on

static void members()
{
    ns::Plain plain;
    plain->method(1, 2);
    ns::Plain::make();
    plain(1);
    plain.operator[](1);
    plain.operator<(1);
    plain >>= 1;
    ns::operator<<(plain, 1);
    plain.operator unsigned int();
    plain.operator const char *();
    ns::Plain::operator delete[](ns::Plain::operator new[](0));
    ns::Grid<std::string, 2> grid;
    grid.at(1);
    grid.at("other instance");
    grid.each();
    ns::Grid<int, 3>::Cell().get();
}

int main()
{
    PROF_INIT;
    NAMED("main");
    members();
    ns::few<1>();
    ns::many<4>();
    ns::less(1, 2);
    ns::apply([] {});
    ns::apply(1);
    ns::pointer(1);
    ns::array();
    ns::member();
    ns::callback();
    ns::hidden();
    ns::locals(1);
    PROF_FINALIZE;
    std::puts("done");
}
