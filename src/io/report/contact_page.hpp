#pragma once

#include <span>
#include <string>

#include "text/contact_map.hpp"
#include "text/report_content.hpp"

namespace hopfit {

/// A figure that stands alone.
std::string contact_map_svg(const ContactMap& map);
/// The report on the model of an alignment.
std::string contact_page(std::span<const Variable> variables, const ReportContent& content,
                         const ContactMap& map);

}  // namespace hopfit
