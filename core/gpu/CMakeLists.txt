# Only the driver's header is needed: its library is loaded at run time.
file(REAL_PATH "${GRIDLENS_NVCC}" nvcc)
cmake_path(GET nvcc PARENT_PATH toolkit)
find_path(GRIDLENS_CUDA_INCLUDE cuda.h REQUIRED
  HINTS "${toolkit}/../targets/${CMAKE_SYSTEM_PROCESSOR}-linux/include" "${toolkit}/../include")

gridlens_library(gridlens_gpu gridlens_cpu)
target_include_directories(gridlens_gpu SYSTEM PRIVATE "${GRIDLENS_CUDA_INCLUDE}")
target_link_libraries(gridlens_gpu PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(gridlens_gpu gridlens_recorder)
gridlens_embed(gridlens_gpu recorder_files "${PROJECT_BINARY_DIR}/kernels"
  "${PROJECT_BINARY_DIR}/kernels/recorder.ptx")
