#include "parallel/failure.hpp"

#include <fmt/core.h>

#include <new>

#include "hopfit/error.hpp"

namespace hopfit {

Failure Failure::from(const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const InputError& input) {
    return {true, input.what()};
  } catch (const std::bad_alloc&) {
    return {false, "out of memory; give each rank more memory or fewer --threads"};
  } catch (const std::exception& other) {
    return {false, other.what()};
  } catch (...) {
    return {false, "an unknown error"};
  }
}

std::exception_ptr Failure::to_exception(int rank) const {
  if (bad_input) return std::make_exception_ptr(InputError(message));
  return std::make_exception_ptr(RunError(fmt::format("on rank {}: {}", rank, message)));
}

}  // namespace hopfit
