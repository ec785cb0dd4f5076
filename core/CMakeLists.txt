gridlens_library(gridlens_core gridlens_diagnose)

gridlens_add_folders()
