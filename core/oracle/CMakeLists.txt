find_package(Eigen3 REQUIRED)

gridlens_library(gridlens_oracle gridlens_case)
target_link_libraries(gridlens_oracle PRIVATE Eigen3::Eigen)
set_source_files_properties(multiply.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# A second build of the product, four times as fast, for processors that can run it.
# Eigen gets another namespace there, so that the linker cannot mix the two builds.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_library(gridlens_multiply_avx2 OBJECT multiply.cpp)
  target_link_libraries(gridlens_multiply_avx2 PRIVATE gridlens_base Eigen3::Eigen)
  target_compile_options(gridlens_multiply_avx2 PRIVATE -mavx2 -mfma)
  target_compile_definitions(gridlens_multiply_avx2 PRIVATE GRIDLENS_MULTIPLY_AVX2 Eigen=EigenAvx2)
  target_link_libraries(gridlens_oracle PRIVATE gridlens_multiply_avx2)
endif()
