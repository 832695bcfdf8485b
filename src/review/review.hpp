#pragma once

#include "fit/model_content.hpp"
#include "hopfit/use.hpp"
#include "text/report_content.hpp"

namespace hopfit {

/// All that a report says of a model, and of its fit to any `data`, which it calls `data_name`.
ReportContent review(const ModelContent& fitted, const Dataset* data, std::string_view data_name,
                     const Computing& computing);

}  // namespace hopfit
