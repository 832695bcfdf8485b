#pragma once

#include <string>

#include "text/report_content.hpp"

namespace hopfit {

/// One HTML page that needs no other file. Its size is bounded, whatever the model's.
std::string report_page(const Distribution& model, const ReportContent& content);

}  // namespace hopfit
