// Real owners, with their policies, keys and audits, and no network: the test carries each message itself.
#pragma once

#include "client/job/owner.h"
#include "server/round/fit_round.h"
#include "tests/support/workbench.h"

namespace covey {

class TableTop {
 public:
  // May change a request, or return false to lose it.
  using Meddler = std::function<bool(const std::string& owner, v1::Request& request)>;

  struct Seat {
    explicit Seat(Home its_home) : home(std::move(its_home)), device(home), owner(home, device) {}
    Home home;
    Device device;
    Owner owner;
  };

  // Each file's owner has the file's name, and shares all its tables under the default policy.
  explicit TableTop(const std::vector<Path>& files);

  Seat& seat(const std::string& owner) { return *seats_.at(owner); }
  void Restart(const std::string& owner);
  void SetPolicy(const std::string& assignment);

  v1::Query Parse(const QueryText& text, const v1::SolveOptions& options = {}) const;
  // Each call is a new job.
  Exchange NewExchange(Meddler meddler = {});
  v1::Totals Gather(const v1::Query& query, const Exchange& exchange);
  v1::Fit FitThrough(const QueryText& text, const Exchange& exchange);
  v1::Fit Fit(const QueryText& text, Meddler meddler = {});

  v1::Reply Ask(const std::string& owner, v1::Request request);
  // All that an owner's audit says.
  std::string Audit(const std::string& owner);

  struct Message {
    std::string owner;
    v1::Request request;
    v1::Reply reply;
  };
  // Of the last job.
  std::vector<Message> transcript;

 private:
  std::vector<Path> files_;
  TemporaryFolder folder_{"/dev/shm"};
  std::map<std::string, std::unique_ptr<Seat>> seats_;
  int jobs_ = 0;
};

}  // namespace covey
