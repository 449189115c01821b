#pragma once

#include <unicode/ucnv.h>

#include <string>
#include <string_view>

#include "domsweep/config/study.hpp"

namespace domsweep::data {

/// Turns bytes in the domain's encoding into UTF-8, with every line end as "\n" and no
/// byte-order mark.
class Decoder {
 public:
  explicit Decoder(const config::Domain& domain);

  /// Appends to `text`. Throws InputError, naming the line of `source`, at an invalid byte.
  void decode(std::string_view bytes, bool last, std::string_view source, std::string& text);

 private:
  void unify_line_ends(std::u16string& units);

  const config::Domain& domain_;
  icu::LocalUConverterPointer converter_;
  std::size_t line_ = 1;
  bool after_carriage_return_ = false;
  bool at_line_start_ = true;
};

}  // namespace domsweep::data
