# The window without its pixels: no ImGui and no OpenGL, so it is tested with no display.
gridlens_library(gridlens_window_model
  gridlens_archive gridlens_core gridlens_cpu gridlens_draft gridlens_inspect
  gridlens_lesson gridlens_page gridlens_sweep gridlens_viz)
target_link_libraries(gridlens_window_model PRIVATE nlohmann_json::nlohmann_json)
set_source_files_properties(settings.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
