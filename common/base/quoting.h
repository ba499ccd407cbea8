// Keeps users' text as text in SQL, shells and terminals.
#pragma once

#include <string>
#include <string_view>

namespace covey {

std::string Quoted(std::string_view text, const char* quote, const char* escaped);
std::string SqlName(std::string_view name);
std::string SqlText(std::string_view text);
std::string ShellWord(std::string_view word);

// Spells out control characters, so that users' text cannot steer a terminal or forge a log line.
std::string Printable(std::string_view text, bool keep_line_breaks = false);

}  // namespace covey
