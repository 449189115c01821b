#include "domsweep/data/readers.hpp"

#include "domsweep/data/labels.hpp"
#include "support.hpp"

namespace domsweep::data {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Readers : public testing::Test {
 protected:
  /// Each row as "line|label|text".
  std::vector<std::string> read(const std::string& name, std::string_view bytes) const {
    std::vector<std::string> rows;
    read_rows(folder_.write(name, bytes), domain_, [&](const RawRow& row) {
      rows.push_back(fmt::format("{}|{}|{}", row.line, canonical_label(row.label), row.text));
    });
    return rows;
  }
  std::string error_for(const std::string& name, std::string_view bytes) const {
    return refusal([&] { read(name, bytes); });
  }

  TestFolder folder_;
  config::Domain domain_{.name = "d"};
};

TEST_F(Readers, OneLabelHasManySpellings) {
  for (const char* written : {"5", "5.0", " 5 ", "5,0", "+5", "5.000e+00", "__label__5"}) {
    EXPECT_EQ(canonical_label(written), "5");
  }
  EXPECT_EQ(canonical_label(" Very  GOOD"), "very good");
}

TEST_F(Readers, CsvAsPeopleSaveItGivesTheCleanRows) {
  for (const char* saved :
       {"text,label\nfine,1\nbad,0\n", "\xEF\xBB\xBFtext,label\r\nfine,1\r\nbad,0",
        "text;label\nfine;1,0\nbad;0,0\n", " Label , TEXT \n1,fine\n0,bad\n\n,\n",
        "\"text\",\"label\"\r\"fine\",\"1\"\r\"bad\",\"0\"\r", "text\tlabel\nfine\t1\nbad\t0\n"}) {
    EXPECT_THAT(read("a.csv", saved), ElementsAre("2|1|fine", "3|0|bad")) << saved;
  }
}

TEST_F(Readers, LinesAreCountedThroughTitlesBlanksAndQuotedBreaks) {
  EXPECT_THAT(read("a.csv", "Reviews\n\ntext,label\n\"one\ntwo\",1\n\n  \nlast,0\n"),
              ElementsAre("1||", "4|1|one\ntwo", "8|0|last"));
}

TEST_F(Readers, HeaderlessTsvHasItsLabelOnEitherSide) {
  EXPECT_THAT(read("a.tsv", "1\tfine\n0\tbad\n"), ElementsAre("1|1|fine", "2|0|bad"));
  EXPECT_THAT(read("a.tsv", "1\tfine\t\n0\tbad\t\n"), ElementsAre("1|1|fine", "2|0|bad"));
  EXPECT_THAT(read("a.txt", "fine\t1\nbad\t0\n"), ElementsAre("1|1|fine", "2|0|bad"));
}

TEST_F(Readers, AQuoteMarkInUnquotedTsvSwallowsNoRows) {
  EXPECT_THAT(read("a.tsv", "1\t\"open\n0\tplain\n1\tclose\"\n"),
              ElementsAre("1|1|\"open", "2|0|plain", "3|1|close\""));
}

TEST_F(Readers, ColumnsCanBeChosenByNameOrNumber) {
  domain_.text = "Note";
  domain_.label = "grade";
  EXPECT_THAT(read("a.csv", "text,note,grade\nno,yes,3\n"), ElementsAre("2|3|yes"));
  domain_.text = std::size_t{3};
  domain_.label = std::size_t{1};
  EXPECT_THAT(read("a.csv", "3,no,yes\n"), ElementsAre("1|3|yes"));
}

TEST_F(Readers, JsonComesAsLinesOrAsOneArray) {
  EXPECT_THAT(
      read("a.jsonl", "{\"overall\":5.0}\n\n{\"overall\":\"4\",\"reviewText\":\"\\u00e9\"}"),
      ElementsAre("1|5|", "3|4|é"));
  EXPECT_THAT(read("a.json", "[\n {\"text\": \"fine\",\n  \"label\": true}\n]"),
              ElementsAre("1|true|fine"));
}

TEST_F(Readers, AnotherEncodingMustBeNamed) {
  const std::string latin = "text,label\nfine,1\ncaf\xE9,0\n";
  EXPECT_THAT(error_for("a.csv", latin),
              HasSubstr("a.csv:3: not valid utf-8; save it as UTF-8, or set domains.d.encoding"));
  domain_.encoding = "windows-1252";
  EXPECT_THAT(read("a.csv", latin), ElementsAre("2|1|fine", "3|0|café"));
}

TEST_F(Readers, EachMistakeNamesItsLine) {
  const std::vector<std::array<std::string, 3>> mistakes{
      {"a.csv", "text,label\nfine,1\nwell, fine,1\n", "a.csv:3: found 3 cells, expected 2"},
      {"a.csv", "text,label\n\"open,1\nnext,0\n", "a.csv:2: a cell opens with a quote mark"},
      {"a.csv", "words,mark\nfine,1\nbad,0\n", "a.csv:1: no text column among \"words\""},
      {"a.csv", "text,stars,rating\nfine,1,2\n", "both \"stars\" and \"rating\""},
      {"a.jsonl", "{\"text\":\"a\",\"label\":1}\n{\"text\":", "a.jsonl:2: "},
      {"a.jsonl", "{\"text\":[\"a\"],\"label\":1}", "a.jsonl:1: \"text\" holds"},
      {"a.json", "[\n{\"text\":\"a\"},\n]", "a.json:3: "},
      {"a.jsonl.gz", "plain text", "a.jsonl.gz: "},
      {"a.parquet", "plain text", "a.parquet: "},
      {"a.xlsx", "text,label", "a.xlsx: cannot read it as an Excel file"},
      {"a.xls", "", "save it as .xlsx or CSV"}};
  for (const auto& [name, bytes, message] : mistakes) {
    EXPECT_THAT(error_for(name, bytes), HasSubstr(message));
  }
}

TEST_F(Readers, InputPastALimitIsRefused) {
  EXPECT_THAT(error_for("a.jsonl", std::string(max_record_bytes + 1, 'x')),
              HasSubstr("a.jsonl:1: the line is over 16 MiB"));
  EXPECT_THAT(error_for("a.jsonl", "{\"a\":" + std::string(99, '[') + std::string(99, ']') + "}"),
              HasSubstr("nested over 64 levels"));
}

}  // namespace
}  // namespace domsweep::data
