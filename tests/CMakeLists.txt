find_package(GTest REQUIRED)
include(GoogleTest)

covey_library(covey_test_support support)
target_link_libraries(covey_test_support PUBLIC covey_cli GTest::gmock)
target_compile_definitions(covey_test_support PUBLIC COVEY_SOURCE="${PROJECT_SOURCE_DIR}" COVEY_BUILD="${PROJECT_BINARY_DIR}")
target_compile_options(covey_test_support PUBLIC $<$<CONFIG:Release>:-O1>)

add_executable(covey_tests)
covey_sources(covey_tests regression protocol bandit input system)
target_link_libraries(covey_tests PRIVATE covey_test_support GTest::gmock_main)
add_dependencies(covey_tests covey covey-client covey-server covey_extension shop_window)
gtest_discover_tests(covey_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)

add_executable(covey_bench)
covey_sources(covey_bench bench)
target_link_libraries(covey_bench PRIVATE covey_test_support)
