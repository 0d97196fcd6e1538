# Every dependency is optional: PROFREDUCE_<NAME> is AUTO (use it if found), ON (require it) or
# OFF, and PROFR_HAVE_<NAME> gives the outcome.
find_package(Threads REQUIRED)

macro(profr_dependency name purpose)
    set(PROFREDUCE_${name} AUTO CACHE STRING "${purpose}: AUTO, ON or OFF")
    set(PROFR_PURPOSE_${name} "${purpose}")
endmacro()

function(profr_settle name found missing)
    set(PROFR_HAVE_${name} FALSE PARENT_SCOPE)
    if(NOT PROFREDUCE_${name})
        set(outcome "off (PROFREDUCE_${name}=OFF)")
    elseif(found)
        set(PROFR_HAVE_${name} TRUE PARENT_SCOPE)
        set(outcome "on")
    elseif(PROFREDUCE_${name} STREQUAL AUTO)
        set(outcome "off (${missing} not found)")
    else()
        message(FATAL_ERROR "PROFREDUCE_${name} is ON, but ${missing} was not found")
    endif()
    message(STATUS "profreduce: ${PROFR_PURPOSE_${name}}: ${outcome}")
endfunction()

# A plain C library, as the target profr::<NAME>. <NAME>_ROOT says where to look first.
function(profr_find_library name purpose header library)
    profr_dependency(${name} "${purpose}")
    set(found FALSE)
    if(PROFREDUCE_${name})
        set(hints HINTS ${${name}_ROOT} ENV ${name}_ROOT)
        find_path(${name}_INCLUDE_DIR ${header} ${hints} PATH_SUFFIXES include)
        find_library(${name}_LIBRARY ${library} ${hints} PATH_SUFFIXES lib lib64)
        if(${name}_INCLUDE_DIR AND ${name}_LIBRARY)
            set(found TRUE)
            add_library(profr::${name} UNKNOWN IMPORTED)
            set_target_properties(profr::${name} PROPERTIES IMPORTED_LOCATION ${${name}_LIBRARY}
                INTERFACE_INCLUDE_DIRECTORIES ${${name}_INCLUDE_DIR})
        endif()
    endif()
    profr_settle(${name} ${found} "${header} or lib${library}")
    set(PROFR_HAVE_${name} ${PROFR_HAVE_${name}} PARENT_SCOPE)
endfunction()

profr_dependency(MPI "reduction across ranks with MPI")
if(PROFREDUCE_MPI)
    find_package(MPI QUIET COMPONENTS C)
endif()
profr_settle(MPI "${MPI_C_FOUND}" "an MPI library")

profr_find_library(CJSON "the profreduce command, with cJSON" cjson/cJSON.h cjson)
profr_find_library(PAPI "hardware counters with PAPI" papi.h papi)
profr_find_library(HWLOC "placement with hwloc" hwloc.h hwloc)

# NVTX is headers alone, which come with the CUDA toolkit. NVTX_ROOT says where to look first.
profr_dependency(NVTX "forwarding of regions to NVTX")
if(PROFREDUCE_NVTX)
    find_path(NVTX_INCLUDE_DIR nvtx3/nvToolsExt.h
        HINTS ${NVTX_ROOT} ENV NVTX_ROOT ${CUDAToolkit_ROOT} ENV CUDA_HOME ENV CUDA_PATH
        PATHS /usr/local/cuda PATH_SUFFIXES include)
endif()
profr_settle(NVTX "${NVTX_INCLUDE_DIR}" "nvtx3/nvToolsExt.h")
