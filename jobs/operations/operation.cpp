#include "jobs/operations/operation.hpp"

#include "domsweep/acquire/method.hpp"
#include "domsweep/train/trainer.hpp"

namespace domsweep::jobs {
namespace {

constexpr const char* diverged_field = "diverged";
constexpr const char* undefined_field = "undefined";

}  // namespace

store::Record answer_or_reason(const std::function<store::Record()>& work) {
  try {
    return work();
  } catch (const train::Diverged& error) {
    return {{diverged_field, error.what()}};
  } catch (const acquire::Undefined& error) {
    return {{undefined_field, error.what()}};
  }
}

std::optional<NoAnswer> Stored::no_answer() const {
  for (const char* name : {diverged_field, undefined_field}) {
    if (record_->contains(name))
      return NoAnswer{name == diverged_field, store::field<std::string>(*record_, name)};
  }
  return std::nullopt;
}

const store::Record& Stored::record() const {
  const std::optional<NoAnswer> none = no_answer();
  if (!none) return *record_;
  if (none->diverged) throw train::Diverged("{}", none->reason);
  throw acquire::Undefined("{}", none->reason);
}

}  // namespace domsweep::jobs
