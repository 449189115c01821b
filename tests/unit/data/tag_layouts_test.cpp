#include "layouts.hpp"

namespace domsweep::data {
namespace {

TEST_F(Layouts, ASentenceMayStartWithTheWordHashUnderAnyKindOfTag) {
  set_task(tagging);
  domain_.label = std::size_t{2};
  EXPECT_THAT(rows_of("a.conll", "# id = 1\n# SYM\none NUM\n"), ElementsAre("# one|SYM NUM"));
  EXPECT_THAT(rows_of("b.conll", "# a b\n# O NN\none O CD\n"), ElementsAre("# one|O O"));
}

TEST_F(Layouts, TaggedSentencesReadAlikeFromEveryTool) {
  set_task(tagging);
  const std::map<std::string, std::string> files{
      {"numbered.conll", "1\tAnn\tB-PER\n2\tran\tO\n\n1\tin\tO\n2\tRome\tB-LOC\n"},
      {"nested.tsv",
       "#\tsource\n1\tAnn\tB-PER\tB-LOC\n2\tran\tO\tO\n\n1\tin\tO\tO\n2\tRome\tB-LOC\tO\n"},
      {"chunks.txt", "1 Ann B-NP B-PER\n2 ran B-VP O\n\n1 in B-PP O\n2 Rome B-NP B-LOC\n"},
      {"kaggle.csv",
       "Sentence #,Word,Tag\nSentence: 1,Ann,B-PER\n,ran,O\nSentence: 2,in,O\n,Rome,B-LOC\n"},
      {"simple.tsv",
       "sentence_id\twords\tlabels\n0\tAnn\tB-PER\n0\tran\tO\n1\tin\tO\n1\tRome\tB-LOC\n"},
      {"python.csv", R"(tokens,tags
"['Ann', ""ran""]","['B-PER', 'O']"
['in' 'R\x6fme'],['O' 'B-LOC'])"},
      {"doccano.jsonl", R"({"text": "Ann ran", "label": [[0, 3, "PER"]]}
{"text": "in Rome", "label": [[3, 7, "LOC"]]})"},
      {"entities.jsonl",
       R"({"text": "Ann ran", "entities": [{"label": "PER", "start_offset": 0, "end_offset": 3}]}
{"text": "in Rome", "entities": [{"label": "LOC", "start_offset": 3, "end_offset": 7}]})"},
      {"prodigy.jsonl",
       R"({"text": "Ann ran", "tokens": [{"text": "Ann"}], "spans": [{"start": 0, "end": 3, "label": "PER"}], "answer": "accept"}
{"text": "in Rome", "spans": [{"start": 3, "end": 7, "label": "LOC"}], "answer": "accept"})"}};
  for (const auto& [name, text] : files) {
    EXPECT_THAT(rows_of(name, text), ElementsAre("Ann ran|B-PER O", "in Rome|O B-LOC")) << name;
    EXPECT_THAT(source_texts(), ElementsAre("Ann ran", "in Rome")) << name;
  }
}

TEST_F(Layouts, AnAnnotatedSentenceMayHaveNoEntity) {
  set_task(tagging);
  EXPECT_THAT(rows_of("a.jsonl", R"({"text": "it ran", "spans": [], "answer": "accept"})"),
              ElementsAre("it ran|O O"));
  EXPECT_THAT(rows_of("a.csv", "annotation_id,text,label\n4,it ran,\n,not seen,\n"),
              ElementsAre("it ran|O O"));
}

TEST_F(Layouts, ConllUHasLinesThatAreNoWords) {
  set_task(tagging);
  save("a.conllu",
       "# text = del "
       "O\n1-2\tdel\t_\t_\t_\n1\tde\tde\tADP\t_\n2\tel\tel\tDET\t_\n2.1\tes\tser\tAUX\t_\n");
  EXPECT_THAT(error(), HasSubstr("set domains.d.label (or --label) to their column's number"));
  domain_.label = std::size_t{4};
  EXPECT_THAT(rows(), ElementsAre("de el|ADP DET"));
}

TEST_F(Layouts, ATagMayHoldASpace) {
  set_task(tagging);
  EXPECT_THAT(
      rows_of("a.conll", "-DOCSTART- -X- O\nup -X- _ O\nin -X- _ O\nRome -X- _ B-Place name\n"),
      ElementsAre("up in Rome|O O B-Place\u00a0name"));
}

TEST_F(Layouts, WordsWithNoKnownSentenceColumnAreAskedAbout) {
  set_task(tagging);
  std::string csv = "part,word,tag\n";
  for (int word = 0; word < 10; ++word) csv += fmt::format("{},w{},O\n", word / 5, word);
  EXPECT_THAT(error_for("a.csv", csv), HasSubstr("each row is one word; set domains.d.sentence"));
  domain_.sentence = "part";
  EXPECT_THAT(source_texts(), ElementsAre("w0 w1 w2 w3 w4", "w5 w6 w7 w8 w9"));
}

TEST_F(Layouts, ASpansOwnTextDecidesWhereItIs) {
  set_task(tagging);
  const auto with_span = [](int start, const char* text) {
    return fmt::format(
        R"({{"text": "🎉🎉🎉 a b a b", "label": [{{"start": {}, "end": {}, "text": "{}", "labels": ["X"]}}]}})",
        start, start + 1, text);
  };
  EXPECT_THAT(rows_of("points.jsonl", with_span(4, "a")),
              ElementsAre("🎉🎉🎉 a b a b|O B-X O O O"));
  EXPECT_THAT(rows_of("units.jsonl", with_span(7, "a")), ElementsAre("🎉🎉🎉 a b a b|O B-X O O O"));
  EXPECT_THAT(rows_of("shifted.jsonl", with_span(0, "b")),
              ElementsAre("🎉🎉🎉 a b a b|O O B-X O O"));
  EXPECT_THAT(error_for("a.jsonl", with_span(4, "c")),
              HasSubstr(R"(the span "c" is not in its text)"));
}

TEST_F(Layouts, ASpanEndsAtANoBreakSpace) {
  set_task(tagging);
  EXPECT_THAT(rows_of("a.jsonl", "{\"text\": \"Ann\u00a0ran\", \"label\": [[0, 3, \"PER\"]]}"),
              ElementsAre("Ann ran|B-PER O"));
  save("a.txt", "Ann\u00a0ran\nin Rome\n");
  EXPECT_THAT(source_texts(), ElementsAre("Ann ran", "in Rome"));
}

}  // namespace
}  // namespace domsweep::data
