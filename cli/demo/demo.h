#pragma once

namespace covey {

// Makes up three shops from a known truth, runs a fit and a bandit across them, and says what happened.
void RunDemo();

}  // namespace covey
