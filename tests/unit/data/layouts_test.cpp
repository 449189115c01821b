// Files as other tools write them. Advice in a message is followed, to see that it works.

#include <fmt/ranges.h>

#include "domsweep/data/corpus.hpp"
#include "domsweep/data/excel.hpp"
#include "domsweep/data/splits.hpp"
#include "support.hpp"

namespace domsweep::data {
namespace {

using Kind = config::TaskKind;
const Kind tagging{.name = "tagging", .label = Kind::Label::tag_for_each_word};
const Kind questions{"qa", Kind::Input::question_and_passage, Kind::Label::answer_span};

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

  /// Each as "text|label" or "question|answer", sorted.
  Texts rows() {
    Texts found;
    for (const Corpus corpus = load(); const Row& row : corpus.domains[0].rows)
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

TEST_F(Layouts, CodesThatLookLikeNumbersStayApart) {
  for (const Texts& codes : {Texts{"1.1", "1.10", "1.2", "2"}, Texts{"001", "01", "1", "2"},
                             Texts{"7", "1000", "10e2", "1e3"},
                             Texts{"5", "12345678901234567890", "12345678901234567891"}}) {
    save_labels(codes);
    EXPECT_EQ(load().labels, codes);
  }
}

TEST_F(Layouts, SpellingsMergeAndAreCountedUnlessTheyAreListed) {
  const Texts codes{"038.9", "38.9", "250", "250.0", "250.00"};
  save_labels(codes);
  EXPECT_THAT(tally().labels.at("250").spellings,
              ElementsAre(Pair("250", 1), Pair("250.0", 1), Pair("250.00", 1)));
  study_.labels = codes;
  EXPECT_EQ(load().labels, codes);
  EXPECT_EQ(tally().labels.size(), 5);
}

TEST_F(Layouts, SeveralLabelsARowAreRefusedWithTheirCount) {
  for (const Texts& labels : {Texts{"1", "2", "1,2", "2,1"}, Texts{"a", "b", "a#b", "b#a"},
                              Texts{"a", "b", "a; b", "a|c"},
                              Texts{"a", "b", "['a', 'b']", R"({""choices"": [""a"", ""b""]})"}}) {
    save_labels(labels);
    EXPECT_THAT(error(), HasSubstr("a.csv:4: 2 rows have two or more labels")) << labels[2];
  }
  EXPECT_THAT(error_for("a.txt", "__label__a __label__b fine\n"), HasSubstr("1 row has two"));

  study_.labels = {"4", "4.5", "5", "c#", "[1, 2]", "a", "a#b"};
  save_labels({"4", "4,5", "5", "C#", "[1, 2]", "a", "a#b"});
  EXPECT_EQ(tally().labels.size(), 7);
}

TEST_F(Layouts, AListOfOneIsThatLabelAndAnEmptyOneIsNone) {
  EXPECT_THAT(rows_of("a.jsonl", R"({"text": "x", "label": []}
{"text": "y", "label": ["good"]})"),
              ElementsAre("y|good"));
  EXPECT_EQ(tally().no_label, 1);
  domain_.label = "accept";
  EXPECT_THAT(rows_of("a.jsonl", R"({"text": "x", "accept": ["bad"], "answer": "accept"})"),
              ElementsAre("x|bad"));
}

TEST_F(Layouts, OnlyWhatProdigyAcceptedIsALabel) {
  const auto asked = [](const char* text, const char* label, const char* answer) {
    return fmt::format(R"({{"text": "{}", "label": "{}", "answer": "{}"}})"
                       "\n",
                       text, label, answer);
  };
  const std::string of_one =
      asked("x", "good", "accept") + asked("y", "good", "reject") + asked("z", "good", "ignore");
  EXPECT_THAT(rows_of("a.jsonl", of_one), ElementsAre("x|accept", "y|reject"));
  EXPECT_THAT(rows_of("a.jsonl", of_one + asked("w", "bad", "accept")),
              ElementsAre("w|bad", "x|good"));
  EXPECT_EQ(tally().rejected, 1);
  EXPECT_EQ(tally().ignored, 1);
  EXPECT_THAT(source_texts(), ElementsAre("w", "x", "y", "z"));
  EXPECT_THAT(rows_of("a.jsonl", asked("x", "good", "reject") + asked("y", "bad", "maybe")),
              ElementsAre("x|good", "y|bad"));
}

TEST_F(Layouts, FastTextLosesItsPrefix) {
  for (const char* name : {"a.txt", "a.train", "a.csv"}) {
    EXPECT_THAT(rows_of(name, "__label__good well, it works\n\n__label__bad well, it broke\n"),
                ElementsAre("well, it broke|bad", "well, it works|good"));
    EXPECT_THAT(source_texts(), ElementsAre("well, it broke", "well, it works"));
  }
}

TEST_F(Layouts, PairsOfTextsAreRefusedByName) {
  EXPECT_THAT(error_for("a.tsv", "index\tquestion\tsentence\tlabel\n0\twhy?\tso\tyes\n"),
              HasSubstr(R"("question" and "sentence" make pairs)"));
  EXPECT_THAT(source_error(), HasSubstr("make pairs"));
  domain_.text = "sentence";
  EXPECT_THAT(rows(), ElementsAre("so|yes"));
  EXPECT_THAT(tally().layouts[0].layout.unread, ElementsAre("\"index\"", "\"question\""));
}

TEST_F(Layouts, AValueIsNotTakenForTheHeader) {
  save("a.csv", "feedback,type\nIt broke,review\nWhy?,question\n");
  EXPECT_THAT(source_error(), HasSubstr(R"(a.csv:1: no text column among "feedback", "type")"));
  domain_.text = "feedback";
  EXPECT_THAT(source_texts(), ElementsAre("It broke", "Why?"));
  domain_.text = {};
  save("a.tsv", "It broke at once\treview\nIt works well\treview\nWhy is it so loud?\tquestion\n");
  EXPECT_THAT(source_texts(),
              ElementsAre("It broke at once", "It works well", "Why is it so loud?"));
}

TEST_F(Layouts, ProseIsNotSplitAtItsCommas) {
  save("a.csv", "Hi, it broke\nHi, where is it\n");
  EXPECT_THAT(error(), HasSubstr("no text column"));
  EXPECT_THAT(source_error(), HasSubstr(R"(set domains.d.format = "txt")"));
  domain_.format = "txt";
  EXPECT_THAT(source_texts(), ElementsAre("Hi, it broke", "Hi, where is it"));
}

TEST_F(Layouts, LabelsLongerThanTheirTextsAreAskedAbout) {
  save("a.tsv",
       "pay\tbilling_question\neta\tdelivery_request\npay\tbilling_question\nfee\tbilling_"
       "question\n");
  EXPECT_THAT(error(), HasSubstr("or to its number if there is no header"));
  domain_.common = {std::size_t{1}, std::size_t{2}};
  EXPECT_THAT(load().labels, ElementsAre("billing_question", "delivery_request"));
  EXPECT_EQ(tally().usable(), 4);
}

TEST_F(Layouts, TwoLikelyColumnsAreAskedAbout) {
  save("a.csv", "Ticket text,Comment\nIt broke,see above\n");
  EXPECT_THAT(source_error(), HasSubstr(R"(both "Comment" and "Ticket text" could be the text)"));
  domain_.text = "ticket text";
  EXPECT_THAT(source_texts(), ElementsAre("It broke"));
}

TEST_F(Layouts, PandasWritesATableInManyWays) {
  const std::map<std::string, std::string> files{
      {"columns.json", R"({"text":{"7":"it broke","2":"it works"},"label":{"7":0,"2":1}})"},
      {"index.json", R"({"7":{"text":"it broke","label":0},"2":{"text":"it works","label":1}})"},
      {"split.json",
       R"({"columns":["text","label"],"index":[7,2],"data":[["it broke",0],["it works",1]]})"},
      {"table.json",
       R"({"schema":{},"data":[{"text":"it broke","label":0},{"text":"it works","label":1}]})"},
      {"nan.jsonl", R"({"text": "it broke", "label": 0.0, "id": 123456789012345678901234}
{"text": "NaN", "label": NaN}
{"text": "it works", "label": 1.0, "more": NaN})"},
      {"counted.csv", "0,1\nit broke,0\nit works,1\n"},
      {"indexed.csv", ",0,1\n0,it broke,0\n1,it works,1\n"}};
  for (const auto& [name, text] : files)
    EXPECT_THAT(rows_of(name, text), ElementsAre("it broke|0", "it works|1")) << name;
  EXPECT_THAT(error_for("values.json", R"([["it broke",0]])"), HasSubstr(R"(orient="records")"));
}

TEST_F(Layouts, AFolderMayHoldAClass) {
  save("all/bad/1.txt", "it broke\n\nat once\n");
  save("all/good/1.txt", "it works");
  save("all/README.txt", "Reviews");
  domain_.paths = {folder_.path() / "all"};
  EXPECT_THAT(rows(), ElementsAre("it broke\n\nat once|bad", "it works|good"));
  EXPECT_EQ(tally().files_passed_over, 1);
}

TEST_F(Layouts, TheAdviceAboutAFolderOfTextFilesWorks) {
  save("all/books/train.txt", "it broke\t0\n");
  save("all/films/train.txt", "it works\t1\n");
  domain_.paths = {folder_.path() / "all"};
  const fs::path pattern = folder_.path() / "all/*/*.txt";
  EXPECT_THAT(error(), HasSubstr(pattern.string() +
                                 R"(; if each is one text, set domains.d.format = "folders")"));
  domain_.format = "folders";
  EXPECT_THAT(load().labels, ElementsAre("books", "films"));
  domain_ = {.name = "d", .paths = {pattern}};
  EXPECT_THAT(rows(), ElementsAre("it broke|0", "it works|1"));
}

TEST_F(Layouts, LabelStudioHasRatingsAndOldExports) {
  EXPECT_THAT(
      rows_of(
          "a.json",
          R"([{"data": {"text": "x"}, "completions": [{"result": [{"type": "rating", "value": {"rating": 5}}]}]}])"),
      ElementsAre("x|5"));
  EXPECT_THAT(rows_of("min.json", R"([{"text": "x", "rating": [{"rating": 5}]}])"),
              ElementsAre("x|5"));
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
}

TEST_F(Layouts, AnAnswersOffsetMayBeAnyNumberOrMissing) {
  set_task(questions);
  for (const auto& [offset, begin] : {std::pair{"7.0", 7}, {"\"7\"", 7}, {"null", 0}}) {
    save(
        "a.jsonl",
        fmt::format(
            R"({{"context": "cat or cat", "question": "q", "answers": [{{"text": "cat", "answer_start": {}}}]}})",
            offset));
    EXPECT_EQ(load().domains[0].rows.at(0).answer.begin, begin) << offset;
  }
}

TEST_F(Layouts, AQuestionTableNamesItsColumnsAndMarker) {
  set_task(questions);
  domain_.label = "span";
  save("a.csv",
       "question,review,span\nwhere?,In the attic. NOANSWER,attic\nwho?,Red. NOANSWER,NOANSWER\n");
  EXPECT_THAT(error(), HasSubstr("set domains.d.context"));
  domain_.context = "review";
  EXPECT_THAT(error(), HasSubstr(R"(set domains.d.no_answer = "NOANSWER")"));
  domain_.no_answer = "NOANSWER";
  EXPECT_THAT(rows(), ElementsAre("where?|attic"));
  EXPECT_EQ(tally().no_label, 1);
}

TEST_F(Layouts, AnswersMayBePythonDicts) {
  set_task(questions);
  save("a.csv", R"(context,question,answers
cat or cat,a,"{'text': ['cat'], 'answer_start': [7]}"
cat or cat,b,"{'text': array(['cat', 'or'], dtype=object), 'answer_start': array([7, 4], dtype=int32)}"
cat or cat,c,"{'text': [], 'answer_start': []}")");
  EXPECT_THAT(rows(), ElementsAre("a|cat", "b|cat"));
  for (const Corpus corpus = load(); const Row& row : corpus.domains[0].rows)
    EXPECT_EQ(row.answer.begin, 7);
}

TEST_F(Layouts, ASourcesOtherColumnsAreKept) {
  const auto others = [&](const std::string& name, std::string_view bytes) {
    save(name, bytes);
    const Domain source = as_source();
    Texts cells;
    for (const OtherCell& cell : source.rows.at(0).other_cells)
      cells.push_back(cell.column + "=" + cell.value);
    return cells;
  };
  EXPECT_THAT(others("a.csv", ",id,text,label,\n3,007,x,good,\n"),
              ElementsAre("column 1=3", "id=007", "label=good"));
  EXPECT_THAT(others("a.jsonl", R"({"id": 7, "text": "x", "meta": {"a": [1]}})"),
              ElementsAre("id=7", R"(meta={"a":[1]})"));
  set_task(questions);
  EXPECT_THAT(
      others(
          "a.jsonl",
          R"({"context": "c", "title": "t", "qas": [{"qid": "q1", "question": "q", "answers": []}]})"),
      ElementsAre("title=t", "qid=q1"));
}

TEST_F(Layouts, OurColumnsWinOverThoseThatASelectionCarriesAlong) {
  domain_.labels = config::Labels::returned;
  EXPECT_THAT(rows_of("a.csv", "rank,text,label,answer\n1,x,good,reject\n"), ElementsAre("x|good"));
  set_task(tagging);
  EXPECT_THAT(rows_of("a.csv", "rank,text,label,tokens,ner_tags\n1,x y,B-X O,x,O\n"),
              ElementsAre("x y|B-X O"));
}

TEST_F(Layouts, AnExcelFileThatWeWriteComesBackUnchanged) {
  const std::vector<Texts> table{
      {"text", "label"}, {"=1+1", "01"}, {"a\x01\nb é", "1.10"}, {"blank", ""}};
  EXPECT_THAT(rows_of("a.xlsx", to_xlsx(table)), ElementsAre("=1+1|01", "a\x01\nb é|1.10"));
  EXPECT_THAT(refusal([] { to_xlsx(std::vector<Texts>{{std::string(40'000, 'x')}}); }),
              HasSubstr("row 1 has a cell of over 32,767 characters"));
}

TEST_F(Layouts, AFileUnderTheWrongEndingIsNamedForWhatItIs) {
  EXPECT_THAT(error_for("a.csv", "\x1f\x8b\x08"), HasSubstr("gzip; end its name in .gz"));
  EXPECT_THAT(error_for("a.csv", std::string_view("a\0b\0,\0001\0", 8)),
              HasSubstr(R"(domains.d.encoding = "utf-16le")"));
  domain_.encoding = "utf-16le";
  EXPECT_THAT(rows(), ElementsAre("ab|1"));
}

TEST_F(Layouts, LettingUnusedRowsGoMovesNoSplit) {
  for (const std::size_t texts : {7, 40, 150, 900}) {
    std::string csv = "text,label\n";
    for (std::size_t row = 0; row < 600; ++row)
      csv += fmt::format("t{},{}\n", row * row % (texts * 3) % texts, row % 2);
    save("a.csv", csv);
    const config::Split sizes{.target_train = 11, .dev = 7, .test = 5, .pool = 9};
    study_.split = {.target_train = 1, .pool = 600};
    Domain whole = load().domains[0];
    order_and_split(whole = {.rows = whole.rows}, sizes);
    study_.split = sizes;
    const Domain streamed = load().domains[0];

    const auto lines = [](const Domain& domain) {
      std::vector<std::size_t> found;
      found.reserve(domain.rows.size());
      for (const Row& row : domain.rows) found.push_back(row.line);
      return found;
    };
    EXPECT_EQ(lines(streamed), lines(whole)) << texts;
    EXPECT_EQ(streamed.pool, whole.pool);
    EXPECT_EQ(streamed.tally.unused, whole.tally.unused);
    EXPECT_EQ(streamed.as_target.has_value(), whole.as_target.has_value());
  }
}

}  // namespace
}  // namespace domsweep::data
