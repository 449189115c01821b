// Changes each field of each operation in turn, however deep it lies. A field of a new type stops
// this file from compiling until it is given its values here.

#include <set>

#include "jobs/operations/suggesting.hpp"
#include "jobs/operations/trials.hpp"
#include "property.hpp"

namespace domsweep::jobs {
namespace {

template <class Value>
using Values = std::vector<Value>;

/// The first is the usual value. Each other differs from it in one place.
template <class Value>
Values<Value> values_of();

struct World {
  World() {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      rows[i].text = i == 1 ? "other" : "text";
      rows[i].text_digest = digest_of(rows[i].text);
      rows[i].class_number = i == 2 ? 1 : 0;
    }
  }

  std::array<data::Row, 3> rows;
  data::Corpus two{.labels = {"a", "b"}};
  data::Corpus three{.labels = {"a", "b", "c"}};
  TextModel tiny = open_task_model({.name = config::builtin_tiny, .max_length = 9}, Weights::skip);
  TextModel other = open_task_model({.name = config::builtin_tiny, .max_length = 8}, Weights::skip);
  std::array<TaskModel, 3> models{TaskModel(tiny, {}, two), TaskModel(tiny, {}, three),
                                  TaskModel(other, {}, two)};
};

const World& world() {
  static const World one;
  return one;
}

sweep::TaskId new_task() {
  static sweep::TaskId next = 0;
  return next++;
}

template <class Result, class Value>
Values<Result> mapped(const Values<Value>& values, const auto& make) {
  Values<Result> results;
  results.reserve(values.size());
  for (const Value& value : values) results.push_back(make(value));
  return results;
}

template <class Struct, std::size_t... field>
Values<Struct> vary_fields(std::index_sequence<field...> /*fields*/) {
  const std::tuple choices{values_of<boost::pfr::tuple_element_t<field, Struct>>()...};
  Values<Struct> all{Struct{std::get<field>(choices).front()...}};
  const auto vary = [&]<std::size_t one>() {
    for (const auto& value : std::span(std::get<one>(choices)).subspan(1))
      boost::pfr::get<one>(all.emplace_back(Struct(all.front()))) = value;
  };
  (vary.template operator()<field>(), ...);
  return all;
}

template <class... Held>
Values<std::variant<Held...>> vary_alternatives(
    std::type_identity<std::variant<Held...>> /*type*/) {
  Values<std::variant<Held...>> all;
  (std::ranges::copy(values_of<Held>(), std::back_inserter(all)), ...);
  return all;
}

template <class Value>
Values<Value> values_of() {
  const World& made = world();
  const auto rows = [&](std::size_t row) { return LabelledRows({&made.rows[row]}); };
  const auto same = [](const auto& value) { return Value{value}; };
  if constexpr (is_a<Value, Planned>) {
    return {{new_task()}, {new_task()}};
  } else if constexpr (is_a<Value, Shortcut>) {
    return {Value()};
  } else if constexpr (std::is_enum_v<Value> || std::same_as<Value, bool>) {
    return {static_cast<Value>(0), static_cast<Value>(1)};
  } else if constexpr (std::is_arithmetic_v<Value>) {
    const auto first = static_cast<Value>(any_between(0, 100));
    return {first, static_cast<Value>(first + 1)};
  } else if constexpr (std::same_as<Value, std::string>) {
    return {"one", "another"};
  } else if constexpr (std::same_as<Value, Texts>) {
    return {rows(0).texts(), rows(1).texts()};
  } else if constexpr (std::same_as<Value, LabelledRows>) {
    return {rows(0), rows(1), rows(2)};
  } else if constexpr (std::same_as<Value, LabelledPool>) {
    return mapped<Value>(values_of<Values<LabelledRows>>(), same);
  } else if constexpr (std::same_as<Value, ValidationSet>) {
    return mapped<Value>(values_of<LabelledRows>(),
                         [&](const auto& each) { return Value(made.models[0], each); });
  } else if constexpr (std::same_as<Value, const TaskModel*>) {
    return {made.models.data(), &made.models[1], &made.models[2]};
  } else if constexpr (std::same_as<Value, SentenceModel>) {
    return {{&made.tiny, "fp32"}, {&made.other, "fp32"}, {&made.tiny, "bf16"}, {}};
  } else if constexpr (is_a<Value, std::pair>) {
    return {{rows(0), 1}, {rows(0), 2}, {rows(2), 1}};
  } else if constexpr (is_a<Value, std::optional>) {
    auto all = mapped<Value>(values_of<typename Value::value_type>(), same);
    if (!is_a<typename Value::value_type, Shortcut>) all.emplace_back();
    return all;
  } else if constexpr (is_a<Value, std::vector>) {
    auto all = mapped<Value>(values_of<typename Value::value_type>(), same);
    all.push_back(Value(2, all.front().front()));
    return all;
  } else if constexpr (is_a<Value, std::variant>) {
    return vary_alternatives(std::type_identity<Value>());
  } else {
    return vary_fields<Value>(std::make_index_sequence<boost::pfr::tuple_size_v<Value>>());
  }
}

template <class Operation>
class Keys : public testing::Test {};

using Operations =
    testing::Types<FineTune, TrainChild, Trial, DevScore, Predict, DropoutPasses, Embed, Distance,
                   DrawMap, Cluster, Rank, CompareRankings, FitProbe, ScoreProbe, ApplyProbe,
                   CrossValidate, Calibrate, Suggest>;
TYPED_TEST_SUITE(Keys, Operations);

TYPED_TEST(Keys, ChangeWithEveryField) {
  EXPECT_TRUE(rc::check([] {
    const Values<TypeParam> operations = values_of<TypeParam>();
    std::set<Digest> keys;
    for (const TypeParam& operation : operations) {
      const Key key(operation);
      keys.insert(digest_of(key.settings(), key.inputs));
    }
    RC_ASSERT(operations.size() > 1U);
    RC_ASSERT(keys.size() == operations.size());
  }));
}

}  // namespace
}  // namespace domsweep::jobs
