// Dates as people write them: 2025-04-03, 3.4.2025, 03/04/25, 3 Apr 2025 or April 3, 2025, perhaps with a time.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace covey {

// Gives ISO 8601. `day_first` settles a date such as 03/04/2025.
std::optional<std::string> ParseDate(std::string_view cell, bool day_first);

}  // namespace covey
