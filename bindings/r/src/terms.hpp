#pragma once

#include "hopfit/terms.hpp"
#include "values.hpp"

namespace hopfit::r {

/// From the list that calls.hpp describes.
Terms terms_of(SEXP terms);

}  // namespace hopfit::r
