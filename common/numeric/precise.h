// Double-double numbers, from QD.
#pragma once

#include <qd/dd_real.h>

namespace covey {

// A double-double: about 32 digits.
using Precise = dd_real;

inline double Rounded(const Precise& x) { return x.x[0]; }
inline double Rounded(double x) { return x; }

}  // namespace covey
