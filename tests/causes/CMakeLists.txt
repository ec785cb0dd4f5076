add_subdirectory(mutants)
gridlens_test(causes gridlens_mutants nlohmann_json::nlohmann_json)
