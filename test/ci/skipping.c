/* Input for the test of ci/list-skips. */
#include "unit/unit.h"

TEST(passes)
{
    print_message("not a reason\n");
}

TEST(is_skipped)
{
    print_message("no stars\n");
    skip();
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(passes), cmocka_unit_test(is_skipped)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
