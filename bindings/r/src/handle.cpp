#include "handle.hpp"

#include <R_ext/Altrep.h>

#include <algorithm>
#include <charconv>
#include <memory>

#include "guard.hpp"
#include "hopfit/files.hpp"
#include "running.hpp"

namespace hopfit::r {
namespace {

R_altrep_class_t lazy_files_class;

SEXP handle_tag() { return cpp11::safe[Rf_install]("hopfit_model"); }

[[noreturn]] void refuse_handle() { throw InputError("this is not a model from hopfit, or it is damaged"); }

// Each file is its name and its size, on a line each, and then its bytes.
std::string joined(const ModelFiles& files) {
  std::string bytes;
  for (const auto& [name, content] : files)
    bytes.append(name).append("\n").append(std::to_string(content.size())).append("\n").append(content);
  return bytes;
}

std::string_view take_line(std::string_view& bytes) {
  const std::size_t end = bytes.find('\n');
  if (end == std::string_view::npos) refuse_handle();
  const std::string_view line = bytes.substr(0, end);
  bytes.remove_prefix(end + 1);
  return line;
}

ModelFiles parted(std::string_view bytes) {
  ModelFiles files;
  while (!bytes.empty()) {
    const std::string name(take_line(bytes));
    const std::string_view digits = take_line(bytes);
    std::size_t size = SIZE_MAX;
    std::from_chars(digits.data(), digits.data() + digits.size(), size);
    if (size > bytes.size()) refuse_handle();
    files[name] = bytes.substr(0, size);
    bytes.remove_prefix(size);
  }
  return files;
}

// The lazy vector's first datum is its handle, and its second the bytes, once they are made.
SEXP bytes_of(SEXP lazy) {
  if (R_altrep_data2(lazy) != R_NilValue) return R_altrep_data2(lazy);
  return guarded([&] {
    const Model& model = model_of(R_altrep_data1(lazy));
    const std::string bytes = Runner()([&](Session&) { return joined(to_files(model)); });
    sexp raw = cpp11::safe[Rf_allocVector](RAWSXP, std::ssize(bytes));
    std::ranges::copy(bytes, RAW(raw));
    R_set_altrep_data2(lazy, raw);
    return raw;
  });
}

void adopt(SEXP handle, Model model) {
  cpp11::safe[R_RegisterCFinalizerEx](
      handle,
      +[](SEXP dead) {
        delete static_cast<Model*>(R_ExternalPtrAddr(dead));
        R_ClearExternalPtr(dead);
      },
      FALSE);
  R_SetExternalPtrAddr(handle, new Model(std::move(model)));
}

}  // namespace

void register_handles(DllInfo* library) {
  lazy_files_class = R_make_altraw_class("model_files", "hopfit", library);
  R_set_altrep_Length_method(lazy_files_class, [](SEXP lazy) { return Rf_xlength(bytes_of(lazy)); });
  R_set_altvec_Dataptr_method(lazy_files_class,
                              [](SEXP lazy, Rboolean) -> void* { return RAW(bytes_of(lazy)); });
}

sexp handle_of(Model model) {
  sexp handle = cpp11::safe[R_MakeExternalPtr](nullptr, handle_tag(), R_NilValue);
  adopt(handle, std::move(model));
  R_SetExternalPtrProtected(handle, cpp11::safe[R_new_altrep](lazy_files_class, handle, R_NilValue));
  return handle;
}

const Model& model_of(SEXP handle) {
  if (TYPEOF(handle) != EXTPTRSXP || R_ExternalPtrTag(handle) != handle_tag()) refuse_handle();
  if (R_ExternalPtrAddr(handle) == nullptr) {
    SEXP raw = R_ExternalPtrProtected(handle);
    if (TYPEOF(raw) != RAWSXP) refuse_handle();
    const std::string_view bytes(reinterpret_cast<const char*>(RAW(raw)), Rf_xlength(raw));
    adopt(handle, Runner()([&](Session&) { return from_files(parted(bytes)); }));
  }
  return *static_cast<const Model*>(R_ExternalPtrAddr(handle));
}

}  // namespace hopfit::r
