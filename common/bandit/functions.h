// The algebra as SQL functions. Vectors are blobs of doubles; `indices` is a blob of 32-bit integers, or NULL.
//
//     covey_scale(sums, factor, features)               sums times a factor, padded; NULL sums are zero
//     covey_add(sums, x, indices, pulls, reward)        sums with one more pull
//     covey_solve(sums, ridge, offset)                  a posterior
//     covey_learn(posterior, x, indices, pulls, reward) a posterior with one more pull
//     covey_downdate(posterior, x, indices, pulls)      the u by which that would change A⁻¹, to A⁻¹ − uu'
//     covey_sample(posterior, seed, noise)              a posterior whose θ is drawn at random
//     covey_score(posterior, xs, indices, terms)        the posterior's header, then each vector's mean and width
//     covey_ucb(posterior, x, alpha)                    one vector's mean + alpha·width
#pragma once

struct sqlite3;

namespace covey {

// Returns SQLite's result code.
int RegisterBanditFunctions(sqlite3* connection);

}  // namespace covey
