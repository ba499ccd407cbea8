// Comparing, suggesting and checking the names of tables, columns and members.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace covey {

// Whether SQLite takes these for the same table or column.
bool SameName(std::string_view a, std::string_view b);
bool HasName(std::span<const std::string> names, std::string_view name);

// "; did you mean price?" for the nearest of `known`, or the list itself if none is near.
std::string Suggestion(std::string_view name, std::span<const std::string> known);

bool OnlyLettersDigitsOr(std::string_view text, std::string_view others);
// Refuses a name that could not stand in a certificate, a file name and a command line as it is.
void CheckName(std::string_view name);

}  // namespace covey
