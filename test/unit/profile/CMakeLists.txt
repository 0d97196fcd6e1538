profr_unit_test(test_placement.c)
