#include "profile/units.h"

#include "base/array.h"
#include "unit/unit.h"

typedef struct {
    double amount;
    const char *text;
} example;

static void check(profr_unit unit, const example *examples, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        profr_sink sink = profr_sink_to_memory();
        profr_units_amount(&sink, examples[i].amount, unit);
        assert_string_equal(profr_sink_string(&sink), examples[i].text);
        profr_sink_close(&sink);
    }
}

TEST(times_keep_three_digits_across_each_change_of_unit)
{
    static const example times[] = {{0, "0"},
                                    {0.25, "0.25 ns"},
                                    {52, "52 ns"},
                                    {999.4, "999 ns"},
                                    {999.5, "1.00 us"},
                                    {9994, "9.99 us"},
                                    {9995, "10.0 us"},
                                    {99950, "100 us"},
                                    {4e8, "400 ms"},
                                    {9.995e8, "1.00 s"},
                                    {2.625e9, "2.63 s"},
                                    {1.005e9, "1.01 s"},
                                    {812e9, "812 s"},
                                    {3600.4e9, "3600 s"},
                                    {0x1p64, "18446744074 s"}};
    check(PROFR_UNIT_NANOSECONDS, times, PROFR_LENGTH(times));
}

TEST(counts_are_whole_while_they_are_short)
{
    static const example counts[] = {{0.0005, "0.0005"}, {0.25, "0.25"},     {10, "10"},
                                     {12.5, "12.5"},     {100, "100"},       {99999, "99999"},
                                     {99999.5, "100k"},  {1.235e6, "1.24M"}, {0x1p64, "18.4E"}};
    check(PROFR_UNIT_COUNT, counts, PROFR_LENGTH(counts));
}

TEST(sizes_are_binary)
{
    static const example sizes[] = {
        {512, "512 B"}, {1024, "1.00 KiB"}, {1572864, "1.50 MiB"}, {0x1p64, "16.0 EiB"}};
    check(PROFR_UNIT_BYTES, sizes, PROFR_LENGTH(sizes));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(times_keep_three_digits_across_each_change_of_unit),
        cmocka_unit_test(counts_are_whole_while_they_are_short),
        cmocka_unit_test(sizes_are_binary),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
