#include "domsweep/data/excel.hpp"
#include "domsweep/data/splits.hpp"
#include "layouts.hpp"

namespace domsweep::data {
namespace {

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
