add_executable(pipeline pipeline.c)
target_link_libraries(pipeline PRIVATE profreduce::prof profr::HIP ${HIP_LIBRARY})
