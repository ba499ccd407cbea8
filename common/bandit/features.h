// A bandit's feature vector x.
//
// Each term, the intercept included, puts one value into x: the product of its scaled numbers, at the place of its
// categories' cell. That value and that cell each have a part from the arm and a part from the context. Places go in
// the order in which levels were added, so adding levels only lengthens x.
#pragma once

#include <string>
#include <unordered_map>

#include "common/base/large_vector.h"
#include "common/base/ranges.h"
#include "covey/v1/bandit.pb.h"

namespace covey {

class Statement;

// The tables of a bandit's model.
enum Side { kArmSide, kContextSide };

// Fails unless the spec is whole and within the limits.
void Validate(const v1::BanditSpec& spec);

std::string ModeName(const v1::BanditSpec& spec);

bool SameLevels(const v1::BanditSpec& a, const v1::BanditSpec& b);
// Whether sums by the earlier spec need only padding to serve the later one.
bool Extends(const v1::BanditSpec& later, const v1::BanditSpec& earlier);

class Features {
 public:
  struct Term {
    Indices factors;
    Indices strides;  // For each factor; 0 for a number.
    Indices places;   // For each cell.
  };
  struct Feature {
    int term;
    Indices levels;  // For each of the term's factors. Level 0 is "(other)".
  };

  explicit Features(const v1::BanditSpec& spec);

  int size() const { return Size(features_); }
  const std::vector<Term>& terms() const { return terms_; }
  const Feature& operator[](int place) const { return features_[place]; }
  // With no category, term i is at place i.
  bool is_dense() const { return is_dense_; }
  std::string Name(int place) const;

  // The factors that are computed from one side's columns, apart from the id.
  const Indices& FactorsOf(Side side) const { return factors_[side]; }
  // Appends a side's part of each term, from a row whose first columns are FactorsOf(side). A gap counts as the centre,
  // or as "(other)".
  void Encode(Side side, const Statement& row, LargeVector<double>& values, Indices& cells) const;

 private:
  v1::BanditSpec spec_;
  std::vector<Term> terms_;
  std::vector<Feature> features_;
  bool is_dense_ = true;
  std::array<Indices, 2> factors_;
  std::vector<std::unordered_map<std::string, int>> levels_;  // For each factor.
};

}  // namespace covey
