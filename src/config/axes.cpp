#include "axes.hpp"

#include <fmt/ranges.h>

#include <array>
#include <sstream>

namespace domsweep::config {
namespace {

struct AxisKey {
  const char* section;
  const char* key;
  const char* column;
  bool is_number = false;
};

constexpr std::array axis_keys{
    AxisKey{"model", "name", "model"}, AxisKey{"embedding", "name", "embedding"},
    AxisKey{"train", "recipe", "recipe"}, AxisKey{"split", "target_train", "target_train", true},
    AxisKey{"split", "seed", "split_seed", true}};

constexpr std::size_t most_variants = 100;

toml::array* list_of(toml::table& document, const AxisKey& axis) {
  return document[axis.section][axis.key].as_array();
}

decltype(Variant::Axis::value) value_of(toml::node_view<toml::node> node, const AxisKey& axis) {
  if (axis.is_number) return node.value_or(std::int64_t{0});
  return node.value_or(std::string());
}

}  // namespace

bool Variant::is_listed() const { return std::ranges::any_of(axes, &Axis::is_listed); }

std::string Variant::title() const {
  std::vector<std::string> parts;
  for (const Axis& axis : axes) {
    const auto add = [&](const auto& value) {
      parts.push_back(fmt::format("{} {}", axis.column, value));
    };
    if (axis.is_listed) std::visit(add, axis.value);
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

std::size_t count_variants(toml::table& document, Use use) {
  std::size_t count = 1;
  for (const AxisKey& axis : axis_keys) {
    if (list_of(document, axis) == nullptr) continue;
    Section section = Section(document, "", {}).section(axis.section, {});
    count *= axis.is_number ? section.list<std::size_t>(axis.key, {}).size()
                            : section.list<std::string>(axis.key, {}).size();
    if (use != Use::study)
      section.fail(axis.key, "only grid and search take a list; give one value, as with --set");
    if (count > most_variants) {
      section.fail(axis.key,
                   fmt::format("with the other lists, this makes over {} studies", most_variants));
    }
  }
  return count;
}

Study read_variant(toml::table document, std::size_t number,
                   const std::function<Study(toml::table&)>& read) {
  std::ostringstream written;
  written << document << '\n';
  Variant variant{.axes = std::vector<Variant::Axis>(axis_keys.size()), .config = written.str()};
  for (std::size_t index = axis_keys.size(); index-- > 0;) {
    const AxisKey& axis = axis_keys.at(index);
    toml::array* list = list_of(document, axis);
    if (list == nullptr) continue;
    toml::array values = std::move(*list);
    std::vector<toml::node*> in_order;
    for (toml::node& value : values) in_order.push_back(&value);
    std::ranges::sort(in_order, {},
                      [&](toml::node* value) { return value_of(toml::node_view(value), axis); });
    document[axis.section].as_table()->insert_or_assign(
        axis.key, std::move(*in_order[number % in_order.size()]));
    number /= in_order.size();
    variant.axes[index].is_listed = true;
  }

  Study study = read(document);
  for (std::size_t index = 0; const AxisKey& axis : axis_keys) {
    variant.axes[index].column = axis.column;
    variant.axes[index++].value = value_of(document[axis.section][axis.key], axis);
  }
  study.variant = std::move(variant);
  return study;
}

}  // namespace domsweep::config
