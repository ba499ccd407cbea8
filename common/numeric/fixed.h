// The numbers that owners add up: 512-bit two's complement integers with 256 fractional bits, little-endian on the
// wire. Addition is exact and associative, so a total does not depend on the order of its parts, and wraps around, so
// masks cancel.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "common/base/error.h"
#include "common/numeric/precise.h"

namespace covey {

class OutOfRange : public Error {
 public:
  OutOfRange() : Error("a sum is too large to add up; rescale the largest column, as in I(x / 1e9)") {}
};

class Fixed {
 public:
  // One owner's values stay below 2^235, which leaves room to add a million of them.
  static constexpr int kIntegerBits = 235;
  // A sum of squares below this would keep fewer digits than a double has.
  static constexpr double kSmallest = 0x1p-190;

  Fixed() = default;
  // These throw OutOfRange for a value that is too large or not finite.
  explicit Fixed(double value);
  explicit Fixed(const Precise& value);
  Fixed operator*(double factor) const;

  Fixed& operator+=(const Fixed& other) { return Add(other, 0); }
  Fixed& operator-=(const Fixed& other) { return Add(other, ~uint64_t{0}); }
  bool operator==(const Fixed&) const = default;

  bool IsZero() const { return *this == Fixed(); }
  Precise ToPrecise() const;
  double ToDouble() const { return Rounded(ToPrecise()); }

 private:
  static constexpr int kLimbs = 8;
  static constexpr int kFractionBits = 256;
  using Wide = __uint128_t;

  // The value digits * 2^shift, in units of the last bit.
  static Fixed Place(std::span<const uint64_t> digits, int shift, bool negative);

  // Adds `other`, or subtracts it if `flip` is all ones.
  Fixed& Add(const Fixed& other, uint64_t flip) {
    uint64_t carry = flip & 1;
#pragma GCC unroll 8
    for (int i = 0; i < kLimbs; ++i) {
      uint64_t sum = 0;
      const bool wraps = __builtin_add_overflow(limbs_[i], other.limbs_[i] ^ flip, &sum);
      carry = static_cast<uint64_t>(wraps) + __builtin_add_overflow(sum, carry, &limbs_[i]);
    }
    return *this;
  }
  bool IsNegative() const { return (limbs_.back() >> 63) != 0; }
  Fixed Magnitude() const { return IsNegative() ? Fixed() -= *this : *this; }

  std::array<uint64_t, kLimbs> limbs_{};
};

static_assert(sizeof(Fixed) == 64 && std::endian::native == std::endian::little);

inline std::string_view ToBytes(std::span<const Fixed> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

// Fails unless `bytes` holds exactly `count` numbers.
std::vector<Fixed> FixedFromBytes(std::string_view bytes, size_t count);

}  // namespace covey
