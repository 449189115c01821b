// Labels that come back. Advice in a message is followed, to see that it works.

#include "domsweep/data/corpus.hpp"
#include "support.hpp"

namespace domsweep::data {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Texts = std::vector<std::string>;

std::string id_of(std::string_view text) { return Row{.text_digest = digest_bytes(text)}.code(); }

class Returned : public testing::Test {
 protected:
  void SetUp() override { fs::create_directories(folder_.path() / "labelled"); }

  void back(std::string_view bytes, const std::string& name = "back.csv") const {
    folder_.write("labelled/" + name, bytes);
  }

  Corpus load() const {
    folder_.write("mine.csv", mine_);
    folder_.write("pool.csv", pool_);
    const config::Catalog::Task task{.kind = kind_,
                                     .methods = {"knn"},
                                     .grid_methods = {"knn"},
                                     .select_method = "knn",
                                     .order_methods = {"knn"},
                                     .builtins = {config::builtin_tiny},
                                     .metrics = {"accuracy", "macro_f1"}};
    config::Study study =
        config::load_variants({.text = "domains = {mine = 'mine.csv', pool = 'pool.csv'}\nselect = "
                                       "{target = 'mine', holdout = 0.2}",
                               .folder = folder_.path()},
                              settings_, {.tasks = {{kind_.name, task}}}, config::Use::selection)
            .front();
    study.select.kept = {folder_.path() / "labelled"};
    study.select.earlier_targets = earlier_;
    study.select.has_labels_or_model = true;
    return load_corpus(study);
  }
  Tally tally() const { return load().returned; }
  std::string error() const {
    return refusal([&] { load(); });
  }

  /// Each as "text|label" or "question|answer", sorted.
  Texts joined() const {
    const Domain target = load().domains[0];
    Texts rows;
    for (const RowIndex index : target.returned) {
      const Row& row = target.rows[index];
      rows.push_back(row.text + "|" + (row.passage ? row.answers.front() : row.label));
    }
    std::ranges::sort(rows);
    return rows;
  }

  TestFolder folder_;
  std::string mine_ = "text,label\none,good\ntwo,bad\nthree,good\nfour,bad\nfive,good\n";
  std::string pool_ = "text\nany\n";
  config::TaskKind kind_;
  Texts settings_;
  std::vector<config::EarlierTarget> earlier_;
};

TEST_F(Returned, ALabelThatContradictsTheTargetsNamesBothPlaces) {
  settings_ = {"split = {target_train = 1, dev = 1, test = 1}"};  // Two rows are in no split.
  for (const auto& [line, text] : {std::pair(2, "One"), {4, "three"}, {6, "five"}}) {
    back(fmt::format("text,label\n{},bad\n", text));
    EXPECT_THAT(error(), AllOf(HasSubstr(fmt::format("mine.csv:{} labels", line)),
                               HasSubstr(R"(back.csv:2 as "bad")")));
    back(fmt::format("text,label\n{},good\n", text));
    EXPECT_THAT(joined(), IsEmpty());
  }
}

TEST_F(Returned, ACorrectedAnswerNamesBothPlacesAndANewQuestionJoins) {
  kind_ = {"qa", config::TaskKind::Input::question_and_passage,
           config::TaskKind::Label::answer_span};
  pool_ = "question,context\nq,c\n";
  std::string more = mine_ = "question,context,answer\n";
  for (int town = 0; town < 5; ++town) {
    mine_ += fmt::format("who?,Ann met Bob in {},Ann\n", town);
    more += fmt::format("whom?,Ann met Bob in {},Bob\n", town);
  }
  back("question,context,answer\nwho?,Ann met Bob in 0,Bob\n");
  EXPECT_THAT(error(), AllOf(HasSubstr(R"(mine.csv:2 labels "who?" as "Ann" at character 0)"),
                             HasSubstr(R"(back.csv:2 as "Bob" at character 8)")));
  back("question,context,answer\nwho?,Al met Bo,Al\nwho?,Al met Bo,Bo\n");
  EXPECT_THAT(error(), AllOf(HasSubstr("back.csv:2 labels"), HasSubstr(R"(back.csv:3 as "Bo")")));
  back(more);
  EXPECT_EQ(joined(), Texts(4, "whom?|Bob"));
  EXPECT_EQ(tally().passage_held_back, 1);
}

TEST_F(Returned, TheIdRestoresAGarbledTextThoughThePoolLacksIt) {
  settings_ = {"split.pool = 1"};
  for (const auto& [text, cell] :
       std::map<std::string, std::string>{{"Café à Köln", "CafÃ© Ã  KÃ¶ln"},
                                          {"да нет", "Ð´Ð° Ð½ÐµÑ‚"},
                                          {"très 好 👍", "très ? ??"},
                                          {"naïve", "na\uFFFDve"},
                                          {"5” wide", "5â€? wide"},
                                          {"un café", "un caf茅"},
                                          {"- bad", "=- bad"},
                                          {"+ good", "#NAME?"},
                                          {"=1+1", "2"},
                                          {"0012", "12"},
                                          {"March 5", "05-Mar"},
                                          {"cut", ""}}) {
    pool_ = fmt::format("text\n{}\nsix\nseven\neight\nnine\n", text);
    back(fmt::format("id,text,label\n{},{},good\n", id_of(text), cell));
    EXPECT_THAT(joined(), ElementsAre(text + "|good"));
    EXPECT_EQ(tally().texts_restored, 1);
  }
}

TEST_F(Returned, ARedactedTextIsUsedAndCountedAndItsOriginalIsNotOfferedAgain) {
  for (const auto& [text, cell] :
       std::map<std::string, std::string>{{"Call Ann on 555", "Call [name] on [number]"},
                                          {"Иван Петров сломал", "████ ██████ сломал"},
                                          {"Ян сломал", "████████ сломал"},
                                          {"李明说很好", "说很好"},
                                          {"Ann broke it", "??? broke it"}}) {
    pool_ = fmt::format("text\n{}\n", text);
    back(fmt::format("id,text,label\n{0},{1},good\n{0},{2},good\n", id_of(text), text, cell));
    EXPECT_THAT(joined(), ElementsAre(cell + "|good"));
    const Corpus corpus = load();
    EXPECT_EQ(corpus.returned.texts_edited, 1);
    EXPECT_TRUE(corpus.domains[0].has_text_of(corpus.domains[1].rows[0]));
  }
}

TEST_F(Returned, AChangedTextWithNoOriginalIsCounted) {
  back(fmt::format("id,text,label\n{},#NAME?,good\n{},new,bad\n", id_of("+a"), id_of("old")));
  EXPECT_THAT(joined(), ElementsAre("new|bad"));
  EXPECT_EQ(tally().no_text, 1);
  EXPECT_EQ(tally().texts_unchecked, 1);
}

TEST_F(Returned, TwoColumnsSortedAloneAreRefused) {
  back(fmt::format("id,text,label\n{},a,good\n{},b,bad\n", id_of("b"), id_of("a")));
  EXPECT_THAT(error(), AllOf(HasSubstr("back.csv:2: the id"), HasSubstr("delete the id column")));
  back("text,label\na,good\nb,bad\n");
  EXPECT_THAT(joined(), ElementsAre("a|good", "b|bad"));
}

TEST_F(Returned, GroundTruthThenTheMajorityDecidesAndTiesAreLeftOut) {
  const std::map<std::string, Texts> votes{
      {"a", {"bad", "good", "good"}}, {"b", {"good", "good", "BAD"}}, {"c", {"good", "bad"}}};
  std::string rows;
  std::string tasks;
  for (const auto& [text, labels] : votes) {
    std::string annotations;
    for (const std::string& label : labels) {
      rows += fmt::format("{},{},{},{}\n", text, label, rows.size(), label == "BAD");
      annotations += fmt::format(
          R"(,{{"ground_truth": {}, "result": [{{"type": "choices", "value": {{"choices": ["{}"]}}}}]}})",
          label == "BAD", label);
    }
    tasks += fmt::format(R"({{"data": {{"text": "{}"}}, "annotations": [{}]}})", text,
                         annotations.substr(1)) +
             '\n';
  }
  back("text,label,who,ground_truth\n" + rows);
  EXPECT_THAT(error(), HasSubstr("with a column `annotator`"));
  for (const auto& [name, bytes] :
       {std::pair("back.csv", "text,label,annotator,ground_truth\n" + rows),
        {"back.csv", "text,label,annotation_id,ground_truth\n" + rows},
        {"back.json", tasks}}) {
    back("");
    back(bytes, name);
    EXPECT_THAT(joined(), ElementsAre("a|good", "b|bad"));
    EXPECT_EQ(tally().outvoted, 3);
    EXPECT_EQ(tally().tied, 2);
  }
  back("text,label\nc,bad\n");
  EXPECT_THAT(joined(), ElementsAre("a|good", "b|bad", "c|bad"));
}

TEST_F(Returned, SpansBecomeTheTargetsTagsAndAnOddOneCostsItsRow) {
  kind_ = {.name = "tagging", .label = config::TaskKind::Label::tag_for_each_word};
  back(
      R"([{"text": "Bo Li sat", "annotation_id": 1, "label": [{"start": 0, "end": 5, "labels": ["PER"]}]},
           {"text": "Bo sat", "annotation_id": 2, "label": [{"start": 40, "end": 44, "labels": ["PER"]}]},
           {"text": "it rained", "annotation_id": 3}, {"text": "not done"}])",
      "min.json");
  for (const std::string tags : {"B-PER I-PER O", "PER PER O"}) {
    mine_ = "text,label\nAnn Lee ran," + tags;
    EXPECT_THAT(joined(), ElementsAre("Bo Li sat|" + tags, "it rained|O O"));
    EXPECT_EQ(tally().no_label, 1);
    EXPECT_EQ(tally().odd_spans, 1);
    EXPECT_THAT(tally().first_odd_span, HasSubstr("min.json:2: the span from 40 to 44"));
  }
  mine_ = "text,label\nAnn ran,PER VERB";
  EXPECT_THAT(tally().first_odd_span, HasSubstr("min.json:1: a word is in no span"));
}

TEST_F(Returned, EachMessagesAdviceWorksBesideTheFilesOfOtherRounds) {
  back("rank,domain,text,label\n1,pool,été,good\n", "selection-001.csv");
  back("rank,domain,text,label\n1,pool,\xe9tat,god\n2,pool,meh,so-so\n", "selection-002.csv");
  back("when,said,verdict\nMay,fine,good\n", "their.csv");
  for (const auto& [advice, setting] :
       {std::pair("set select.labelled.encoding", "select.labelled.encoding = 'windows-1252'"),
        {"set select.labelled.text", "select.labelled.text = 'said'"},
        {"set select.labelled.label", "select.labelled.label = 3"},
        {"map it in select.labelled.label_map", "select.labelled.label_map.god = 'good'"}}) {
    EXPECT_THAT(error(), HasSubstr(advice));
    settings_.emplace_back(setting);
  }
  EXPECT_THAT(joined(), ElementsAre("fine|good", "meh|so-so", "état|good", "été|good"));
}

TEST_F(Returned, ALinkThatLeadsNowhereIsRefused) {
  fs::create_symlink("../gone.csv", folder_.path() / "labelled" / "a.csv");
  EXPECT_THAT(error(), HasSubstr("a.csv links to ../gone.csv, which is missing"));
  folder_.write("gone.csv", "text,label\na,good\n");
  EXPECT_THAT(joined(), ElementsAre("a|good"));
}

TEST_F(Returned, LabelsAreSpelledAsListedOrMappedOrMostOftenWritten) {
  mine_ = "text,label\na,Good\nb,GOOD\nc,Good\nd,Bad\n";
  EXPECT_THAT(load().spellings, ElementsAre("Bad", "Good"));
  settings_ = {"domains.mine.label_map = {good = 'Up', bad = 'Down'}"};
  EXPECT_THAT(load().spellings, ElementsAre("Down", "Up"));
  settings_.emplace_back("labels = ['UP', 'DOWN']");
  EXPECT_THAT(load().spellings, ElementsAre("DOWN", "UP"));
}

TEST_F(Returned, ATargetThatWasEditedOrMovedIsWelcomeAndNoOther) {
  const auto error_after = [&](const char* name, const Texts& texts) {
    earlier_ = {{.files = {folder_.path() / name}}};
    for (const std::string& text : texts)
      earlier_[0].ids.push_back(Row{.text_digest = digest_bytes(text)}.id());
    return error();
  };
  const auto is_refused = HasSubstr("was made for another target");
  const auto is_welcome = HasSubstr("nothing was refused");
  EXPECT_THAT(error_after("mine.csv", {"one", "x", "y", "z"}), is_welcome);
  EXPECT_THAT(error_after("mine.csv", {"x", "y"}), is_refused);
  EXPECT_THAT(error_after("old.csv", {"one", "two", "x"}), is_welcome);
  EXPECT_THAT(error_after("old.csv", {"one", "x", "y"}), is_refused);
  folder_.write("old.csv", mine_);
  EXPECT_THAT(error_after("old.csv", {"one", "two"}), is_welcome);
  folder_.write("old.csv", "text,label\none,red\ntwo,blue\n");
  EXPECT_THAT(error_after("old.csv", {"one", "two"}), is_refused);
}

}  // namespace
}  // namespace domsweep::data
