#include "unit/unit.h"

#include "base/file.h"
#include "base/json.h"
#include "base/spelling.h"
#include "base/utf8.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

static void assert_holds(profr_sink *sink, const char *expected)
{
    assert_string_equal(profr_sink_string(sink), expected);
    assert_int_equal(profr_sink_close(sink), 0);
}

TEST(json_keeps_integers_seconds_and_text_whole)
{
    profr_sink sink = profr_sink_to_memory();
    profr_json json = {.sink = &sink};
    profr_json_begin_array(&json, NULL);
    profr_json_integer(&json, NULL, ~(profr_u128)0);
    profr_json_seconds(&json, NULL, UINT64_MAX);
    profr_json_seconds(&json, NULL, 10000000000);
    profr_json_real(&json, NULL, 11.0 / 21);
    profr_json_real(&json, NULL, 2.5e-10);
    profr_json_real(&json, NULL, 0.9999999999);
    profr_json_real(&json, NULL, NAN);
    profr_json_string(&json, NULL, "\"\\\n\x1b\xe6\x99\x82");
    profr_json_end_array(&json);
    assert_holds(&sink, "[340282366920938463463374607431768211455, 18446744073.709551615, 10.0, "
                        "0.523809524, 0.00000000025, 1.0, null, "
                        "\"\\\"\\\\\\u000a\\u001b\xe6\x99\x82\"]\n");
}

TEST(integers_of_every_length_have_all_their_digits)
{
    char nines[40] = "", power_of_ten[41] = "1";
    profr_u128 power = 1;
    for (int digits = 1; digits < 39; digits++) {
        power *= 10;
        nines[digits - 1] = '9';
        power_of_ten[digits] = '0';
        profr_sink sink = profr_sink_to_memory();
        profr_sink_integer(&sink, power - 1);
        assert_holds(&sink, nines);
        profr_sink_integer(&sink, power);
        assert_holds(&sink, power_of_ten);
        profr_sink_padded(&sink, 0, digits);
        assert_holds(&sink, power_of_ten + 1);
    }
}

TEST(stray_bytes_are_spelt_out_and_valid_text_is_untouched)
{
    static const char *const cases[][2] = {
        {"\xff", "\\xff"},
        {"a\xe6\x99", "a\\xe6\\x99"},
        {"\xc0\x80", "\\xc0\\x80"},
        {"\xed\xa0\x80", "\\xed\\xa0\\x80"},
        {"\xf4\x90\x80\x80", "\\xf4\\x90\\x80\\x80"},
        {"\xf0\x9f\x99\x82\x80", "\xf0\x9f\x99\x82\\x80"},
    };
    profr_arena arena = {0};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_string_equal(profr_utf8_repair(&arena, cases[i][0]), cases[i][1]);
        assert_ptr_equal(profr_utf8_repair(&arena, cases[i][1]), cases[i][1]);
    }
    profr_arena_free(&arena);
}

TEST(displayed_text_cannot_drive_a_terminal_and_is_measured_in_columns)
{
    profr_sink sink = profr_sink_to_memory();
    assert_int_equal(profr_utf8_display(&sink, "\x1b[2J\n\xc2\x9b"), 15);
    assert_holds(&sink, "\\x1b[2J\\n\\u009b");
    assert_int_equal(profr_utf8_display(NULL, "\xe6\x99\x82"
                                              "e\xcc\x81"),
                     3);
    assert_int_equal(profr_utf8_display_within(&sink, "\xe6\x99\x82\xe6\x99\x82xyz", 6), 5);
    assert_holds(&sink, "\xe6\x99\x82...");
}

TEST(a_closed_pipe_is_an_error_and_no_signal)
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    close(ends[0]);
    profr_sink sink = profr_sink_to_descriptor(ends[1]);
    profr_sink_text(&sink, "lost");
    assert_int_equal(profr_sink_close(&sink), EPIPE);
    close(ends[1]);
}

static void fill(profr_sink *sink, const void *count)
{
    profr_sink_repeat(sink, 'x', *(const size_t *)count);
}

TEST(a_failed_replacement_leaves_the_old_file_alone)
{
    char directory[] = "replace-XXXXXX", line[16];
    assert_non_null(mkdtemp(directory));
    assert_int_equal(chdir(directory), 0);
    assert_int_equal(profr_file_replace("a/file", fill, &(size_t){3}), ENOENT);
    assert_int_equal(profr_file_make_parents("a/file"), 0);
    assert_int_equal(profr_file_replace("a/file", fill, &(size_t){3}), 0);
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){100000, before.rlim_max});
    int error = profr_file_replace("a/file", fill, &(size_t){300000});
    setrlimit(RLIMIT_FSIZE, &before);
    assert_int_equal(error, EFBIG);
    assert_int_equal(profr_file_first_line("a/file", line, sizeof line), 0);
    assert_string_equal(line, "xxx");
    assert_int_equal(unlink("a/file") + rmdir("a") + chdir("..") + rmdir(directory), 0);
}

TEST(an_arena_is_zeroed_aligned_and_refuses_the_absurd)
{
    profr_arena arena = {0};
    memset(PROFR_NEW(&arena, char, 1000001), 1, 1000001);
    profr_arena_reset(&arena);
    assert_int_equal(*PROFR_NEW(&arena, char, 1), 0);
    profr_u128 *wide = PROFR_NEW(&arena, profr_u128, 1);
    assert_true((uintptr_t)wide % _Alignof(profr_u128) == 0 && *wide == 0);
    assert_null(PROFR_NEW(&arena, uint64_t, SIZE_MAX / 4));
    assert_true(arena.failed);
    profr_arena_free(&arena);
}

TEST(spelling_counts_edits_and_ignores_case)
{
    assert_int_equal(profr_spelling_distance("prof_skip", "PROF_SKIP"), 0);
    assert_int_equal(profr_spelling_distance("kitten", "sitting"), 3);
    assert_int_equal(profr_spelling_distance("", "abc"), 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(json_keeps_integers_seconds_and_text_whole),
        cmocka_unit_test(integers_of_every_length_have_all_their_digits),
        cmocka_unit_test(stray_bytes_are_spelt_out_and_valid_text_is_untouched),
        cmocka_unit_test(displayed_text_cannot_drive_a_terminal_and_is_measured_in_columns),
        cmocka_unit_test(a_closed_pipe_is_an_error_and_no_signal),
        cmocka_unit_test(a_failed_replacement_leaves_the_old_file_alone),
        cmocka_unit_test(an_arena_is_zeroed_aligned_and_refuses_the_absurd),
        cmocka_unit_test(spelling_counts_edits_and_ignores_case),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
