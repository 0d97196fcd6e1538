add_executable(bench_scale scale.c)
target_link_libraries(bench_scale PRIVATE profr_internal)
set_target_properties(bench_scale PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)
