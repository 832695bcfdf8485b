#pragma once

#include "fit/model_content.hpp"
#include "hopfit/report.hpp"

namespace hopfit {

/// The SVG of a model's network, or of a family's contact map.
std::string figure_of(const ModelContent& content, const VariableGroups& groups);

}  // namespace hopfit
