#include "layouts.hpp"

namespace domsweep::data {
namespace {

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

}  // namespace
}  // namespace domsweep::data
