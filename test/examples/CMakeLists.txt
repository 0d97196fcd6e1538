profr_pytest_directory()
# Its ranks meet thousands of times, and on a busy core each meeting costs them a time slice.
set_tests_properties(examples/test_heat PROPERTIES RUN_SERIAL TRUE)
