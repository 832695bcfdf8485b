#include <vector>

#include "hopfit/session.hpp"
#include "parallel/crew.hpp"

namespace hopfit {

void lead(Session& session, const std::function<void()>& driver) {
  // One line for each kind of BatchJob.
  const std::vector<NamedHandler> handlers = {};
  lead(session, driver, handlers);
}

}  // namespace hopfit
