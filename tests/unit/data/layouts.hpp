#pragma once

// Files as other tools write them. Advice in a message is followed, to see that it works.

#include "domsweep/data/corpus.hpp"
#include "support.hpp"

namespace domsweep::data {

using Kind = config::TaskKind;
inline const Kind tagging{.name = "tagging", .label = Kind::Label::tag_for_each_word};
inline const Kind questions{"qa", Kind::Input::question_and_passage, Kind::Label::answer_span};

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;
using Texts = std::vector<std::string>;

class Layouts : public testing::Test {
 protected:
  void save(const std::string& name, std::string_view bytes) {
    fs::create_directories((folder_.path() / name).parent_path());
    domain_.paths = {folder_.write(name, bytes)};
  }
  void save_labels(const Texts& labels) {
    std::string csv = "text,label\n";
    for (const std::string& label : labels) csv += fmt::format("t{},\"{}\"\n", csv.size(), label);
    save("a.csv", csv);
  }
  void set_task(const config::TaskKind& task) { study_.task = domain_.task = task; }

  Corpus load() {
    study_.domains = {domain_};
    return load_corpus(study_);
  }
  Tally tally() { return load().domains[0].tally; }
  std::string error() {
    return refusal([&] { load(); });
  }

  /// Each as "text|label" or "question|answer", sorted. The file must read alike as a target, as a
  /// source and as labels coming back.
  Texts rows() {
    const Corpus corpus = load();
    const Texts found = described(corpus.domains[0]);
    EXPECT_EQ(described(as_returned(corpus.labels)), found);
    const Texts texts = source_texts();
    for (const Row& row : corpus.domains[0].rows) EXPECT_THAT(texts, testing::Contains(row.text));
    return found;
  }
  static Texts described(const Domain& domain) {
    Texts found;
    for (const Row& row : domain.rows)
      found.push_back(row.text + "|" +
                      (row.answers.empty() ? row.label : std::string(row.answer.of(*row.passage))));
    std::ranges::sort(found);
    return found;
  }
  Texts rows_of(const std::string& name, std::string_view bytes) {
    save(name, bytes);
    return rows();
  }
  std::string error_for(const std::string& name, std::string_view bytes) {
    save(name, bytes);
    return error();
  }

  /// After a start from nothing.
  Domain as_returned(const Texts& labels) {
    config::Study study{.task = study_.task,
                        .labels = labels,
                        .takes_returned_labels = true,
                        .split = study_.split};
    const fs::path pool = folder_.write("pool.csv", "question,context\nq,a b");
    study.domains = {{.name = "pool",
                      .paths = {pool},
                      .text = "question",
                      .task = study.task,
                      .labels = config::Labels::ignored},
                     {.name = "mine", .task = study.task}};
    study.select.target = 1;
    study.select.labelled = domain_;
    study.select.labelled.labels = config::Labels::returned;
    return load_corpus(study).domains[1];
  }

  /// As a source for `select`.
  Domain as_source() {
    config::Study study{.task = study_.task, .takes_returned_labels = true, .split = study_.split};
    const char* mine = domain_.of_questions() ? "question,context,answer\nq,a b,a"
                                              : "text,label\na b,O O\nc d,O B-X";
    study.domains = {
        {.name = "mine", .paths = {folder_.write("mine.csv", mine)}, .task = study.task}, domain_};
    study.domains[1].labels = config::Labels::ignored;
    return load_corpus(study).domains[1];
  }
  Texts source_texts() {
    Texts texts;
    for (const Domain source = as_source(); const Row& row : source.rows) texts.push_back(row.text);
    std::ranges::sort(texts);
    return texts;
  }
  std::string source_error() {
    return refusal([&] { as_source(); });
  }

  TestFolder folder_;
  config::Domain domain_{.name = "d"};
  config::Study study_{.split = {.target_train = 1, .dev = 0, .test = 0, .pool = 100}};
};

}  // namespace domsweep::data
