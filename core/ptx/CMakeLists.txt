gridlens_library(gridlens_ptx gridlens_trace)
file(GLOB lowering CONFIGURE_DEPENDS lower/*.cpp streamline/*.cpp)
target_sources(gridlens_ptx PRIVATE ${lowering})
