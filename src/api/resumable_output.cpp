#include "api/resumable_output.hpp"

#include "parallel/crew.hpp"

namespace hopfit {

ResumableOutput::ResumableOutput(const OutputOptions& options, Session& session)
    : folder_(options), session_(session), resume_(options.resume) {}

ResumableOutput::~ResumableOutput() { end_checkpoint(); }

void ResumableOutput::start_checkpoint(RunIdentity identity) {
  identity["the version of hopfit"] = HOPFIT_VERSION;
  if (!resume_) std::filesystem::remove(folder_.checkpoint());
  session_.crew().checkpoint = &checkpoint_.emplace(folder_.checkpoint(), std::move(identity));
}

void ResumableOutput::commit() {
  end_checkpoint();
  folder_.commit();
}

void ResumableOutput::end_checkpoint() {
  session_.crew().checkpoint = nullptr;
  checkpoint_.reset();
}

}  // namespace hopfit
