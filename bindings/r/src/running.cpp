#include "running.hpp"

#include <charconv>
#include <chrono>
#include <cpp11/protect.hpp>

namespace hopfit::r {
namespace {

constexpr int kMostThreads = 4096;

SEXP r_option(const char* name) { return Rf_GetOption1(cpp11::safe[Rf_install](name)); }

// One line on the console, for work that takes a while.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() {
    if (shown_) REprintf("\r%*s\r", kWidth, "");
  }

  void show(const Progress& progress) {
    if (Clock::now() < next_ || progress.stage.empty()) return;
    if (cpp11::safe[Rf_asLogical](r_option("hopfit.progress")) != TRUE) return;
    std::string line(progress.stage);
    if (progress.total > 0)
      line += ": " + std::to_string(static_cast<int>(100 * progress.done / progress.total)) + "%";
    REprintf("\r%-*s", kWidth, line.c_str());
    shown_ = true;
    next_ = Clock::now() + std::chrono::milliseconds(250);
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr int kWidth = 60;

  Clock::time_point next_ = Clock::now() + std::chrono::seconds(2);
  bool shown_ = false;
};

}  // namespace

Runner::Runner() {
  SEXP threads = r_option("hopfit.threads");
  if (threads != R_NilValue) set_threads(utf8_of(sexp(cpp11::safe[Rf_asChar](threads))));
}

void Runner::set_threads(const std::string& text) {
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, threads_);
  if (error != std::errc() || stop != end || threads_ < 0 || threads_ > kMostThreads)
    throw InputError("the number of threads must be a whole number from 0 to " +
                     std::to_string(kMostThreads));
}

void Runner::run(const std::function<void(Session&)>& work) const {
  Session session(threads_);
  ProgressLine line;
  run_watched(
      session, [&] { work(session); },
      [&](const Progress& progress) {
        cpp11::check_user_interrupt();
        line.show(progress);
      });
}

}  // namespace hopfit::r
