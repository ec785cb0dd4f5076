gridlens_library(gridlens_desk gridlens_viz)
target_compile_definitions(gridlens_desk PRIVATE "GRIDLENS_PROGRAM=\"$<TARGET_FILE:gridlens>\"")
target_compile_options(gridlens_desk PRIVATE -O2) # it reads whole screens, many times a second

find_package(X11 REQUIRED)
target_link_libraries(gridlens_desk PRIVATE X11::X11)
set_source_files_properties(drop.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
