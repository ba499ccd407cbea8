// What the commands that are not fits print.
#pragma once

#include "covey/v1/analyst.pb.h"
#include "server/round/conversation.h"

namespace covey {

void PrintTables(const Catalogs& catalogs, bool json);
void PrintSummary(const v1::Event::Summary& summary, bool json);
void PrintExplanation(const v1::Explanation& explanation, bool json);
void PrintJobs(const v1::Jobs& jobs, bool json);
// `owners` chooses between the owners and all other members.
void PrintMembers(const v1::Members& members, bool owners, bool json);

}  // namespace covey
