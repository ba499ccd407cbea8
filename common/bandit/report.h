// What the bandit commands print.
#pragma once

#include "common/base/json.h"
#include "covey/v1/bandit.pb.h"

namespace covey {

Json BanditJson(const v1::BanditReports::Report& report);

void PrintBandit(const v1::BanditReports::Report& report, bool json);
void PrintBandits(const v1::BanditReports& reports, bool json);
void PrintChoices(const v1::ChooseReply& reply, bool json);

}  // namespace covey
