gridlens_library(gridlens_host gridlens_inspect)

file(GLOB_RECURSE stand_in CONFIGURE_DEPENDS runtime/*.cpp runtime/*.hpp)
gridlens_embed(gridlens_host stand_in_files "${CMAKE_CURRENT_SOURCE_DIR}" ${stand_in})

compile_to_ptx("${CMAKE_CURRENT_SOURCE_DIR}/blas_kernels.cu" -G "${CMAKE_CURRENT_BINARY_DIR}/blas.ptx")
gridlens_embed(gridlens_host blas_files "${CMAKE_CURRENT_BINARY_DIR}" "${CMAKE_CURRENT_BINARY_DIR}/blas.ptx")

# The user's toolkit compiles the stand-in runtime. This target holds it to our warnings and linter.
cmake_path(GET GRIDLENS_NVCC PARENT_PATH nvcc_folder)
find_path(CUDA_RUNTIME_INCLUDE cuda_runtime_api.h REQUIRED HINTS "${nvcc_folder}/.."
          PATH_SUFFIXES include targets/x86_64-linux/include targets/sbsa-linux/include)
list(FILTER stand_in INCLUDE REGEX "\\.cpp$")
add_library(gridlens_stand_in OBJECT ${stand_in})
target_include_directories(gridlens_stand_in SYSTEM PRIVATE "${CUDA_RUNTIME_INCLUDE}")
set_target_properties(gridlens_stand_in PROPERTIES CXX_STANDARD 17 UNITY_BUILD OFF)
