#pragma once

#include "domsweep/core/error.hpp"

namespace domsweep::data {

/// A file that needs labels has no column for them, or an empty one.
class NoLabels : public InputError {
 public:
  using InputError::InputError;
};

}  // namespace domsweep::data
