profr_pytest_directory()
set_tests_properties(timeline/test_recording PROPERTIES LABELS "timeline;threads")
