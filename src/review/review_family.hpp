#pragma once

#include "fit/model_content.hpp"
#include "text/contact_map.hpp"
#include "text/report_content.hpp"

// What the report says of the model of an alignment.
namespace hopfit {

ContactMap map_contacts(const Family& family);
ReportContent review_family(const ModelContent& content, const ContactMap& map);

}  // namespace hopfit
