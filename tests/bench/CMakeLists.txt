file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(gridlens_bench ${sources})
set_target_properties(gridlens_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
target_link_libraries(gridlens_bench PRIVATE gridlens_core gridlens_cpu gridlens_gpu gridlens_viz)
