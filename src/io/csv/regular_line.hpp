#pragma once

#include "text/csv_record.hpp"

namespace hopfit {

/// A quicker split_record() for the window of a TextInput. It takes only a line of exactly `width` cells
/// whose quotes each enclose a whole cell, and returns its length with the ending, or else 0.
std::size_t split_regular_line(std::string_view window, char delimiter, std::size_t width, Record& record);

}  // namespace hopfit
