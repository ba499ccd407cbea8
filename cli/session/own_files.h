// The analyst's own files as the owners: the same steps, in this process, with no policy and no masks.
#pragma once

#include "client/engine/relations.h"
#include "server/analysis/analysis.h"

namespace covey {

class OwnFiles : public Venue {
 public:
  // Fits on such files are saved for the user, under ids that start with this.
  static constexpr std::string_view kIdPrefix = "local-";

  OwnFiles(const std::vector<Path>& files, std::function<void(const v1::Progress&)> report,
           Relations::Options reading = {});

  bool masked() const override { return false; }
  Catalogs ListCatalogs() override { return catalogs_; }
  bool IsOnline(const std::string& /*owner*/) override { return true; }
  Job Begin() override;
  void Report(const v1::Progress& progress) override { report_(progress); }
  void Save(const v1::Fit& fit, const v1::Totals& totals) override;
  v1::SavedFit Load(const std::string& id, bool with_totals) override;

 private:
  std::map<std::string, Path> files_;
  Catalogs catalogs_;
  std::function<void(const v1::Progress&)> report_;
  Relations::Options reading_;
};

// A name for the owner of each file: its stem, made fit for a certificate, and distinct.
std::vector<std::string> OwnerNames(const std::vector<Path>& files);

}  // namespace covey
