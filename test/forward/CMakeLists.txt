profr_test_program(forwarded marked.c)

add_library(tools_double SHARED tools_double.c)
set_target_properties(tools_double PROPERTIES
    PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)
profr_test_program(forwarded_linked marked.c)
target_link_libraries(forwarded_linked PRIVATE -Wl,--no-as-needed tools_double)

if(PROFR_HAVE_NVTX)
    add_library(nvtx_listener MODULE nvtx_listener.c)
    target_include_directories(nvtx_listener SYSTEM PRIVATE ${NVTX_INCLUDE_DIR})
    set_target_properties(nvtx_listener PROPERTIES
        PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)
endif()

profr_pytest_directory()
