find_package(prometheus-cpp CONFIG REQUIRED)
pkg_check_modules(HTTPLIB REQUIRED IMPORTED_TARGET cpp-httplib)

covey_library(covey_server round solve analysis bandit members jobs)
target_link_libraries(covey_server PUBLIC covey_common Boost::headers)

# The dashboard's files become string literals in "server/web/page.h".
file(GLOB page_files CONFIGURE_DEPENDS web/page/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page_files})
foreach(file IN LISTS page_files)
  cmake_path(GET file FILENAME name)
  file(READ ${file} text)
  string(APPEND entries "    {\"${name}\", R\"page(${text})page\"},\n")
endforeach()
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/server/web/page.h @ONLY CONTENT [[
#pragma once
namespace covey {
inline constexpr std::pair<std::string_view, std::string_view> kPageFiles[] = {
@entries@};
}
]])

covey_program(covey-server program api web)
target_link_libraries(covey-server PRIVATE covey_server PkgConfig::HTTPLIB prometheus-cpp::core)
