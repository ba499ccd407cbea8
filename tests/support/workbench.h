// A scratch folder in which a test makes files and runs Covey, in this process or as users do.
#pragma once

#include <gmock/gmock.h>

#include "cli/session/session.h"
#include "cli/sim/simulation.h"
#include "common/base/json.h"
#include "common/base/text.h"
#include "common/language/query.h"

namespace covey {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

struct Outcome {
  int status;
  std::string out;
  std::string err;
};

class Workbench {
 public:
  Path operator/(const Path& name) const { return folder_ / name; }

  // Runs the script on a file, which is made if need be. In it, `n(i)` is a table of the numbers 1 to 100,000, and
  // noise(i) is a fixed number from −1 to 1 for each i.
  Path Sql(const std::string& file, const std::string& script) const;
  Path Write(const std::string& file, std::string_view content) const;

  // Runs bash in the folder, with the programs on the PATH.
  Outcome Shell(const std::string& script) const;
  // The same, but it must succeed; returns its output.
  std::string Ok(const std::string& script) const;
  Json OkJson(const std::string& command) const { return Json::parse(Ok(command + " --json")); }
  // It must fail with this status; returns its message.
  std::string Refusal(const std::string& script, int status = 1) const;
  // Starts it in the background, with its output in NAME.log.
  std::unique_ptr<Child> Start(const std::string& name, const std::string& command) const;

 private:
  std::vector<std::string> Bash(const std::string& script) const;

  TemporaryFolder folder_;
};

class WorkbenchTest : public testing::Test, public Workbench {
 protected:
  Path At(const Path& name) const { return *this / name; }
};

v1::Fit FitFiles(const std::vector<Path>& files, const QueryText& text, const v1::SolveOptions& options = {},
                 const Relations::Options& reading = {});
const v1::Coefficient& TermOf(const v1::Fit& fit, const std::string& name);
std::vector<std::string> TermNames(const v1::Fit& fit);
void ExpectSameFit(const v1::Fit& got, const v1::Fit& wanted, double tolerance = 1e-9);

// What `action` throws; empty if it does not.
std::string ErrorOf(const std::function<void()>& action);

// Waits, for up to a minute, until the condition holds.
bool Eventually(const std::function<bool()>& condition);

// A figure from /proc/PID/status, such as VmRSS.
double StatusKilobytes(pid_t process, const std::string& field);

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
inline constexpr bool kHasSanitizerRuntime = true;
#else
inline constexpr bool kHasSanitizerRuntime = false;
#endif

inline Path BuiltPrograms() { return Path(COVEY_BUILD) / "bin"; }

}  // namespace covey
