#include "domsweep/config/method_expression.hpp"

#include <algorithm>
#include <ranges>

#include "domsweep/core/wording.hpp"
#include "job_sections.hpp"

namespace domsweep::config {
namespace {

MethodExpression parse_combination(const std::string& text) {
  MethodExpression whole{text};
  for (const char sign : {MethodExpression::allocation_sign, MethodExpression::fusion_sign}) {
    if (text.find(sign) == std::string::npos) continue;
    whole.sign = sign;
    for (const auto part : std::views::split(text, sign))
      whole.parts.push_back(parse_combination({part.begin(), part.end()}));
    break;
  }
  return whole;
}

}  // namespace

MethodExpression MethodExpression::parse(const std::string& text) {
  const std::size_t colon = text.find(':');
  if (colon == std::string::npos) return parse_combination(text);
  return {.name = text,
          .wrapper = Wrapper{text.substr(0, colon)},
          .parts = {parse_combination(text.substr(colon + 1))}};
}

std::vector<std::string> MethodExpression::leaves() const {
  if (is_imported) return {};
  if (parts.empty()) return {name};
  std::vector<std::string> all;
  for (const MethodExpression& part : parts)
    std::ranges::move(part.leaves(), std::back_inserter(all));
  return all;
}

MethodExpression MethodExpression::with_leaves(
    const std::function<std::string(const std::string&)>& change) const {
  if (parts.empty()) return {change(name)};
  MethodExpression changed{wrapper ? wrapper->name + ':' : "", wrapper, sign};
  for (const MethodExpression& part : parts) {
    if (!changed.parts.empty()) changed.name += sign;
    changed.name += changed.parts.emplace_back(part.with_leaves(change)).name;
  }
  return changed;
}

std::vector<std::string> names_of(const Methods& methods) {
  std::vector<std::string> names(methods.size());
  std::ranges::transform(methods, names.begin(), &MethodExpression::name);
  return names;
}

Methods read_methods(const Section& section, const std::string& key, const Names& names,
                     const Names& known, bool may_match_labels) {
  Methods methods;
  for (const std::string& name : sorted(names)) {
    if (std::ranges::count(name, MethodExpression::allocation_sign) > 1)
      section.fail(key, fmt::format("found {}, but a method can have only one \"/\"", quote(name)));
    const MethodExpression& method = methods.emplace_back(MethodExpression::parse(name));
    for (const std::string& leaf : method.leaves()) section.require_among(key, leaf, known);
    if (!method.wrapper) continue;
    section.require_among(key, method.wrapper->name,
                          {"idmr", "odmr", "odmr-test", "odmr-true", "odmr-test-true"});
    if (method.wrapper->matches_labels() && !may_match_labels) {
      section.fail(
          key,
          fmt::format("found {}, but ODMR is for `order` on texts or images with one label each",
                      quote(name)));
    }
  }
  return methods;
}

}  // namespace domsweep::config
