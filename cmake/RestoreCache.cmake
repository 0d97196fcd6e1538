# Takes what our searches and GNUInstallDirs put in the cache out of it again, or a parent project's
# own searches and install rules would start from our answers. What stays is our options, the
# compilers, and MPI, since the parent must use the same one.
get_directory_property(added CACHE_VARIABLES)
list(REMOVE_ITEM added ${profr_inherited_cache})
foreach(name ${added})
    get_property(type CACHE ${name} PROPERTY TYPE)
    if(name MATCHES "^CMAKE_(INSTALL|PROJECT)_" OR
       NOT (type MATCHES "INTERNAL|STATIC" OR name MATCHES "^(PROFREDUCE_|CMAKE_|MPI)"))
        set(${name} "${${name}}")
        unset(${name} CACHE)
    endif()
endforeach()
