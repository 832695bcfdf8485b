#include <boost/math/distributions/students_t.hpp>

#include "hopfit/model.hpp"
#include "text/wording.hpp"

namespace hopfit {

double FitSummary::interval_reach(double level) const {
  using InDoubles = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  if (!(level > 0 && level < 1))
    reject("the level is {}; give a number between 0 and 1, such as 0.95", level);
  const boost::math::students_t_distribution<double, InDoubles> t(interval_df);
  return quantile(complement(t, (1 - level) / 2));
}

}  // namespace hopfit
