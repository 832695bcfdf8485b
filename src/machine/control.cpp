#include "machine/control.hpp"

#include <algorithm>
#include <exception>
#include <utility>

#include "hopfit/error.hpp"
#include "machine/cores.hpp"
#include "machine/ready_team.hpp"

namespace hopfit {
namespace {

thread_local ThreadRole this_role;

}  // namespace

void Control::begin_call() noexcept {
  if (calls_++ > 0) return;
  cancelled_ = false;
  const std::lock_guard lock(mutex_);
  stage_.clear();
  done_ = total_ = 0;
}

void Control::end_call() noexcept {
  if (--calls_ == 0) cancelled_ = false;
}

void Control::cancel() noexcept {
  if (calls_ > 0) cancelled_ = true;
}

void Control::listen(Listener listener) {
  const std::lock_guard lock(mutex_);
  listener_ = std::move(listener);
}

void Control::report(const Progress& progress) {
  const std::lock_guard lock(mutex_);
  stage_ = progress.stage;
  done_ = progress.done;
  total_ = progress.total;
  if (listener_) listener_(progress);
}

Progress Control::latest(std::string& name) {
  const std::lock_guard lock(mutex_);
  name = stage_;
  return {name, done_, total_};
}

ThreadRole ThreadRole::current() { return this_role; }
RoleScope::RoleScope(const ThreadRole& role) : outer_(std::exchange(this_role, role)) {}
RoleScope::~RoleScope() { this_role = outer_; }

int available_threads() {
  if (this_role.in_team) return 1;
  if (this_role.ready != nullptr) return this_role.ready->threads();
  return this_role.control != nullptr ? this_role.control->threads() : default_threads();
}

void check_cancelled() {
  if (this_role.control != nullptr && this_role.control->is_cancelled()) throw Cancelled();
}

Stage::Stage(std::string_view name, double total)
    : control_(this_role.in_stage ? nullptr : this_role.control),
      scope_({this_role.control, this_role.in_team, true, this_role.ready}),
      progress_{name, 0, total} {
  check_cancelled();
  if (control_ != nullptr) control_->report(progress_);
}

Stage::~Stage() {
  if (control_ == nullptr || progress_.done == progress_.total || std::uncaught_exceptions() > 0) return;
  try {
    control_->report({progress_.stage, progress_.total, progress_.total});
  } catch (...) {  // a listener throws to stop a step, and this one is over
  }
}

void Stage::advance(double amount) { update(amount, 0); }
void Stage::reach(double done) { update(0, done); }

void Stage::update(double amount, double least) {
  check_cancelled();
  if (control_ == nullptr) return;
  const std::lock_guard lock(mutex_);
  const double done = std::min(progress_.total, std::max(progress_.done + amount, least));
  if (done > std::exchange(progress_.done, done)) control_->report(progress_);
}

}  // namespace hopfit
