cmake_minimum_required(VERSION 3.25)
project(gridlens VERSION 0.1.0 LANGUAGES C CXX)

option(GRIDLENS_WINDOW "Build the window. Without it the program needs only glibc." ON)
option(GRIDLENS_TESTS "Build the tests and benchmarks" ON)
option(GRIDLENS_WERROR "Treat warnings as errors" OFF)
set(GRIDLENS_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 16) # so that a package has the unity files that were tested
set(CMAKE_CXX_FLAGS_RELEASE -O2)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The CPU engine must round exactly as the PTX says, so the compiler may not fuse operations.
add_compile_options(-ffp-contract=off)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow=local -Wconversion
                    -Wno-missing-field-initializers $<$<BOOL:${GRIDLENS_WERROR}>:-Werror>)
if(GRIDLENS_SANITIZE)
  set(CMAKE_CXX_FLAGS_RELEASE "-Og -g1")
  add_compile_options(-fsanitize=${GRIDLENS_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${GRIDLENS_SANITIZE})
  # These checks double the time of the build, and ASan finds nearly all that they would.
  add_compile_options(-fno-sanitize=null,object-size,pointer-overflow,vptr,alignment)
elseif(NOT GRIDLENS_WINDOW)
  add_link_options(-static-libstdc++ -static-libgcc)
endif()

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_program(GRIDLENS_NVCC nvcc REQUIRED)

# gridlens_library(NAME DEPENDENCY...): the .cpp files of this folder, as a library that links only
# to what is named, so that a dependency in the wrong direction fails.
function(gridlens_library name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC "${PROJECT_SOURCE_DIR}")
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

# gridlens_embed(TARGET FUNCTION ROOT FILE...): builds files into TARGET, which declares
# `std::span<const EmbeddedFile> FUNCTION();`. Each is named by its path below ROOT.
function(gridlens_embed target function root)
  set(definitions "")
  set(entries "")
  foreach(file IN LISTS ARGN)
    file(RELATIVE_PATH name "${root}" "${file}")
    string(MAKE_C_IDENTIFIER "${function}_${name}" symbol)
    string(APPEND definitions
      "asm(R\"(.pushsection .rodata\n${symbol}: .incbin \"${file}\"\n"
      "${symbol}_end: .byte 0\n.popsection)\");\n"
      "extern \"C\" const char ${symbol}[], ${symbol}_end[];\n")
    string(APPEND entries "{\"${name}\", {${symbol}, ${symbol}_end}},\n")
  endforeach()
  set(source "${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp")
  file(CONFIGURE OUTPUT "${source}" @ONLY CONTENT
"#include <span>
#include \"core/base/embedded.hpp\"
@definitions@
namespace gridlens {
std::span<const EmbeddedFile> @function@() {
static const EmbeddedFile files[]{@entries@};
return files;
}
}
")
  target_sources(${target} PRIVATE "${source}")
  set_source_files_properties("${source}" PROPERTIES
    OBJECT_DEPENDS "${ARGN}" SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

# compile_to_ptx(SOURCE FLAG PTX): for the default architecture, with the source's bare name in it.
function(compile_to_ptx source flag ptx)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET source FILENAME name)
  cmake_path(GET ptx PARENT_PATH ptx_folder)
  file(MAKE_DIRECTORY "${ptx_folder}")
  set(script "${PROJECT_SOURCE_DIR}/assets/bare_file_name.cmake")
  # -c changes nothing for nvcc, but without it ccache takes the command for a link.
  add_custom_command(OUTPUT "${ptx}" DEPENDS "${source}" "${script}"
    COMMAND ${CMAKE_CXX_COMPILER_LAUNCHER} "${GRIDLENS_NVCC}" -ccbin "${CMAKE_CXX_COMPILER}"
            -c ${flag} -arch=compute_90 -ptx "${name}" -o "${ptx}"
    COMMAND "${CMAKE_COMMAND}" "-DPTX=${ptx}" "-DNAME=${name}" -P "${script}"
    WORKING_DIRECTORY "${folder}" VERBATIM)
endfunction()

# Adds each folder below this one that has a CMakeLists.txt.
macro(gridlens_add_folders)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory("${folder}")
  endforeach()
endmacro()

add_subdirectory(kernels)
add_subdirectory(assets)
add_subdirectory(core)
add_subdirectory(viz)
add_subdirectory(app)
add_subdirectory(packaging)
if(GRIDLENS_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
