#include "cli/progress_bar.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "cli/figures.hpp"

namespace hopfit::cli {
namespace {

constexpr double kSecondsBeforeBar = 1;
constexpr double kSecondsBetweenBars = 0.2;
constexpr double kSecondsBetweenLines = 10;
constexpr double kLongestSilence = 600;
constexpr int kLongestBar = 40;

}  // namespace

std::string ProgressBar::update(const Progress& progress, double now) {
  if (progress.done == 0) {
    started_ = shown_at_ = now;
    shown_fraction_ = 0;
  }
  if (progress.done == 0 || progress.done >= progress.total) return erase();
  const double fraction = progress.done / progress.total;
  const double silence = now - shown_at_;
  const bool due =
      width_ > 0 ? silence >= (on_screen_ ? kSecondsBetweenBars : kSecondsBeforeBar)
                 : silence >= (fraction >= shown_fraction_ + 0.1 ? kSecondsBetweenLines : kLongestSilence);
  if (!due) return "";
  shown_at_ = now;
  shown_fraction_ = fraction;
  const std::string text =
      fmt::format("{}: {:2}%, about {} left", progress.stage, static_cast<int>(100 * fraction),
                  duration(std::ceil((now - started_) * (1 - fraction) / fraction)));
  return width_ > 0 ? draw(text, fraction) : text + "\n";
}

std::string ProgressBar::draw(const std::string& text, double fraction) {
  on_screen_ = true;
  const int length = std::clamp(width_ - 45, 0, kLongestBar);
  std::string bar(static_cast<std::size_t>(fraction * length), '#');
  bar.resize(length, '.');
  return "\r" + fmt::format("[{}] {}", bar, text).substr(0, width_ - 1) + "\033[K";
}

std::string ProgressBar::erase() { return std::exchange(on_screen_, false) ? "\r\033[K" : ""; }

// mpirun gives a rank a pipe for standard error and a pseudo-terminal for standard output, whose width is 0
// unless there is a real terminal behind it.
int terminal_width(bool under_launcher) {
  winsize size{};
  return ioctl(under_launcher ? STDOUT_FILENO : STDERR_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

}  // namespace hopfit::cli
