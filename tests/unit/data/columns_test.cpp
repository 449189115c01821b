#include "layouts.hpp"

namespace domsweep::data {
namespace {

TEST_F(Layouts, PairsAreDuplicatesOnlyIfBothTextsAre) {
  save("a.csv", "a,b,label\nx,y,yes\nx,z,yes\nX,Y,no\ny,x,no\nx,,no\n");
  domain_.text = "a";
  domain_.text_pair = "b";
  EXPECT_EQ(tally().repeats, 1);
  EXPECT_EQ(tally().conflicting, 1);
  EXPECT_EQ(tally().no_text, 1);
}

TEST_F(Layouts, PairsAreFoundByTheirUsualNames) {
  save("a.tsv", "index\tquestion\tsentence\tlabel\n0\twhy?\tso\tyes\n");
  EXPECT_EQ(load().domains[0].rows[0].second_text, "so");
  EXPECT_THAT(source_error(), HasSubstr("has a pair"));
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
  save("a.csv", "rank,text,label,answer\n1,x,good,reject\n");
  EXPECT_THAT(described(as_returned({"good"})), ElementsAre("x|good"));
  set_task(tagging);
  save("a.csv", "rank,text,label,tokens,ner_tags\n1,x y,B-X O,x,O\n");
  EXPECT_THAT(described(as_returned({"O", "B-X"})), ElementsAre("x y|B-X O"));
}

}  // namespace
}  // namespace domsweep::data
