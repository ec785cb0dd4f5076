# A check as the window and the pages both show it.
gridlens_library(gridlens_shown gridlens_archive gridlens_core gridlens_inspect gridlens_lesson gridlens_viz)
