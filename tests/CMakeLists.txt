find_package(doctest REQUIRED)

set(GRIDLENS_TEST_CACHE "${PROJECT_BINARY_DIR}/cache" CACHE PATH "Where tests keep compiled kernels")
add_custom_target(tests)
# The suite `bulk` takes code that other tests cover over many more kernels: minutes, if sanitized.
if(GRIDLENS_SANITIZE)
  set(test_filter --test-suite-exclude=bulk)
endif()

# gridlens_test(NAME DEPENDENCY...): the .cpp files of this folder, as the doctest program test_NAME.
# A program that exits with 77 is reported as skipped.
function(gridlens_test name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(test_${name} ${sources})
  target_link_libraries(test_${name} PRIVATE gridlens_test_support ${ARGN})
  target_compile_options(test_${name} PRIVATE -O0) # their time goes into the product, not into them
  add_dependencies(tests test_${name})
  add_test(NAME ${name} COMMAND test_${name} ${test_filter}
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 1200
    ENVIRONMENT "XDG_CACHE_HOME=${GRIDLENS_TEST_CACHE};XDG_CONFIG_HOME=${PROJECT_BINARY_DIR}/config")
endfunction()

gridlens_add_folders()
