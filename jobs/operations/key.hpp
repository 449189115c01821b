#pragma once

#include <boost/pfr/core.hpp>
#include <variant>

#include "domsweep/sweep/graph.hpp"

namespace domsweep::jobs {

/// An operation in a graph. As a field of another operation it is an input: its key becomes part of
/// that one's key, which may therefore read its fields too.
template <class Operation>
struct Planned {
  const Operation* operator->() const { return operation.get(); }

  sweep::TaskId task = 0;
  std::shared_ptr<const Operation> operation;
};

/// An input that spares some work, and changes neither the result nor the key.
template <class Operation>
struct Shortcut {
  Planned<Operation> planned;
};

template <class Type, template <class...> class Template>
inline constexpr bool is_a = false;
template <class... Arguments, template <class...> class Template>
inline constexpr bool is_a<Template<Arguments...>, Template> = true;

/// Builds a cache key from a value's fields by reflection, so there is no list to maintain.
///
/// A nested struct is hashed to one digest. The contents of an optional, a variant or a list of
/// objects count as fields of their owner, so an empty optional leaves existing keys unchanged.
class Key {
 public:
  template <class Value>
  explicit Key(const Value& value) {
    add_fields(value);
  }

  Digest settings() const {
    if (parts_ == 0) return {};
    return parts_ == 1 && last_digest_ ? *last_digest_ : hasher_.digest();
  }

  std::vector<sweep::TaskId> inputs;
  std::vector<sweep::TaskId> shortcuts;

 private:
  template <class Value>
  static constexpr bool is_plain_struct =
      std::is_aggregate_v<Value> && !std::same_as<Value, Digest> && !is_a<Value, Planned> &&
      !is_a<Value, Shortcut> && !requires(Value value) { value.key(); };

  template <class Value>
  void add_fields(const Value& value) {
    if constexpr (is_plain_struct<Value>) {
      boost::pfr::for_each_field(value, [&](const auto& field) { add(field); });
    } else {
      add(value);
    }
  }

  template <class Value>
  void add(const Value& value) {
    if constexpr (is_a<Value, Planned>) {
      inputs.push_back(value.task);
    } else if constexpr (is_a<Value, Shortcut>) {
      shortcuts.push_back(value.planned.task);
    } else if constexpr (requires { value.key(); }) {
      add(value.key());
    } else if constexpr (std::is_pointer_v<Value>) {
      add(*value);
    } else if constexpr (is_a<Value, std::optional>) {
      if (value) add_fields(*value);
    } else if constexpr (is_a<Value, std::variant>) {
      std::visit([&](const auto& held) { add_fields(held); }, value);
    } else if constexpr (requires { requires std::is_class_v<typename Value::value_type>; }) {
      for (const auto& each : value) add(each);
    } else if constexpr (std::is_enum_v<Value>) {
      add(static_cast<int>(value));
    } else if constexpr (is_plain_struct<Value>) {
      const Key nested(value);
      inputs.insert(inputs.end(), nested.inputs.begin(), nested.inputs.end());
      add(nested.settings());
    } else {
      hasher_.add(value);
      ++parts_;
      if constexpr (std::same_as<Value, Digest>) last_digest_ = value;
    }
  }

  Hasher hasher_;
  std::size_t parts_ = 0;
  std::optional<Digest> last_digest_;
};

}  // namespace domsweep::jobs
