#include "common/base/process.h"

#include <absl/strings/ascii.h>
#include <absl/synchronization/mutex.h>
#include <absl/time/time.h>
#include <google/protobuf/stubs/logging.h>
#include <grpc/support/log.h>
#include <spdlog/cfg/helpers.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <sys/resource.h>

#include <csignal>

#include "common/base/error.h"
#include "common/base/json.h"
#include "common/base/quoting.h"

namespace covey {
namespace {

class JsonLines : public spdlog::formatter {
 public:
  void format(const spdlog::details::log_msg& entry, spdlog::memory_buf_t& line) override {
    const Json json = {
        {"time", absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", absl::FromChrono(entry.time), absl::UTCTimeZone())},
        {"level", fmt::to_string(spdlog::level::to_string_view(entry.level))},
        {"program", fmt::to_string(entry.logger_name)},
        {"message", fmt::to_string(entry.payload)}};
    line.append(JsonText(json) + "\n");
  }
  std::unique_ptr<spdlog::formatter> clone() const override { return std::make_unique<JsonLines>(); }
};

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
  google::protobuf::SetLogHandler(
      [](auto, const char*, int, const std::string& text) { spdlog::debug("protobuf: {}", Printable(text)); });
  // Debian's Abseil would check the order of gRPC's locks, each time that one is taken.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  // Otherwise no_proxy would overrule a profile's proxy.
  setenv("no_grpc_proxy", "", 1);
  // A write past a limit on the size of files is to fail as on a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
}

void SetLogLevel(const std::string& level) {
  const auto known = spdlog::level::from_str(absl::AsciiStrToLower(level));
  if (known == spdlog::level::off && level != "off") Fail("'{}' is not debug, info, warning or off", level);
  spdlog::set_level(known);
}

void SetLogFormat(const std::string& format) {
  if (format != "text" && format != "json") Fail("'{}' is neither text nor json", format);
  if (format == "json") spdlog::set_formatter(std::make_unique<JsonLines>());
}

void AllowManyFiles() {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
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
