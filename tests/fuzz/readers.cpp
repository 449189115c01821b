// The low four bits of the choice are the kind of file, and the others how it is read.

#include <array>

#include "domsweep/data/corpus.hpp"
#include "domsweep/data/word_vectors.hpp"
#include "harness.hpp"

using namespace domsweep;

void exercise(std::uint8_t choice, std::string_view bytes) {
  constexpr std::array names{"a.csv", "a.tsv",   "a.txt",    "a.jsonl",     "a.json", "a.parquet",
                             "a.tar", "a.conll", "a.csv.gz", "images-idx3", "vectors"};
  using Kind = config::TaskKind;
  const std::array tasks{Kind(),
                         Kind{"qa", Kind::Input::question_and_passage, Kind::Label::answer_span},
                         Kind{.name = "tagging", .label = Kind::Label::tag_for_each_word}, Kind()};
  const std::string name = names.at((choice & 15) % names.size());
  const fs::path file = saved_as(name, bytes);
  if (name == "vectors") {
    const data::WordVectors found = data::read_word_vectors(file, {{"a", 1}, {"the", 2}});
    return require(found.values.rows() == found.ids.size());
  }

  config::Study study{.task = tasks.at((choice >> 4) & 3), .split = {0, 1, 1, 1, 9}};
  if (name == "images-idx3") {
    study.task = {"image", Kind::Input::image};
    saved_as("labels-idx1", std::string_view("\0\0\x08\x01\0\0\0\x02\x01\x02", 10));
  }
  const auto labels = static_cast<config::Labels>((choice >> 6) % 3);
  study.domains = {{.name = "a",
                    .paths = {file},
                    .encoding = choice >> 4 == 3 ? "shift_jis" : "utf-8",
                    .task = study.task,
                    .labels = labels}};

  for (const data::Corpus corpus = data::load_corpus(study);
       const data::Row& row : corpus.domains.front().rows) {
    if (row.passage)
      require(row.answer.begin <= row.answer.end && row.answer.end <= row.passage->size());
    for (const std::int64_t tag : row.tags) require(tag < std::ssize(corpus.labels));
  }
}
