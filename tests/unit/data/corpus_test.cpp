#include "domsweep/data/corpus.hpp"

#include <fmt/ranges.h>

#include <set>

#include "domsweep/core/random.hpp"
#include "domsweep/data/folding.hpp"
#include "domsweep/data/splits.hpp"
#include "property.hpp"
#include "support.hpp"

namespace domsweep::data {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Lines = std::vector<std::string>;

class CorpusTest : public testing::Test {
 protected:
  config::Domain& add(const std::string& name, const Lines& lines) {
    const std::string csv = fmt::format("text,label\n{}\n", fmt::join(lines, "\n"));
    return study_.domains.emplace_back(
        config::Domain{.name = name, .paths = {folder_.write(name + ".csv", csv)}});
  }
  std::string error() const {
    return refusal([&] { load_corpus(study_); });
  }

  TestFolder folder_;
  config::Study study_{.split = {.target_train = 10, .dev = 10, .test = 10, .pool = 40}};
};

/// Few enough different texts that many repeat, in other letter case and spacing.
Lines any_lines_with_duplicates() {
  Random random("lines", any_between(0, 1000));
  Lines lines(any_between(60, 90));
  for (std::string& line : lines) {
    line = fmt::format("{}{},{}", random.below(2) == 0 ? "Text  " : "text ", random.below(70),
                       random.below(2));
  }
  return lines;
}

std::set<std::string> folded_texts(const Domain& domain, std::span<const RowIndex> rows) {
  std::set<std::string> texts;
  for (const RowIndex row : rows) texts.insert(fold(domain.rows[row].text));
  return texts;
}

Lines contents(const Domain& domain, std::span<const RowIndex> rows) {
  Lines lines;
  for (const RowIndex row : rows) lines.push_back(domain.rows[row].text + domain.rows[row].label);
  return lines;
}

TEST_F(CorpusTest, NoTextIsInTwoSplitsOrInBothASplitAndThePool) {
  EXPECT_TRUE(rc::check([&] {
    study_.domains.clear();
    add("target", any_lines_with_duplicates());
    add("source", any_lines_with_duplicates());
    const Corpus corpus = load_corpus(study_);
    const Domain& target = corpus.domains[0];
    const Domain& source = corpus.domains[1];
    const TargetSplits splits = target.as_target.value();
    std::vector<RowIndex> pool;
    for (const RowIndex at : pool_positions_for(target, source)) pool.push_back(source.pool[at]);

    std::set<std::string> seen = folded_texts(source, pool);
    for (const auto& split : {splits.test, splits.dev, splits.train}) {
      for (const std::string& text : folded_texts(target, split))
        RC_ASSERT(seen.insert(text).second);
    }
  }));
}

TEST_F(CorpusTest, NeitherFileOrderNorOtherDomainsMoveASplit) {
  EXPECT_TRUE(rc::check([&] {
    Lines lines = any_lines_with_duplicates();
    study_.domains.clear();
    add("target", lines);
    const Domain alone = load_corpus(study_).domains[0];

    std::ranges::reverse(lines);
    study_.domains.clear();
    add("other", any_lines_with_duplicates());
    add("renamed", lines);
    const Domain moved = load_corpus(study_).domains[1];
    RC_ASSERT(contents(alone, alone.as_target.value().test) ==
              contents(moved, moved.as_target.value().test));
    RC_ASSERT(contents(alone, alone.pool) == contents(moved, moved.pool));
  }));
}

TEST_F(CorpusTest, TheSplitSeedMovesTheSplits) {
  Lines lines;
  for (int i = 0; i < 50; ++i) lines.push_back(fmt::format("text {},{}", i, i % 2));
  add("d", lines);
  const Domain before = load_corpus(study_).domains[0];
  study_.split.seed = 1;
  const Domain after = load_corpus(study_).domains[0];
  EXPECT_NE(contents(before, before.as_target.value().test),
            contents(after, after.as_target.value().test));
}

TEST_F(CorpusTest, EveryRowIsCounted) {
  add("d", {"kept,1", "KEPT,2", ",1", "no label,", "neutral,3"}).label_map = {
      {"1", "1"}, {"2.0", "0"}, {"3", ""}};
  const Tally tally = load_corpus(study_).domains[0].tally;
  EXPECT_EQ(tally.read, 5);
  EXPECT_EQ(tally.usable(), 2);
  for (const std::size_t count : {tally.no_text, tally.no_label, tally.mapped_out, tally.relabelled,
                                  tally.repeats, tally.conflicting}) {
    EXPECT_EQ(count, 1);
  }
}

TEST_F(CorpusTest, AClassMayBeAbsentFromADomain) {
  add("a", {"x,10", "y,9", "z,2"});
  add("b", {"x,2.0"});
  EXPECT_THAT(load_corpus(study_).labels, ElementsAre("2", "9", "10"));
}

TEST_F(CorpusTest, TwoScalesAreRefusedUnlessTheLabelsAreDeclared) {
  add("a", {"x,0", "y,1"});
  add("b", {"x,1", "y,2"});
  EXPECT_THAT(error(), HasSubstr("a has 0, 1, but b has 1, 2"));
  study_.labels = {"0", "1", "2"};
  EXPECT_EQ(load_corpus(study_).labels.size(), 3);
}

TEST_F(CorpusTest, AStrayWordAmongRatingsIsNoClass) {
  add("a", {"x,1", "y,n/a", "z,2"});
  EXPECT_THAT(error(), HasSubstr("a.csv:3: the label \"n/a\" stands among numbers"));
}

TEST_F(CorpusTest, ALabelMapMustCoverEveryLabel) {
  add("a", {"x,1", "y,7"}).label_map = {{"1", "bad"}};
  EXPECT_THAT(error(), HasSubstr("a.csv:3: the label \"7\" is not in domains.a.label_map"));
}

}  // namespace
}  // namespace domsweep::data
