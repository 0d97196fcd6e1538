profr_unit_test(test_output.c)
