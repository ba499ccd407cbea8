#include "common/link/address.h"

#include <regex>

#include "common/base/error.h"

namespace covey {

Address Address::Parse(const std::string& text) {
  std::smatch parts;
  if (text.size() > 260 ||
      !std::regex_match(text, parts, std::regex(R"((?:([\w.-]+)|\[([\da-fA-F:.]+)\]):(\d{1,5}))")) ||
      std::stoi(parts[3]) < 1 || std::stoi(parts[3]) > 65535) {
    Fail<UsageError>("'{}' is not an address; write it as HOST:PORT, such as localhost:7700", text);
  }
  return {parts[1].str() + parts[2].str(), std::stoi(parts[3])};
}

std::string Address::Text() const {
  return fmt::format(fmt::runtime(host.find(':') == std::string::npos ? "{}:{}" : "[{}]:{}"), host, port);
}

Proxy Proxy::Parse(const std::string& url) {
  std::smatch parts;
  if (url.size() > 1000 ||
      !std::regex_match(url, parts, std::regex(R"(http://(?:([^:@/]*):([^@/]*)@)?([^@/]+:\d+)/?)"))) {
    Fail<UsageError>("write the proxy as http://HOST:PORT, or http://USER:PASSWORD@HOST:PORT");
  }
  return {Address::Parse(parts[3]), parts[1], parts[2]};
}

}  // namespace covey
