find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(fmt REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(Boost REQUIRED)
find_package(CLI11 REQUIRED)
find_package(hwy REQUIRED)
find_package(nlohmann_json REQUIRED)

find_program(PROTOC protoc REQUIRED)
find_program(GRPC_CPP_PLUGIN grpc_cpp_plugin REQUIRED)
pkg_check_modules(RPC REQUIRED grpc++ protobuf absl_flat_hash_map sqlite3)

# Loading some fifty shared objects takes longer than a small fit. OpenSSL and the C library always stay shared, so that
# they get the system's security updates.
function(covey_import target)
  set(paths)
  foreach(name IN LISTS ARGN)
    if(COVEY_STATIC_RPC)
      find_library(STATIC_${name} lib${name}.a REQUIRED)
      list(APPEND paths ${STATIC_${name}})
    else()
      find_library(SHARED_${name} ${name} REQUIRED)
      list(APPEND paths ${SHARED_${name}})
    endif()
  endforeach()
  add_library(${target} INTERFACE IMPORTED)
  target_link_libraries(${target} INTERFACE -Wl,--start-group ${paths} -Wl,--end-group)
endfunction()

set(rpc_libraries ${RPC_STATIC_LIBRARIES})
list(REMOVE_DUPLICATES rpc_libraries)
list(REMOVE_ITEM rpc_libraries ssl crypto dl m rt pthread atomic)
covey_import(covey::libraries grpc++_reflection ${rpc_libraries} qd gfshare csv)
target_link_libraries(covey::libraries INTERFACE OpenSSL::SSL Threads::Threads ${CMAKE_DL_LIBS} m)

# These and fmt are compiled from their headers, since their shared objects would load the shared libstdc++ too.
find_path(SPDLOG_HEADERS spdlog/spdlog.h REQUIRED)
find_path(TOML_HEADERS toml++/toml.h REQUIRED)
add_library(covey::headers INTERFACE IMPORTED)
target_include_directories(covey::headers INTERFACE ${SPDLOG_HEADERS} ${TOML_HEADERS})
target_compile_definitions(covey::headers INTERFACE SPDLOG_FMT_EXTERNAL)

# Its headers alone; common/numeric/kernels.cc says why.
add_library(covey::highway INTERFACE IMPORTED)
target_include_directories(covey::highway INTERFACE $<TARGET_PROPERTY:hwy::hwy,INTERFACE_INCLUDE_DIRECTORIES>)
