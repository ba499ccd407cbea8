// The form in which rows pass from a scan to the sums.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace covey {

// Some rows of a table or a bag.
struct Batch {
  // What leaves a row out of the sums: a gap in `column`, or else a value that is an error if the row is in the join.
  struct Flaw {
    int row;
    int column;
    const std::string* complaint;
  };

  // The codes and numbers of a row lie together, each in the order of the selection.
  const int64_t* codes(int row) const { return all_codes.data() + static_cast<size_t>(row) * code_width; }
  const double* numbers(int row) const { return all_numbers.data() + static_cast<size_t>(row) * number_width; }

  int rows = 0;
  int code_width = 0;    // Keys, categories, then the fold if there is one.
  int number_width = 0;  // Variables, then the weight and the multiplicity if there are any.
  std::vector<int64_t> all_codes;
  std::vector<double> all_numbers;
  std::vector<Flaw> flaws;  // In the order of their rows.
};

using BatchSink = std::function<void(const Batch&)>;

}  // namespace covey
