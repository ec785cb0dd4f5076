find_library(GRIDLENS_PNG_LIBRARY NAMES libpng16.a png16 REQUIRED)
find_library(GRIDLENS_ZLIB_LIBRARY NAMES libz.a z REQUIRED)
find_path(GRIDLENS_PNG_INCLUDE png.h REQUIRED)
find_path(GRIDLENS_TRUETYPE_INCLUDE imstb_truetype.h PATH_SUFFIXES imgui REQUIRED)
find_path(GRIDLENS_FONTS IBMPlexSans-Text.ttf PATHS ${CMAKE_PREFIX_PATH} PATH_SUFFIXES fonts REQUIRED)

gridlens_library(gridlens_viz gridlens_check)
target_include_directories(gridlens_viz SYSTEM PRIVATE
  "${GRIDLENS_PNG_INCLUDE}" "${GRIDLENS_TRUETYPE_INCLUDE}")
target_link_libraries(gridlens_viz PRIVATE "${GRIDLENS_PNG_LIBRARY}" "${GRIDLENS_ZLIB_LIBRARY}")

# In the order of viz::Face.
gridlens_embed(gridlens_viz font_files "${GRIDLENS_FONTS}"
  "${GRIDLENS_FONTS}/IBMPlexSans-Text.ttf"
  "${GRIDLENS_FONTS}/IBMPlexSans-SemiBold.ttf"
  "${GRIDLENS_FONTS}/SourceCodePro-Medium.ttf")
