profr_unit_test(test_settings.c)
