#include "guard.hpp"

#include <cpp11/protect.hpp>
#include <new>

#include "hopfit/error.hpp"
#include "words.hpp"

namespace hopfit::r {
namespace {

[[noreturn]] void raise_error(const char* message, const char* kind) {
  SEXP name = PROTECT(Rf_mkString("hopfit"));
  SEXP text = PROTECT(Rf_ScalarString(Rf_mkCharCE(message, CE_UTF8)));
  SEXP kind_text = PROTECT(Rf_mkString(kind));
  SEXP raise = PROTECT(Rf_lang3(Rf_install("fail"), text, kind_text));
  Rf_eval(raise, R_FindNamespace(name));
  Rf_error("%s", message);
}

}  // namespace

SEXP guarded(sexp (*work)(void*), void* argument) {
  static std::string message;  // R's errors jump over destructors
  const char* kind = "hopfit_run_error";
  SEXP jump = nullptr;
  try {
    return work(argument);
  } catch (const cpp11::unwind_exception& unwinding) {
    jump = unwinding.token;
  } catch (const InputError& error) {
    message = in_r_words(error.what());
    kind = "hopfit_input_error";
  } catch (const std::bad_alloc&) {
    message = "out of memory";
  } catch (const std::exception& error) {
    message = in_r_words(error.what());
  }
  if (jump != nullptr) R_ContinueUnwind(jump);
  raise_error(message.c_str(), kind);
}

}  // namespace hopfit::r
