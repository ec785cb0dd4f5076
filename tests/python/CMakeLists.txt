# The Python package and the pages, through the real program.
file(GLOB files CONFIGURE_DEPENDS test_*.py)
foreach(file IN LISTS files)
  cmake_path(GET file STEM name)
  string(REPLACE "test_" "python/" name "${name}")
  add_test(NAME ${name} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    COMMAND sh -c [[PATH=$GRIDLENS_PYTHON_TOOLS/bin:$PATH exec pytest -q "$0"]] "${file}")
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 ENVIRONMENT
    "GRIDLENS_PROGRAM=$<TARGET_FILE:gridlens>;XDG_CACHE_HOME=${GRIDLENS_TEST_CACHE};XDG_CONFIG_HOME=${PROJECT_BINARY_DIR}/config")
endforeach()
