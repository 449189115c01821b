#include "layouts.hpp"

namespace domsweep::data {
namespace {

class LabelSets : public Layouts {
 protected:
  LabelSets() { set_task({.name = "multilabel", .label = config::TaskKind::Label::any_classes}); }

  const Texts expected_{R"(one|["a"])", R"(two|["a","b"])", "zero|[]"};
};

TEST_F(LabelSets, EveryLayoutReadsAlikeAndABlankIsUnlabelled) {
  for (const char* two : {"B|a", "a; b", "\"a, b, a\"", "a#b", "\"['b', 'a']\""}) {
    EXPECT_EQ(rows_of("a.csv", fmt::format("text,labels\none,a\ntwo,{}\nzero,None\nblank,\n", two)),
              expected_);
    EXPECT_EQ(tally().no_label, 1);
    EXPECT_EQ(tally().empty_label_sets, 1);
  }
  EXPECT_EQ(rows_of("a.csv", "id,text,a,b\n7,one,1,\n8,two,TRUE,1.0\n9,zero,0,0\n10,blank,,\n"),
            expected_);
  EXPECT_EQ(rows_of("a.jsonl", R"({"text": "one", "labels": ["a"]}
{"text": "two", "labels": ["b", "a"]}
{"text": "zero", "labels": []}
{"text": "blank", "labels": null})"),
            expected_);
  EXPECT_EQ(rows_of("a.csv", R"(text,label,annotation_id
one,a,1
two,"{""choices"": [""a"", ""b""]}",2
zero,,3
blank,,
)"),
            expected_);
}

TEST_F(LabelSets, ALabelThatHoldsASeparatorIsAskedAbout) {
  save_labels({"food, drink|c#", "food, drink"});
  EXPECT_THAT(error(), HasSubstr("could be several labels"));
  study_.labels = {"food, drink", "c#"};
  EXPECT_EQ(tally().labels.at("food, drink").rows, 2);
}

TEST_F(LabelSets, ASlipInAColumnOfZerosAndOnesIsRefused) {
  std::string csv = "text,a,b,c\n";
  for (int row = 0; row < 20; ++row) csv += fmt::format("t{},1,0,{}\n", row, row == 7 ? "l" : "1");
  EXPECT_THAT(error_for("a.csv", csv), HasSubstr(R"(a.csv:9: "c" holds "l", expected 0 or 1)"));
}

TEST_F(LabelSets, MappingALabelToNothingKeepsItsRow) {
  domain_.label_map = {{"c", ""}};
  EXPECT_EQ(rows_of("a.csv", "text,labels\none,a|c\ntwo,a|b\nzero,c\n"), expected_);
}

}  // namespace
}  // namespace domsweep::data
