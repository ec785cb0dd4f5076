gridlens_test(gpu gridlens_gpu gridlens_cpu gridlens_workload)
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_library(mock_driver SHARED mock/driver.cpp)
target_include_directories(mock_driver SYSTEM PRIVATE "${GRIDLENS_CUDA_INCLUDE}")
set_target_properties(mock_driver PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1
  LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/mock")
target_include_directories(mock_driver PRIVATE "${PROJECT_SOURCE_DIR}")
target_link_options(test_gpu PRIVATE LINKER:--export-dynamic-symbol=gridlens_emulate)
add_dependencies(test_gpu mock_driver)
target_compile_definitions(test_gpu PRIVATE MOCK_DRIVER_FOLDER="${CMAKE_CURRENT_BINARY_DIR}/mock")

add_subdirectory(device)
