# Embeds each file as a header: the statement after `-- name: AddOwner` in coordinator.sql becomes
# covey::sql::coordinator::kAddOwner in "sql/coordinator.h".
file(GLOB scripts CONFIGURE_DEPENDS *.sql)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${scripts})
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  file(READ ${script} text)
  string(REGEX REPLACE "-- name: ([A-Za-z0-9]+)" ")sql\"};\ninline constexpr NamedSql k\\1{R\"sql(" text "${text}")
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/sql/${name}.h @ONLY CONTENT [[
#pragma once
#include "common/sqlite/database.h"
namespace covey::sql::@name@ {
inline constexpr NamedSql kPreface{R"sql(@text@)sql"};
}
]])
endforeach()
