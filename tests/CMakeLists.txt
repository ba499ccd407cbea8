find_package(GTest REQUIRED)
include(GoogleTest)

add_subdirectory(kernels)

covey_library(covey_test_support support)
target_link_libraries(covey_test_support PUBLIC covey_cli GTest::gmock)
target_compile_definitions(covey_test_support PUBLIC COVEY_SOURCE="${PROJECT_SOURCE_DIR}" COVEY_BUILD="${PROJECT_BINARY_DIR}")
target_compile_options(covey_test_support PUBLIC $<$<CONFIG:Release>:-O1>)

add_executable(covey_crowd)
covey_sources(covey_crowd crowd)
target_link_libraries(covey_crowd PRIVATE covey_client)

add_executable(covey_tests)
covey_sources(covey_tests regression protocol bandit input system deploy faults)
target_sources(covey_tests PRIVATE fuzz/targets.cc fuzz/replay_test.cc)
set_source_files_properties(fuzz/targets.cc fuzz/replay_test.cc PROPERTIES UNITY_GROUP fuzz)
target_compile_definitions(covey_tests PRIVATE COVEY_INSTRUMENTED=$<CONFIG:Sanitize>)
target_link_libraries(covey_tests PRIVATE covey_test_support GTest::gmock_main)
add_dependencies(covey_tests covey covey-client covey-server covey_crowd covey_extension shop_window covey-manual covey-client-manual covey-server-manual)
gtest_discover_tests(covey_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)

add_executable(covey_bench)
covey_sources(covey_bench bench)
target_link_libraries(covey_bench PRIVATE covey_test_support)

if(COVEY_FUZZ)
  add_executable(covey_fuzz fuzz/targets.cc fuzz/main.cc)
  target_link_libraries(covey_fuzz PRIVATE covey_test_support)
  target_link_options(covey_fuzz PRIVATE -fsanitize=fuzzer)
endif()
