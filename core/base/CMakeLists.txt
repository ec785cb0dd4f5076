find_package(Taskflow REQUIRED)

gridlens_library(gridlens_base Threads::Threads)
target_link_libraries(gridlens_base PRIVATE Taskflow::Taskflow)

# Only fmt's headers: fmt_library.cpp is the rest.
get_target_property(fmt_headers fmt::fmt INTERFACE_INCLUDE_DIRECTORIES)
target_include_directories(gridlens_base SYSTEM PUBLIC ${fmt_headers})
set_source_files_properties(fmt_library.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

find_library(SECCOMP_LIBRARY seccomp REQUIRED)
find_path(SECCOMP_INCLUDE seccomp.h REQUIRED)
add_executable(gridlens_make_filters filters/make_filters.cpp)
target_include_directories(gridlens_make_filters PRIVATE "${PROJECT_SOURCE_DIR}")
target_include_directories(gridlens_make_filters SYSTEM PRIVATE "${SECCOMP_INCLUDE}")
target_link_libraries(gridlens_make_filters PRIVATE "${SECCOMP_LIBRARY}")
set(filters "${CMAKE_CURRENT_BINARY_DIR}/host_code.bpf" "${CMAKE_CURRENT_BINARY_DIR}/compiler.bpf")
add_custom_command(OUTPUT ${filters} COMMAND gridlens_make_filters DEPENDS gridlens_make_filters)
gridlens_embed(gridlens_base seccomp_filters "${CMAKE_CURRENT_BINARY_DIR}" ${filters})
