profr_unit_test(test_text.c)
