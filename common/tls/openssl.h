// OpenSSL's handles and failures, as C++ has them.
#pragma once

#include <openssl/err.h>

#include <memory>
#include <string>
#include <string_view>

#include "common/base/error.h"

namespace covey::openssl {

inline void Check(bool succeeded, const char* action) {
  if (succeeded) return;
  const char* reason = ERR_reason_error_string(ERR_peek_last_error());
  ERR_clear_error();
  Fail("cannot {}: {}", action, reason != nullptr ? reason : "it is malformed");
}

template <class T, class Free>
std::unique_ptr<T, Free> Own(T* handle, Free free, const char* action) {
  Check(handle != nullptr, action);
  return {handle, free};
}

inline const unsigned char* In(std::string_view bytes) { return reinterpret_cast<const unsigned char*>(bytes.data()); }
inline unsigned char* Out(std::string& bytes) { return reinterpret_cast<unsigned char*>(bytes.data()); }

}  // namespace covey::openssl
