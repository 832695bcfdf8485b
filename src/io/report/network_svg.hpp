#pragma once

#include <string>

#include "hopfit/frame.hpp"
#include "model/distribution.hpp"

// The report's network, outside its page. See hopfit/report.hpp.
namespace hopfit {

std::string network_svg(const Distribution& model);
Frame network_layout(const Distribution& model);

}  // namespace hopfit
