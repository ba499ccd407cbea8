#include "client/bandit/sockets.h"
#include "client/bandit/survey.h"
#include "client/program/commands.h"
#include "common/bandit/commands.h"

namespace covey {
namespace {

// An owner's bandits: through its daemon if that runs, and otherwise directly.
class DeviceHost {
 public:
  void AddTo(CLI::App& command) {
    command.add_option("--dir", folder_, "The owner's folder")->envname("COVEY_DIR");
    command.add_option("--socket", socket_, "In place of --dir, the application's socket, for choose and reward");
  }
  void AddSurveyOptions(CLI::App& /*command*/) {}
  void AddCreateOptions(CLI::App& command, BanditText& /*text*/, std::string& /*prior*/) {
    command.add_option("--db", data_, "The SQLite file with the arms, if --dir has not been set up");
  }

  Tables ArmTables() const { return {ReadCatalog(OpenHome().data())}; }
  Surveyor ArmSurveyor() const { return SurveyorOf(OpenHome().data()); }

  v1::BanditReports Manage(const v1::BanditCommand& command) const {
    return Reach([&](auto&& bandits) { return bandits.Manage(command); });
  }
  v1::ChooseReply Choose(const v1::ChooseRequest& request) const {
    return Reach([&](auto&& bandits) { return bandits.Choose(request); });
  }
  v1::RewardReply Reward(const v1::RewardRequest& request) const {
    return Reach([&](auto&& bandits) { return bandits.Reward(request); });
  }

 private:
  Home OpenHome() const {
    if (folder_.empty()) Fail<UsageError>("give the owner's folder with --dir");
    if (!data_.empty() && !Home::IsSetUp(folder_)) return Home::Create(folder_, data_);
    Home home(folder_);
    if (!data_.empty() && !std::filesystem::equivalent(data_, home.data())) {
      Fail("{} already serves {}; leave out --db, or choose another --dir", folder_.string(), home.data().string());
    }
    return home;
  }

  template <class Use>
  std::invoke_result_t<Use, Device&> Reach(Use use) const {
    if (!socket_.empty()) return use(SocketClient(socket_));
    const Home home = OpenHome();
    const FileLock turn(home.turn_lock());
    return FileLock::IsHeld(home.daemon_lock()) ? use(SocketClient(home.command_socket())) : use(Device(home));
  }

  Path folder_;
  Path socket_;
  Path data_;
};

}  // namespace

void DefineBanditCommands(CLI::App& app) {
  BanditCommands<DeviceHost>::Define(*app.add_subcommand("bandit", "This device's bandits")->require_subcommand(1));
}

}  // namespace covey
