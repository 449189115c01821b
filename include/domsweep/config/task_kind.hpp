#pragma once

#include <string>

namespace domsweep::config {

/// What a task's rows hold. How they are encoded, learned and scored is in jobs/problems/.
struct TaskKind {
  enum class Input : unsigned char { text, question_and_passage, image };
  enum class Label : unsigned char { one_class, any_classes, tag_for_each_word, answer_span };

  std::string name = "classification";
  Input input = Input::text;
  Label label = Label::one_class;

  bool of_questions() const { return input == Input::question_and_passage; }
  bool of_images() const { return input == Input::image; }
  bool of_tags() const { return label == Label::tag_for_each_word; }
  bool of_label_sets() const { return label == Label::any_classes; }
  bool takes_pairs() const { return input == Input::text && !of_tags(); }
  bool has_one_class_a_row() const { return label == Label::one_class; }
};

}  // namespace domsweep::config
