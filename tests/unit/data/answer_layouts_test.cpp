#include "layouts.hpp"

namespace domsweep::data {
namespace {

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

TEST_F(Layouts, AnAnswerWithNoOffsetIsFoundAsWholeWordsIfItCanBe) {
  set_task(questions);
  for (const auto& [answer, begin] : {std::pair{"19", 15}, {"99", 4}}) {
    save("a.csv", fmt::format("question,context,answer\nq,In 1990 it had 19 rooms,{}\n", answer));
    EXPECT_EQ(load().domains[0].rows.at(0).answer.begin, begin) << answer;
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

}  // namespace
}  // namespace domsweep::data
