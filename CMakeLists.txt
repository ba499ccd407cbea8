cmake_minimum_required(VERSION 3.25)
project(covey VERSION 0.1.0 LANGUAGES C CXX)

option(COVEY_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)
option(COVEY_STATIC_RPC "Link gRPC, Protobuf, Abseil and SQLite statically, which cuts start-up to a third" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

add_subdirectory(proto)
add_subdirectory(sql)
add_subdirectory(common)
add_subdirectory(client)
add_subdirectory(server)
add_subdirectory(cli)
add_subdirectory(extension)

include(CTest)
if(BUILD_TESTING)
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
