#include "tests/support/workbench.h"

#include <sqlite3.h>

#include <fstream>

#include "common/base/quoting.h"

namespace covey {
namespace {

void Noise(sqlite3_context* context, int /*count*/, sqlite3_value** values) {
  uint64_t bits = sqlite3_value_int64(values[0]);
  for (int round = 0; round < 3; ++round) bits = (bits ^ bits >> 31) * 0x9E3779B97F4A7C15U + 1;
  sqlite3_result_double(context, static_cast<double>(bits >> 11) * 0x1p-52 - 1);
}

// Keeps no fit, where the user's own are.
class Forgetful : public OwnFiles {
 public:
  using OwnFiles::OwnFiles;
  void Save(const v1::Fit& /*fit*/, const v1::Totals& /*totals*/) override {}
};

}  // namespace

Path Workbench::Sql(const std::string& file, const std::string& script) const {
  Database database(folder_ / file, Database::Access::kWrite);
  sqlite3_create_function(database.handle(), "noise", 1, SQLITE_UTF8, nullptr, Noise, nullptr, nullptr);
  database.Execute(
      "PRAGMA synchronous = OFF; CREATE TEMP VIEW n AS WITH RECURSIVE up (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM "
      "up WHERE i < 100000) SELECT i FROM up;" +
      script);
  return folder_ / file;
}

Path Workbench::Write(const std::string& file, std::string_view content) const {
  std::ofstream(folder_ / file, std::ios::binary) << content;
  return folder_ / file;
}

std::vector<std::string> Workbench::Bash(const std::string& script) const {
  return {
      "bash", "-c",
      fmt::format(
          "set -eo pipefail; cd {0}; export PATH={1}:$PATH XDG_STATE_HOME={0} COVEY_PROFILE={0}/hub/admin.toml\n{2}",
          ShellWord(folder_.path().string()), ShellWord(BuiltPrograms().string()), script)};
}

Outcome Workbench::Shell(const std::string& script) const {
  const int status = Child(Bash("exec >.out 2>.err\n" + script), {}).Wait();
  return {status, ReadFile(folder_ / ".out"), ReadFile(folder_ / ".err")};
}

std::string Workbench::Ok(const std::string& script) const {
  const Outcome outcome = Shell(script);
  if (outcome.status != 0) Fail("{}\nexited with {}: {}", script, outcome.status, outcome.err);
  return outcome.out;
}

std::string Workbench::Refusal(const std::string& script, int status) const {
  const Outcome outcome = Shell(script);
  EXPECT_EQ(outcome.status, status) << script << "\n" << outcome.err;
  return outcome.err;
}

std::unique_ptr<Child> Workbench::Start(const std::string& name, const std::string& command) const {
  return std::make_unique<Child>(Bash("exec " + command), Child::Options{folder_ / (name + ".log")});
}

v1::Fit FitFiles(const std::vector<Path>& files, const QueryText& text, const v1::SolveOptions& options,
                 const Relations::Options& reading) {
  Forgetful venue(
      files, [](const v1::Progress&) {}, reading);
  v1::Task task;
  *task.mutable_fit()->mutable_options() = options;
  *task.mutable_fit()->mutable_query() = ParseQuery(text, Session({.files = files}).ListTables(), options);
  return Analyse(task, venue).fit();
}

std::vector<std::string> TermNames(const v1::Fit& fit) { return Map(fit.coefficients(), &v1::Coefficient::name); }

const v1::Coefficient& TermOf(const v1::Fit& fit, const std::string& name) {
  if (!Contains(TermNames(fit), name)) Fail("no term {} among {}", name, Listing(TermNames(fit)));
  return fit.coefficients(IndexOf(TermNames(fit), name));
}

void ExpectSameFit(const v1::Fit& got, const v1::Fit& wanted, double tolerance) {
  EXPECT_EQ(got.rows(), wanted.rows());
  ASSERT_EQ(TermNames(got), TermNames(wanted));
  for (const v1::Coefficient& term : wanted.coefficients()) {
    const double allowed =
        std::isnan(term.estimate()) ? 0 : tolerance * (std::abs(term.estimate()) + std::fmax(term.std_error(), 0));
    EXPECT_THAT(TermOf(got, term.name()).estimate(), testing::NanSensitiveDoubleNear(term.estimate(), allowed))
        << term.name();
    EXPECT_THAT(TermOf(got, term.name()).std_error(), testing::NanSensitiveDoubleNear(term.std_error(), allowed))
        << term.name();
  }
}

std::string ErrorOf(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

bool Eventually(const std::function<bool()>& condition) {
  for (const auto deadline = Clock::now() + std::chrono::minutes(1); Clock::now() < deadline;) {
    if (condition()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return false;
}

double StatusKilobytes(pid_t process, const std::string& field) {
  const std::string status = ReadFile(fmt::format("/proc/{}/status", process));
  return std::stod(status.substr(status.find(field + ":") + field.size() + 1));
}

}  // namespace covey
