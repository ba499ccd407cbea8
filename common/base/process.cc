#include "common/base/process.h"

#include <grpc/support/log.h>
#include <spdlog/cfg/helpers.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <csignal>

#include "common/base/text.h"

namespace covey {
namespace {

sigset_t SignalSet(bool with_child) {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, SIGINT);
  sigaddset(&set, SIGTERM);
  // Under nohup, a hang-up stays ignored.
  struct sigaction on_hang_up {};
  if (sigaction(SIGHUP, nullptr, &on_hang_up) == 0 && on_hang_up.sa_handler != SIG_IGN) sigaddset(&set, SIGHUP);
  if (with_child) sigaddset(&set, SIGCHLD);
  return set;
}

int WaitForSignal(bool with_child) {
  const sigset_t set = SignalSet(with_child);
  int signal = 0;
  sigwait(&set, &signal);
  return signal == SIGCHLD ? 0 : signal;
}

}  // namespace

void PrepareProcess(const std::string& name) {
  spdlog::set_default_logger(spdlog::stderr_logger_mt(name));
  if (const char* level = std::getenv("COVEY_LOG")) spdlog::cfg::helpers::load_levels(level);
  gpr_set_log_function([](gpr_log_func_args* entry) { spdlog::debug("grpc: {}", Printable(entry->message)); });
}

void LogInfo(std::string_view text) { spdlog::info(Printable(text)); }

void LogWarning(std::string_view text) { spdlog::warn(Printable(text)); }

StopSignals::StopSignals() {
  const sigset_t set = SignalSet(/*with_child=*/true);
  pthread_sigmask(SIG_BLOCK, &set, nullptr);
}

int StopSignals::Wait() const { return WaitForSignal(false); }

int StopSignals::WaitOrChild() const { return WaitForSignal(true); }

}  // namespace covey
