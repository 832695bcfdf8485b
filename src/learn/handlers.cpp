#include <vector>

#include "fit/fit_job.hpp"
#include "hopfit/session.hpp"
#include "learn/learn_job.hpp"
#include "parallel/crew.hpp"

namespace hopfit {

void lead(Session& session, const std::function<void()>& driver) {
  // One line for each kind of BatchJob.
  const std::vector<NamedHandler> handlers = {
      {kFitJobKind, fit_requested_batch},
      {kLearnJobKind, search_requested_batch},
  };
  lead(session, driver, handlers);
}

}  // namespace hopfit
