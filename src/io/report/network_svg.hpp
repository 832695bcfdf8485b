#pragma once

#include <string>

#include "hopfit/frame.hpp"
#include "text/report_content.hpp"

// The report's network, outside its page. See hopfit/report.hpp.
namespace hopfit {

std::string network_svg(const Distribution& model, const NetworkContent& network);
Frame network_layout(const Distribution& model, const NetworkContent& network);

}  // namespace hopfit
