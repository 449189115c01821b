"""A pretrained BERT of 2 layers by 128, for benchmarks that train hundreds of models."""

NAME = "google/bert_uncased_L-2_H-128_A-2"


def small_pretrained_bert(parent):
    """As a folder, because the hub's copy has no tokenizer.json."""
    folder = parent / "bert-2x128"
    if not (folder / "tokenizer.json").exists():
        import transformers

        transformers.BertModel.from_pretrained(NAME).save_pretrained(folder)
        transformers.BertTokenizer.from_pretrained(NAME).save_pretrained(folder)
    return folder
