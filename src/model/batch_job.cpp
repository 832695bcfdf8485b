#include "model/batch_job.hpp"

#include <map>

namespace hopfit {
namespace {

std::map<std::string_view, BatchHandler>& handlers_by_kind() {
  static std::map<std::string_view, BatchHandler> handlers;
  return handlers;
}

}  // namespace

bool register_handler(std::string_view kind, BatchHandler handler) noexcept {
  const auto [entry, is_new] = handlers_by_kind().emplace(kind, handler);
  if (entry->second != handler) entry->second = nullptr;  // or one job would read another's bytes
  return is_new;
}

BatchHandler find_handler(std::string_view kind) {
  const auto found = handlers_by_kind().find(kind);
  if (found != handlers_by_kind().end() && found->second != nullptr) return found->second;
  throw RunError("this program has no one job called '" + std::string(kind) +
                 "'; run the same build on every rank");
}

}  // namespace hopfit
