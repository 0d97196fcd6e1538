# Built on request, as the target "jacobi": nvcc often refuses the system's newest compiler, and
# that must not stop the library's own build.
add_custom_command(OUTPUT bin/jacobi DEPENDS jacobi.cu profreduce
    COMMAND ${CMAKE_COMMAND} -E make_directory bin
    COMMAND ${NVCC} -O2 -I${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR}/jacobi.cu
            -o bin/jacobi -L$<TARGET_FILE_DIR:profreduce> -lprofreduce
            -Xlinker -rpath,$<TARGET_FILE_DIR:profreduce>)
add_custom_target(jacobi DEPENDS bin/jacobi)
