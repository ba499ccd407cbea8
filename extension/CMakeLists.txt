# The loadable extension: the bandit's algebra and the cofactor aggregate, with no gRPC and no SQLite of its own.
add_library(covey_extension MODULE extension.cc ../common/bandit/algebra.cc ../common/bandit/functions.cc
                                   ../common/numeric/kernels.cc)
covey_warnings(covey_extension)
set_target_properties(covey_extension PROPERTIES PREFIX "" OUTPUT_NAME covey UNITY_BUILD OFF CXX_VISIBILITY_PRESET hidden
                                                 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
target_compile_definitions(covey_extension PRIVATE COVEY_EXTENSION)
target_include_directories(covey_extension PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(covey_extension PRIVATE covey::highway Eigen3::Eigen fmt::fmt)
target_link_options(covey_extension PRIVATE -Wl,--no-undefined)
# A stock sqlite3 cannot load a sanitizer's runtime. The programs run the same sources under it.
target_compile_options(covey_extension PRIVATE -fno-sanitize=all)
target_link_options(covey_extension PRIVATE -fno-sanitize=all)
