#include "jobs/demo.hpp"

#include <fmt/ranges.h>

#include <array>
#include <string>
#include <vector>

#include "domsweep/core/random.hpp"

namespace domsweep::jobs {
namespace {

constexpr std::string_view demo_config =
    R"(# Generated domains of made-up words. The helpful ones use the target's cue words as it does, and
# the misleading ones use them with the opposite meaning.
seeds = [0, 1, 2, 3]

[domains]
target = "target.csv"
helpful_a = "helpful_a.csv"
helpful_b = "helpful_b.csv"
misleading_a = "misleading_a.csv"
misleading_b = "misleading_b.csv"

[split]
target_train = 100
dev = 300
test = 400
pool = 500

[model]
name = "builtin:tiny"

[embedding]
name = "builtin:hashed"

[train]
epochs = 6
batch_size = 10

[grid]
targets = ["target"]
methods = ["random", "conf-asc", "knn", "dal-t", "dal-e", "rca"]
budgets = [300]

[search]
targets = ["target"]
budget = 300
increment = 100
)";

constexpr std::size_t rows_per_domain = 800;
constexpr std::size_t cues_per_class = 120;
constexpr std::size_t cues_per_text = 3;
constexpr std::size_t words_per_topic = 12;

struct Recipe {
  const char* name;
  std::size_t first_topic_word;  ///< Near domains share some topic words.
  bool misleading;
};

constexpr std::array recipes{Recipe{"target", 4, false}, Recipe{"helpful_a", 0, false},
                             Recipe{"helpful_b", 9, false}, Recipe{"misleading_a", 14, true},
                             Recipe{"misleading_b", 30, true}};

std::string made_up_word(std::size_t number, std::string_view ending) {
  constexpr std::string_view consonants = "bdfgklmnprstvz";
  constexpr std::string_view vowels = "aeiou";
  std::string word;
  for (int syllable = 0; syllable < 2; ++syllable, number /= consonants.size() * vowels.size()) {
    word += {consonants[number % consonants.size()],
             vowels[number / consonants.size() % vowels.size()]};
  }
  return word += ending;
}

std::string generate(const Recipe& recipe) {
  Random random(recipe.name);
  std::string csv = "text,label\n";
  for (std::size_t row = 0; row < rows_per_domain; ++row) {
    const std::size_t polarity = random.below(2);
    std::vector<std::string> words(4 + random.below(4));
    for (std::string& word : words)
      word = made_up_word(recipe.first_topic_word + random.below(words_per_topic), "n");
    for (std::size_t cue = 0; cue < cues_per_text; ++cue) {
      const std::string word = made_up_word((2 * random.below(cues_per_class)) + polarity, "sh");
      words.insert(words.begin() + static_cast<std::ptrdiff_t>(random.below(words.size() + 1)),
                   word);
    }
    csv += fmt::format("{},{}\n", fmt::join(words, " "),
                       (polarity == 1) != recipe.misleading ? "good" : "bad");
  }
  return csv;
}

void write_unless_present(const fs::path& file, std::string_view contents) {
  if (!fs::exists(file)) write_atomically(file, contents);
}

}  // namespace

fs::path write_demo(const fs::path& folder) {
  fs::create_directories(folder);
  for (const Recipe& recipe : recipes)
    write_unless_present(folder / (std::string(recipe.name) + ".csv"), generate(recipe));
  write_unless_present(folder / "demo.toml", demo_config);
  return folder / "demo.toml";
}

}  // namespace domsweep::jobs
