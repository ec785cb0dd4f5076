find_package(CLI11 REQUIRED)
find_package(Git QUIET)

# A checkout names its commit in --version; a release archive has none.
set(commit "")
if(Git_FOUND AND EXISTS "${PROJECT_SOURCE_DIR}/.git")
  execute_process(COMMAND "${GIT_EXECUTABLE}" rev-parse --path-format=absolute --git-path logs/HEAD
                          --short HEAD
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" OUTPUT_VARIABLE answer ERROR_QUIET)
  if(answer MATCHES "^([^\n]+)\n([0-9a-f]+)\n$")
    set(commit "${CMAKE_MATCH_2}")
    if(EXISTS "${CMAKE_MATCH_1}")
      set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${CMAKE_MATCH_1}")
    endif()
  endif()
endif()
set_source_files_properties(version.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_DEFINITIONS "GRIDLENS_VERSION=\"${PROJECT_VERSION}\";GRIDLENS_COMMIT=\"${commit}\"")

add_subdirectory(shown)
add_subdirectory(page)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(gridlens ${sources})
set_target_properties(gridlens PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
target_link_libraries(gridlens PRIVATE
  gridlens_archive gridlens_core gridlens_cpu gridlens_draft
  gridlens_gpu gridlens_lesson gridlens_page gridlens_viz CLI11::CLI11 nlohmann_json::nlohmann_json)

if(GRIDLENS_WINDOW)
  add_subdirectory(window)
  target_link_libraries(gridlens PRIVATE gridlens_window)
  set_property(SOURCE desktop.cpp version.cpp APPEND PROPERTY COMPILE_DEFINITIONS GRIDLENS_WINDOW)
endif()
