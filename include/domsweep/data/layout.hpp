#pragma once

#include <string>
#include <vector>

namespace domsweep::data {

/// How a file was understood, so that no guess goes unseen.
struct Layout {
  struct Field {
    std::string role;    ///< Such as "text".
    std::string column;  ///< As shown: a name in quotes, or "column 2".
    bool is_from_columns_section = false;

    bool operator==(const Field&) const = default;
  };

  std::string format;  ///< Such as "CSV with commas".
  std::vector<Field> read;
  std::vector<std::string> unread;  ///< As shown.

  bool operator==(const Layout&) const = default;
};

/// A cell of a column that has no part in training, such as the user's own id. A list or an object
/// is JSON, and a column with no name is called "column 3".
struct OtherCell {
  std::string column;
  std::string value;
};

/// How a row's label counts against other labels for its text.
enum class Vote : unsigned char { none, annotator, ground_truth };

enum class OtherColumns : unsigned char {
  skip,
  keep,
  keep_with_texts,  ///< A table's text columns count among them, in their places.
};

}  // namespace domsweep::data
