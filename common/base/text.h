// Text for people, and text made safe for SQL, shells and terminals.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace covey {

// Whether SQLite takes these for the same table or column.
bool SameName(std::string_view a, std::string_view b);
bool HasName(std::span<const std::string> names, std::string_view name);

// "; did you mean price?" for the nearest of `known`, or the list itself if none is near.
std::string Suggestion(std::string_view name, std::span<const std::string> known);

std::string Join(std::span<const std::string> parts, std::string_view separator);

// "a, b, c", cut short with "and 7 more".
std::string Listing(std::span<const std::string> names);

std::string Quoted(std::string_view text, const char* quote, const char* escaped);
std::string SqlName(std::string_view name);
std::string SqlText(std::string_view text);
std::string ShellWord(std::string_view word);

// Spells out control characters, so that users' text cannot steer a terminal or forge a log line.
std::string Printable(std::string_view text, bool keep_line_breaks = false);

// "61,664,382".
std::string WithCommas(double count);

// "1 row", "1,200 rows".
std::string Counted(double count, std::string_view noun);

// Aligned columns. `alignment` has an 'l' or an 'r' for each.
std::string Columns(const std::vector<std::vector<std::string>>& rows, std::string_view alignment);

// Seconds in "90s", "15m", "12h" or "30d".
double ParseDuration(std::string_view text);

// "2027-01-04 09:30:00", in UTC.
std::string Timestamp(int64_t unix_seconds);

// Refuses a name that could not stand in a certificate, a file name and a command line as it is.
void CheckName(std::string_view name);

}  // namespace covey
