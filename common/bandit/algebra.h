// LinUCB's state, as arrays of little-endian doubles, and the arithmetic on it.
//
// Sums: the cofactor matrix Σ zz' of z = (1, reward, x), as its lower triangle, row by row. It holds A − γI, b, and the
// rewards' count, sum and sum of squares. New features add rows at the end.
//
// Posterior: a Header, then θ = A⁻¹(b − offset·Σx), then A⁻¹ row by row. θ and the rows are padded to a multiple of 8.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace covey::algebra {

using Numbers = std::span<const double>;

// Feature vectors, one after another, of `terms` values each. Without indices, that is all of a vector.
struct Vectors {
  Numbers values;
  std::span<const int> indices;
  int terms;
};

struct Header {
  double features;
  double offset;   // An arm's mean is offset + x'θ.
  double drift;    // C: no arm's mean has moved by more than its width times the growth of this.
  double log_det;  // Of A.
  double pulls;
  double reward;   // Their sum,
  double squares;  // and that of their squares.
  double unused;
};
inline constexpr size_t kHeaderSize = sizeof(Header) / sizeof(double);

inline size_t SumsSize(int features) { return (features + size_t{2}) * (features + 3) / 2; }
// Where Σ z[i]·z[j] stands, for j <= i.
inline size_t SumsEntry(size_t i, size_t j) { return i * (i + 1) / 2 + j; }
size_t PosteriorSize(int features);

// These two fail if the size fits no number of features.
int FeaturesOfSums(Numbers sums);
Header HeaderOf(Numbers posterior);

// Fails unless the vectors are finite, and fit this many features.
void CheckVectors(const Vectors& x, int features);

// A += pulls·xx' and b += reward·x.
void Add(std::span<double> sums, const Vectors& x, double pulls, double reward);
// Takes sums of the same size.
std::vector<double> Plus(std::vector<double> sums, Numbers more);
// As Add, for A⁻¹ and θ, by Sherman-Morrison.
void Learn(std::span<double> posterior, const Vectors& x, double pulls, double reward);
// The u by which that pull would change A⁻¹, to A⁻¹ − uu'. It is padded as θ is.
void Downdate(Numbers posterior, const Vectors& x, double pulls, double* u);
// The posterior afresh, by Cholesky.
void Solve(Numbers sums, double ridge, double offset, std::span<double> posterior);

// Writes each vector's mean, and its width √(x'A⁻¹x).
void Score(Numbers posterior, const Vectors& x, double* scores);
// The same, and faster for one vector, though rounded in another way.
void ScoreEach(Numbers posterior, const Vectors& x, double* scores);
// Replaces θ with a draw from N(θ, noise²·A⁻¹).
void Sample(std::span<double> posterior, uint64_t seed, double noise);

}  // namespace covey::algebra
