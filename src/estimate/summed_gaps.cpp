#include "estimate/summed_gaps.hpp"

#include <algorithm>
#include <functional>

namespace hopfit {

void SummedGaps::measure(Point& point, PaddedMatrix* information) {
  Wrapper::measure(point, information);
  if (information != nullptr) missing_information_.reset(information->size());
  of_drawn_.x = point.x;
  drawn_.measure(of_drawn_, information != nullptr ? &missing_information_ : nullptr);
  point.value = std::isfinite(of_drawn_.value) ? point.value - of_drawn_.value : -HUGE_VAL;
  point.noise += of_drawn_.noise;
  std::ranges::transform(point.gradient, of_drawn_.gradient, point.gradient.begin(), std::minus());
  for (std::size_t i = 0; information != nullptr && i < information->size(); ++i) {
    for (std::size_t j = i; j < information->size(); ++j) (*information)[i][j] -= missing_information_[i][j];
  }
}

double SummedGaps::information_cost() const {
  return (Wrapper::information_cost() + drawn_.information_cost()) / 2;
}

}  // namespace hopfit
