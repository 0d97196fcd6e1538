profr_unit_test(test_text.c)
profr_unit_test(test_units.c)
