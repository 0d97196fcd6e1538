profr_test_program(skipping skipping.c)
target_include_directories(skipping PRIVATE ${CMOCKA_INCLUDE_DIR})
target_link_libraries(skipping PRIVATE ${CMOCKA_LIBRARY})

profr_pytest_directory()
