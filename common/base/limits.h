// Every limit on size, nesting and time. docs/limits.md repeats them for users.
#pragma once

#include <chrono>
#include <cstddef>

namespace covey::limits {

inline constexpr int kTables = 32;                     // In a join.
inline constexpr int kJoinVariables = 64;              // Sets of columns that a join makes equal.
inline constexpr int kColumns = 4000;                  // That a model names.
inline constexpr int kTerms = 2500;                    // Coefficients, with each level counted.
inline constexpr int kFactorsInTerm = 8;               // The order of an interaction.
inline constexpr std::size_t kEntries = 6'000'000;     // Of a cofactor matrix, over all its folds.
inline constexpr int kMachineParameters = 2000;        // Features times rank, in a factorisation machine.
inline constexpr int kNesting = 40;                    // Of an expression.
inline constexpr std::size_t kSourceBytes = 1 << 20;   // Of a formula, a join or a condition, and of its SQL.
inline constexpr int kPlainSqlSums = 1900;             // That one statement of the `sql` engine computes.
inline constexpr std::size_t kRowBytes = 16 << 20;     // Of a row of a CSV file.
inline constexpr std::size_t kTableColumns = 2000;     // Of a CSV file, which is SQLite's limit.
inline constexpr int kOwners = 100'000;                // In one sum.
inline constexpr std::size_t kNameBytes = 64;          // Of an owner's, analyst's or bandit's name.
inline constexpr std::size_t kMessageBytes = 1 << 30;  // Between an owner and the coordinator.
inline constexpr int kCertificateBytes = 1 << 16;      // In DER.
inline constexpr int kFeatures = 1024;                 // Of a bandit, with each level counted.
inline constexpr int kArms = 5'000'000;                // Of a bandit at one owner.
inline constexpr int kChoices = 1000;                  // That one request wants.
inline constexpr double kReward = 1e15;                // In size.
inline constexpr int kRoundsInJob = 32;                // Of masked counts, while --lump merges levels.
inline constexpr int kJobsAtOwner = 64;                // Open at one time.
inline constexpr int kOpenJobs = 256;                  // At the coordinator.
inline constexpr int kAttempts = 5;                    // At a job whose owners drop out and come back.
inline constexpr int kRestartsInJob = 20;              // Of the coordinator, while a job is open.
inline constexpr std::size_t kBriefBytes = 16 << 20;   // Of an owner's message with no levels, pooled rows or sums.
inline constexpr std::size_t kUnsentFrames = 4096;     // That wait for an owner which does not read them.
inline constexpr double kStrayMessages = 1000;         // A second, from an owner, that answer no request.
inline constexpr double kFailedEnrolments = 10;        // A minute, from one address.
inline constexpr std::chrono::hours kDeadline{24};     // Of a job, unless it has its own.
inline constexpr std::chrono::hours kLogin{12};        // To the dashboard.
inline constexpr std::chrono::seconds kAuction{5};     // For a global decision, if its caller allows as long.
inline constexpr std::chrono::seconds kSilence{60};    // After which an owner counts as lost to a job.

}  // namespace covey::limits
