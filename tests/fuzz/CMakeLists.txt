gridlens_test(fuzz gridlens_case gridlens_source)

# Built by ./run in this folder, which adds the flags that libFuzzer needs.
add_executable(gridlens_fuzz EXCLUDE_FROM_ALL libfuzzer/entry.cpp targets.cpp)
target_link_libraries(gridlens_fuzz PRIVATE gridlens_case gridlens_source)
target_link_options(gridlens_fuzz PRIVATE -fsanitize=fuzzer)
