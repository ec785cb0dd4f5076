# What `cmake --install` puts under its prefix. Lessons and fonts are inside the program.
include(GNUInstallDirs)

if(SKBUILD)
  install(TARGETS gridlens DESTINATION gridlens/bin COMPONENT wheel)
  return()
endif()

option(GRIDLENS_BUNDLE_LIBRARIES
  "Install the shared libraries that are not the system's, so that the tree can be moved" ON)

if(GRIDLENS_BUNDLE_LIBRARIES)
  # One search path for the build and the install. CMake would otherwise make room for the second by
  # padding the first with empty entries, which mean the current folder.
  set_target_properties(gridlens PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/gridlens"
    INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
  install(TARGETS gridlens RUNTIME_DEPENDENCY_SET libraries)
  # conda-forge's ImGui links to an SDL2 that loads SDL3 by itself, and aborts without it.
  find_package(SDL3 CONFIG QUIET)
  if(GRIDLENS_WINDOW AND TARGET SDL3::SDL3-shared)
    install(IMPORTED_RUNTIME_ARTIFACTS SDL3::SDL3-shared RUNTIME_DEPENDENCY_SET libraries
      LIBRARY DESTINATION lib/gridlens)
  endif()
  install(CODE "if(POLICY CMP0207)\n cmake_policy(SET CMP0207 NEW)\n endif()")
  install(RUNTIME_DEPENDENCY_SET libraries DESTINATION lib/gridlens
    PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|pthread|rt)\\.so"
    POST_EXCLUDE_REGEXES "^/(usr/)?lib(64)?/")
else()
  install(TARGETS gridlens)
endif()

install(FILES gridlens.bash RENAME gridlens
  DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
if(GRIDLENS_WINDOW)
  install(FILES ../assets/gridlens.desktop DESTINATION "${CMAKE_INSTALL_DATADIR}/applications")
  install(FILES ../assets/gridlens.svg
    DESTINATION "${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps")
endif()
install(FILES ../LICENSE TYPE DOC)
install(DIRECTORY ../docs/ TYPE DOC)
