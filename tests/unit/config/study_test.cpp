#include "domsweep/config/study.hpp"

#include "support.hpp"

namespace domsweep::config {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class Config : public testing::Test {
 protected:
  /// `text` starts on line 4.
  Study load(const std::string& text, const std::vector<std::string>& overrides = {}) const {
    return load_whole("[domains]\nb = \"b.csv\"\na = \"a.csv\"\n" + text, overrides);
  }
  Study load_whole(const std::string& text, const std::vector<std::string>& overrides = {}) const {
    return load_variants(Document::read(folder_.write("study.toml", text)), overrides,
                         {.tasks = {{"classification",
                                     {{},
                                      {"random", "dal-e"},
                                      {"random", "dal-e"},
                                      "dal-e",
                                      {"dal-e"},
                                      {builtin_tiny},
                                      "",
                                      {"accuracy"}}}},
                          .formats = {"csv"}})
        .front();
  }
  std::string error_for(const std::string& text,
                        const std::vector<std::string>& overrides = {}) const {
    return refusal([&] { load(text, overrides); });
  }

  TestFolder folder_;
};

TEST_F(Config, DefaultsAreThePapers) {
  const Study study = load("");
  EXPECT_EQ(study.model.name, "google-bert/bert-base-cased");
  EXPECT_EQ(study.split.target_train, 2000);
  EXPECT_EQ(study.train.batch_size, 20);
  EXPECT_EQ(study.train.settings.at(0).learning_rate, 5e-5);
  EXPECT_THAT(study.grid.budgets, ElementsAre(8000, 18000, 28000));
  EXPECT_THAT(study.grid.targets, ElementsAre(0, 1));
}

TEST_F(Config, DomainsAreSortedAndTheirPathsAreRelativeToTheFile) {
  EXPECT_THAT(load("").domains.at(0).paths, ElementsAre(folder_.path() / "a.csv"));
}

TEST_F(Config, ListsMultiplyIntoSettingsWithTheFirstValuesFirst) {
  const Study study = load("[train]\nlearning_rate = [5e-5, 3e-5]\nepochs = [3, 2, 4]");
  ASSERT_EQ(study.train.settings.size(), 6);
  EXPECT_EQ(study.train.settings[0].learning_rate, 5e-5);
  EXPECT_EQ(study.train.settings[0].epochs, 3);
}

TEST_F(Config, OverridesTakeTomlOrBareText) {
  const Study study = load(
      "[train]\nepochs = 9\nbatch_size = 7",
      {"train.epochs=2", "model.name=builtin:tiny", "seeds=[4,3]", "domains.a.encoding=latin1"});
  EXPECT_EQ(study.train.settings.at(0).epochs, 2);
  EXPECT_EQ(study.train.batch_size, 7);
  EXPECT_EQ(study.model.name, builtin_tiny);
  EXPECT_THAT(study.seeds, ElementsAre(3, 4));
  EXPECT_EQ(study.domains[0].encoding, "latin1");
}

TEST_F(Config, TheResolvedConfigResolvesToItself) {
  const std::string resolved = load("[train]\nlearning_rate = 3e-5").resolved;
  EXPECT_EQ(load_whole(resolved).resolved, resolved);
}

TEST_F(Config, AByteOrderMarkAndCrlfChangeNothing) {
  EXPECT_EQ(load_whole("\xEF\xBB\xBF[domains]\r\nb = \"b.csv\"\r\na = \"a.csv\"\r\n").resolved,
            load("").resolved);
}

TEST_F(Config, AnUnknownKeySuggestsTheNearest) {
  EXPECT_THAT(error_for("[train]\nepoch = 3"),
              HasSubstr("study.toml:5: train.epoch: unknown key; did you mean \"epochs\"?"));
  EXPECT_THAT(error_for("", {"train.epoch=3"}), HasSubstr("--set train.epoch=3: train.epoch"));
  EXPECT_THAT(error_for("[serach]"), HasSubstr("did you mean \"search\"?"));
}

TEST_F(Config, EachMistakeNamesItsLineAndKey) {
  const std::vector<std::array<std::string, 2>> mistakes{
      {"[train]\nepochs = 0", ":5: train.epochs: found 0"},
      {"[train]\nepochs = 2.5", ":5: train.epochs: found 2.5, expected a whole number"},
      {"[train]\nbatch_size = \"20\"", ":5: train.batch_size: found \"20\""},
      {"[train]\nlearning_rate = nan", ":5: train.learning_rate: found nan"},
      {"[train]\nlearning_rate = []", ":5: train.learning_rate: needs at least one value"},
      {"[grid]\nbudgets = [5, 5]", ":5: grid.budgets: 5 is listed twice"},
      {"[grid]\nmethods = [\"dale\"]", ":5: grid.methods: found \"dale\"; did you mean \"dal-e\""},
      {"[grid]\ntargets = [\"c\"]", ":5: grid.targets: found \"c\""},
      {"[search]\nincrement = 3000", ":5: search.increment: found 3000, which does not divide"},
      {"[model]\nname = \"builtin:tini\"", ":5: model.name: found \"builtin:tini\""},
      {"c = 5", ":4: domains.c.path: found 5"},
      {"c = { text = \"t\" }", ":4: domains.c.path: needs at least one value"},
      {"c = \"unclosed", ":4: "}};
  for (const auto& [text, message] : mistakes) {
    EXPECT_THAT(error_for(text), AllOf(HasSubstr("study.toml"), HasSubstr(message)));
  }
}

}  // namespace
}  // namespace domsweep::config
