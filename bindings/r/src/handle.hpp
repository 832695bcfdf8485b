#pragma once

#include "hopfit/model.hpp"
#include "values.hpp"
// It needs R's types.
#include <R_ext/Rdynload.h>

// A handle is an external pointer to a Model. R saves such a pointer as null, but saves what it protects:
// here a raw vector of the model's files, which are only made when R asks for them.
namespace hopfit::r {

void register_handles(DllInfo* library);
sexp handle_of(Model model);
/// Reads the model back from its files if the handle has been through saveRDS().
const Model& model_of(SEXP handle);

}  // namespace hopfit::r
