gridlens_library(gridlens_page gridlens_shown)
target_link_libraries(gridlens_page PRIVATE nlohmann_json::nlohmann_json "${GRIDLENS_ZLIB_LIBRARY}")
target_include_directories(gridlens_page SYSTEM PRIVATE "${GRIDLENS_PNG_INCLUDE}") # and zlib's
gridlens_embed(gridlens_page page_files "${CMAKE_CURRENT_SOURCE_DIR}/web"
  "${CMAKE_CURRENT_SOURCE_DIR}/web/page.css"
  "${CMAKE_CURRENT_SOURCE_DIR}/web/heatmap.js"
  "${CMAKE_CURRENT_SOURCE_DIR}/web/pictures.js"
  "${CMAKE_CURRENT_SOURCE_DIR}/web/page.js")
