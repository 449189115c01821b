#pragma once

#include "domsweep/core/hash.hpp"

namespace domsweep::jobs {

/// As the field `int8` of an operation or a recipe, it has the encoder's dense layers read the pool
/// in 8 bits.
struct Int8 {
  static Digest key() { return digest_of("int8, version 1"); }
};

}  // namespace domsweep::jobs
