# Each layer adds its files to the core, which is everything that needs neither MPI nor cJSON.
add_library(profr_core OBJECT)
target_link_libraries(profr_core PUBLIC profr_private Threads::Threads m ${CMAKE_DL_LIBS})
add_library(profreduce SHARED)

foreach(layer base profile format report source reduce record runtime bridge bindings)
    add_subdirectory(${layer})
endforeach()

add_library(profreduce::prof ALIAS profreduce)
target_link_libraries(profreduce PRIVATE profr_core)
target_include_directories(profreduce INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
# Never unloaded: exit handlers, signal handlers and thread destructors point into it.
target_link_options(profreduce PRIVATE LINKER:-z,nodelete LINKER:-z,now)
set_target_properties(profreduce PROPERTIES
    EXPORT_NAME prof VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

# The core with its private symbols, for the command and the unit tests.
add_library(profr_internal STATIC reduce/transport_none.c)
target_link_libraries(profr_internal PUBLIC profr_core)
