#pragma once

#include <string>

#include "hopfit/session.hpp"

namespace hopfit::cli {

/// Turns progress into text. A terminal gets a bar once a stage has lasted a second; a log gets a line every
/// tenth of the work, but at least ten seconds apart. Short runs print nothing.
class ProgressBar {
 public:
  /// A width of 0 means a log.
  explicit ProgressBar(int terminal_width) : width_(terminal_width) {}

  /// What to print, usually nothing. `now` is in seconds.
  std::string update(const Progress& progress, double now);
  /// What takes the bar off the screen.
  std::string erase();

 private:
  std::string draw(const std::string& text, double fraction);

  int width_;
  double started_ = 0;
  double shown_at_ = 0;
  double shown_fraction_ = 0;
  bool on_screen_ = false;
};

/// The width of the terminal that standard error reaches, or 0.
int terminal_width(bool under_launcher);

}  // namespace hopfit::cli
