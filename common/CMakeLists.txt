covey_library(covey_common base sqlite numeric model language tls link masking bandit)
# Highway compiles the kernels once for each instruction set, by including the file again.
set_source_files_properties(numeric/kernels.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_source_files_properties(base/fmt_library.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(covey_common PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(covey_common PUBLIC COVEY_VERSION="${PROJECT_VERSION}")
target_link_libraries(covey_common PUBLIC covey_proto covey::headers covey::highway nlohmann_json::nlohmann_json
                                          Eigen3::Eigen)
