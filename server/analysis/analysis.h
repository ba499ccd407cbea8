// Carries out an analyst's task, the same way over a federation and over the analyst's own files.
#pragma once

#include "covey/v1/analyst.pb.h"
#include "server/round/conversation.h"

namespace covey {

// Where one analyst's tasks run.
class Venue {
 public:
  struct Job {
    std::string id;
    Exchange exchange;  // The owners forget the job when this is destroyed.
  };

  virtual ~Venue() = default;

  virtual bool masked() const = 0;
  // What each owner shares, or last shared if it is offline.
  virtual Catalogs ListCatalogs() = 0;
  virtual bool IsOnline(const std::string& owner) = 0;
  virtual Job Begin() = 0;
  virtual void Report(const v1::Progress& progress) = 0;

  virtual void Save(const v1::Fit& fit, const v1::Totals& totals) = 0;
  virtual v1::SavedFit Load(const std::string& id, bool with_totals) = 0;
};

v1::Event Analyse(const v1::Task& task, Venue& venue);

// What each owner is doing. The coordinator's name is empty.
using Activities = std::map<std::string, std::string>;
// "a, b: working; c: done".
std::string InOneLine(const Activities& activities);

}  // namespace covey
