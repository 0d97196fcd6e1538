if(PROFR_HAVE_CJSON)
    profr_unit_test(test_rank_read.c)
    target_link_libraries(test_rank_read PRIVATE profr_readers)
endif()
