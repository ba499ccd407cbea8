# A program of its own, which needs no other, so that it also runs under an emulator.
find_package(GTest REQUIRED)
include(GoogleTest)
add_executable(covey_kernel_tests numeric_test.cc)
covey_warnings(covey_kernel_tests)
target_link_libraries(covey_kernel_tests PRIVATE covey_common GTest::gtest_main)
gtest_discover_tests(covey_kernel_tests DISCOVERY_MODE PRE_TEST)
