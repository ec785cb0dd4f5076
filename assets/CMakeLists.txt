# The lessons are built into the program with their PTX, so that they open at once and need no nvcc.
set(lessons "${CMAKE_CURRENT_SOURCE_DIR}/lessons")
set(compiled "${CMAKE_CURRENT_BINARY_DIR}/ptx")
file(GLOB lesson_files CONFIGURE_DEPENDS lessons/*/*.toml lessons/*/*.cu lessons/*/*.npy)
file(GLOB lesson_sources RELATIVE "${lessons}" lessons/*/*.cu)

function(compile_lesson source flag suffix)
  compile_to_ptx("${lessons}/${source}" ${flag} "${compiled}/${source}${suffix}")
  set(lesson_ptx ${lesson_ptx} "${compiled}/${source}${suffix}" PARENT_SCOPE)
endfunction()

foreach(source IN LISTS lesson_sources)
  compile_lesson("${source}" -G .ptx)
  # -G splits some vector accesses, and only the optimized code shows what alignment they need.
  file(STRINGS "${lessons}/${source}" vectors REGEX "(float|double|int)[24]")
  if(vectors)
    compile_lesson("${source}" -lineinfo .optimized.ptx)
  endif()
endforeach()

add_library(gridlens_lesson_files STATIC)
target_link_libraries(gridlens_lesson_files PRIVATE gridlens_base)
gridlens_embed(gridlens_lesson_files lesson_files "${lessons}" ${lesson_files})
gridlens_embed(gridlens_lesson_files lesson_ptx "${compiled}" ${lesson_ptx})
