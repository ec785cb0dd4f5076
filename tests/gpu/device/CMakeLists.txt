gridlens_test(gpu_device gridlens_gpu gridlens_cpu gridlens_workload)
target_sources(test_gpu_device PRIVATE ../differences.cpp)
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
