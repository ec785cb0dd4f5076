gridlens_library(gridlens_diagnose gridlens_sweep)
file(GLOB generators CONFIGURE_DEPENDS fixes/*.cpp)
target_sources(gridlens_diagnose PRIVATE ${generators})
