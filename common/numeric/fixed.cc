#include "common/numeric/fixed.h"

#include <cmath>
#include <cstring>

namespace covey {
namespace {

// |value| = mantissa * 2^exponent.
struct Binary {
  uint64_t mantissa;
  int exponent;
};

Binary Decompose(double value) {
  if (!std::isfinite(value)) throw OutOfRange();
  int exponent = 0;
  const double fraction = std::frexp(std::abs(value), &exponent);
  return {static_cast<uint64_t>(fraction * 0x1p53), exponent - 53};
}

}  // namespace

Fixed Fixed::Place(std::span<const uint64_t> digits, int shift, bool negative) {
  Fixed result;
  for (int i = 0; i < std::ssize(digits); ++i) {
    if (digits[i] == 0) continue;
    const int position = 64 * i + shift;
    if (position + static_cast<int>(std::bit_width(digits[i])) > kFractionBits + kIntegerBits) throw OutOfRange();
    const int limb = position >> 6;
    const Wide spread = Wide{digits[i]} << (position & 63);
    if (limb >= 0) result.limbs_[limb] |= static_cast<uint64_t>(spread);
    if (limb >= -1 && limb + 1 < kLimbs) result.limbs_[limb + 1] |= static_cast<uint64_t>(spread >> 64);
  }
  return negative ? Fixed() -= result : result;
}

Fixed::Fixed(double value) {
  const Binary binary = Decompose(value);
  *this = Place({&binary.mantissa, 1}, binary.exponent + kFractionBits, value < 0);
}

Fixed::Fixed(const Precise& value) : Fixed(value.x[0]) {
  if (value.x[1] != 0) *this += Fixed(value.x[1]);
}

Fixed Fixed::operator*(double factor) const {
  const Binary binary = Decompose(factor);
  const Fixed magnitude = Magnitude();
  std::array<uint64_t, kLimbs + 1> product{};
  Wide carry = 0;
  for (int i = 0; i < kLimbs; ++i) {
    carry += Wide{magnitude.limbs_[i]} * binary.mantissa;
    product[i] = static_cast<uint64_t>(carry);
    carry >>= 64;
  }
  product.back() = static_cast<uint64_t>(carry);
  return Place(product, binary.exponent, IsNegative() != (factor < 0));
}

Precise Fixed::ToPrecise() const {
  const Fixed magnitude = Magnitude();
  int top = kLimbs - 1;
  while (top >= 0 && magnitude.limbs_[top] == 0) --top;
  if (top < 0) return 0.0;
  // Three limbs hold more than a double-double's 106 bits, and each half of one is exact as a double.
  Precise sum = 0.0;
  double unit = std::ldexp(1.0, 64 * top - kFractionBits);
  for (int i = top; i >= 0 && i > top - 3; --i, unit *= 0x1p-64) {
    const uint64_t limb = magnitude.limbs_[i];
    sum += Precise::add(static_cast<double>(limb >> 32) * 0x1p32 * unit, static_cast<double>(limb & 0xFFFFFFFF) * unit);
  }
  return IsNegative() ? -sum : sum;
}

std::vector<Fixed> FixedFromBytes(std::string_view bytes, size_t count) {
  ExpectOfPeer(bytes.size() == count * sizeof(Fixed), "a sum of the wrong size");
  std::vector<Fixed> values(count);
  if (count > 0) std::memcpy(static_cast<void*>(values.data()), bytes.data(), bytes.size());
  return values;
}

}  // namespace covey
