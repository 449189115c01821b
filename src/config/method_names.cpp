#include "domsweep/config/method_names.hpp"

#include <algorithm>

#include "domsweep/config/study.hpp"
#include "domsweep/core/wording.hpp"
#include "job_sections.hpp"

namespace domsweep::config {

Wrapped unwrap_method(const std::string& name) {
  const std::size_t sign = name.find(':');
  if (sign == std::string::npos) return {.inner = name};
  return {name.substr(0, sign), name.substr(sign + 1)};
}

std::vector<std::string> split_method(const std::string& name, std::string_view signs) {
  std::vector<std::string> parts(1);
  for (const char letter : unwrap_method(name).inner) {
    if (signs.find(letter) == std::string_view::npos) {
      parts.back() += letter;
    } else {
      parts.emplace_back();
    }
  }
  return parts;
}

void require_method(const Section& section, const std::string& key, const std::string& name,
                    const Names& known, bool may_match_labels) {
  if (std::ranges::count(name, allocation_sign) > 1)
    section.fail(key, fmt::format("found {}, which has more than one allocation", quote(name)));
  for (const std::string& part : split_method(name)) section.require_among(key, part, known);

  const Wrapped wrapped = unwrap_method(name);
  if (wrapped.inner == name) return;
  section.require_among(key, wrapped.wrapper,
                        {"idmr", "odmr", "odmr-test", "odmr-true", "odmr-test-true"});
  if (wrapped.matches_labels() && !may_match_labels)
    section.fail(
        key, fmt::format("found {}, but ODMR is for `order` on texts or images with one label each",
                         quote(name)));
}

}  // namespace domsweep::config
