#include <R_ext/Visibility.h>

#include <array>

#include "calls.hpp"
#include "guard.hpp"
#include "handle.hpp"

namespace hopfit::r {
namespace {

template <auto kFunction, class... Arguments>
SEXP entered(Arguments... arguments) {
  return guarded([&] { return kFunction(arguments...); });
}

template <auto kFunction, class... Arguments>
R_CallMethodDef entry_of(const char* name, sexp (*)(Arguments...)) {
  // A cast by way of void (*)() tells the compiler that the change of type is meant.
  const auto untyped = reinterpret_cast<void (*)()>(&entered<kFunction, Arguments...>);
  return {name, reinterpret_cast<DL_FUNC>(untyped), sizeof...(Arguments)};
}

}  // namespace
}  // namespace hopfit::r

#define HOPFIT_ENTRY(name) hopfit::r::entry_of<hopfit::r::call::name>(#name, hopfit::r::call::name)

// NOLINTNEXTLINE(readability-identifier-naming): R looks for this name
extern "C" attribute_visible void R_init_hopfit(DllInfo* library) {
  static const std::array kEntries = {HOPFIT_ENTRY(utf8),
                                      HOPFIT_ENTRY(formula_text),
                                      HOPFIT_ENTRY(table_factors),
                                      HOPFIT_ENTRY(needed),
                                      HOPFIT_ENTRY(factors),
                                      HOPFIT_ENTRY(fit),
                                      HOPFIT_ENTRY(learn),
                                      HOPFIT_ENTRY(groups),
                                      HOPFIT_ENTRY(load),
                                      HOPFIT_ENTRY(save),
                                      HOPFIT_ENTRY(export_to),
                                      HOPFIT_ENTRY(variables),
                                      HOPFIT_ENTRY(summary),
                                      HOPFIT_ENTRY(parameters),
                                      HOPFIT_ENTRY(generators),
                                      HOPFIT_ENTRY(edges),
                                      HOPFIT_ENTRY(table),
                                      HOPFIT_ENTRY(run_json),
                                      HOPFIT_ENTRY(covariance),
                                      HOPFIT_ENTRY(compare),
                                      HOPFIT_ENTRY(fitted),
                                      HOPFIT_ENTRY(sample),
                                      HOPFIT_ENTRY(score),
                                      HOPFIT_ENTRY(impute),
                                      HOPFIT_ENTRY(query),
                                      HOPFIT_ENTRY(report),
                                      HOPFIT_ENTRY(layout),
                                      HOPFIT_ENTRY(marks),
                                      HOPFIT_ENTRY(couplings),
                                      HOPFIT_ENTRY(mutants),
                                      HOPFIT_ENTRY(score_sequences),
                                      R_CallMethodDef{}};
  R_registerRoutines(library, nullptr, kEntries.data(), nullptr, nullptr);
  R_useDynamicSymbols(library, FALSE);
  R_forceSymbols(library, TRUE);
  hopfit::r::register_handles(library);
}
