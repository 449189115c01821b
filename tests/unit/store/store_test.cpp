#include "domsweep/store/store.hpp"

#include <fstream>

#include "domsweep/core/hash.hpp"
#include "support.hpp"

namespace domsweep::store {
namespace {

using testing::HasSubstr;

class StoreTest : public testing::Test {
 protected:
  std::string written_bytes() const {
    store_.write("a", small_);
    return read_file(store_.path_of("a"));
  }
  void overwrite(std::string_view bytes) const { std::ofstream(store_.path_of("a")) << bytes; }

  TestFolder folder_;
  Store store_{folder_.path()};
  Record small_{{"score", 0.5}};
};

TEST_F(StoreTest, EveryKindOfValueComesBack) {
  const Record record{{"integer", std::int64_t{-3}},
                      {"number", 0.1},
                      {"text", "naïve"},
                      {"group/integers", Integers{1, 2}},
                      {"group/none", Integers{}},
                      {"group/deeper/floats", std::vector<float>{1.5F}},
                      {"doubles", std::vector<double>{0.1, 0.2}},
                      {"texts", std::vector<std::string>{"a", ""}},
                      {"no texts", std::vector<std::string>{}},
                      {"no rows", Matrix{}},
                      {"matrix", Matrix{2, {1, 2, 3, 4, 5, 6}}},
                      {"link", Link{"store/other.h5"}},
                      {escape_name("../a/b"), 1.0},
                      {escape_name("."), 2.0}};
  store_.write("a", record);
  EXPECT_EQ(store_.find("a"), record);
  EXPECT_EQ(store_.find("b"), std::nullopt);
}

TEST_F(StoreTest, AFileCutAtAnyByteIsAbsent) {
  for (std::size_t size = written_bytes().size(); size-- > 0;) {
    fs::resize_file(store_.path_of("a"), size);
    ASSERT_FALSE(store_.find("a")) << size;
  }
}

TEST_F(StoreTest, AFileWithAFlippedBitInAnyByteIsAbsent) {
  const std::string whole = written_bytes();
  for (std::size_t at = 0; at < whole.size(); ++at) {
    std::string damaged = whole;
    damaged[at] = static_cast<char>(damaged[at] ^ (1 << (at % 8)));
    overwrite(damaged);
    ASSERT_FALSE(store_.find("a")) << at;
  }
}

TEST_F(StoreTest, AnotherTasksFileIsAbsent) {
  store_.write("a", small_);
  fs::rename(store_.path_of("a"), store_.path_of("b"));
  EXPECT_FALSE(store_.has("b"));
}

TEST_F(StoreTest, AForeignFileInTheWayIsKept) {
  overwrite("my notes");
  store_.write("a", small_);
  EXPECT_EQ(store_.find("a"), small_);
  std::vector<std::string> contents;
  for (const auto& file : fs::directory_iterator(folder_.path()))
    contents.push_back(read_file(file));
  EXPECT_THAT(contents, testing::Contains("my notes"));
}

TEST_F(StoreTest, ANewerFormatIsRefusedAndUntouched) {
  std::string bytes = written_bytes();
  const std::size_t description = bytes.find("format 1");
  bytes.replace(description, 8, "format 2");
  const Digest checksum =
      digest_of(bytes.substr(description, 512 - description), digest_bytes(bytes.substr(512)));
  bytes.replace(bytes.find(' ') + 1, 32, checksum.hex());
  overwrite(bytes);

  EXPECT_THAT(refusal([&] { store_.find("a"); }), HasSubstr("has format 2"));
  EXPECT_THAT(refusal([&] { store_.write("a", small_); }), HasSubstr("has format 2"));
  EXPECT_EQ(read_file(store_.path_of("a")), bytes);
}

}  // namespace
}  // namespace domsweep::store
