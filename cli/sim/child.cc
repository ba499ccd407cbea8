#include "cli/sim/child.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "common/base/error.h"
#include "common/base/ranges.h"

namespace covey {
namespace {

std::vector<char*> Pointers(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

// posix_spawn cannot ask for a signal when the parent dies, and fork would run gRPC's handlers. This makes only system
// calls before exec.
// NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork, clang-analyzer-unix.Vfork)
[[gnu::noinline]] pid_t Spawn(char* const* arguments, char* const* environment, int log, volatile int& failure) {
  const pid_t pid = vfork();
  if (pid != 0) return pid;
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (log >= 0) {
    setpgid(0, 0);
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
  }
  execvpe(arguments[0], arguments, environment);
  failure = errno;
  _exit(127);
}
// NOLINTEND(clang-analyzer-security.insecureAPI.vfork, clang-analyzer-unix.Vfork)

}  // namespace

Child::Child(const std::vector<std::string>& command, const Options& options) {
  std::vector<std::string> arguments = command;
  std::vector<std::string> environment = options.environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view inherited = *entry;
    const auto replaces = [&](const std::string& given) {
      return given.starts_with(inherited.substr(0, inherited.find('=') + 1));
    };
    if (std::ranges::none_of(options.environment, replaces)) environment.emplace_back(inherited);
  }
  std::optional<Descriptor> log;
  if (!options.log.empty()) log.emplace(options.log, O_WRONLY | O_CREAT | O_APPEND);
  volatile int failure = 0;
  pid_ = Spawn(Pointers(arguments).data(), Pointers(environment).data(), log ? log->get() : -1, failure);
  if (pid_ > 0 && failure == 0) return;
  if (pid_ > 0) {
    Wait();
    errno = failure;
  }
  FailOn("run", command[0]);
}

Child::~Child() {
  Signal(SIGTERM);
  Signal(SIGCONT);
  Wait();
}

void Child::Signal(int signal) {
  if (!Poll()) kill(pid_, signal);
}

std::optional<int> Child::Reap(int flags) {
  int status = 0;
  if (!status_ && waitpid(pid_, &status, flags) == pid_)
    status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  return status_;
}

std::optional<int> Child::Poll() { return Reap(WNOHANG); }

int Child::Wait() { return Reap(0).value_or(1); }

Path ProgramFolder() { return std::filesystem::read_symlink("/proc/self/exe").parent_path(); }

}  // namespace covey
