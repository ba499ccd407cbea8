// Jobs and answers in words, for an owner's audit. They are written from the typed messages, and never from the text
// that the analyst is said to have typed.
#pragma once

#include <string>

#include "covey/v1/link.pb.h"

namespace covey {

// The model, with its join, filters and weights.
std::string RequestInWords(const v1::Query& query);
std::string RequestInWords(const v1::BanditSpec& spec);

// "sales(price, units), shops(id)".
std::string ReadsInWords(const v1::Model& model, const std::vector<bool>& held);

// What an answer gives away.
std::string ReplyInWords(const v1::Request& request, const v1::Reply& reply);

}  // namespace covey
