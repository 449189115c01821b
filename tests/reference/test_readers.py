import csv
import gzip
import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import engine
from support.public_data import data_path, encoding_of, files_of, read_reviews


def read(file, encoding="utf-8"):
    return [tuple(row) for row in engine.read_rows(str(file), encoding)]


@pytest.mark.parametrize(("folder", "files"), [("sentiment5", 14), ("sentiment2", 32)])
def test_every_public_file_reads_as_python_reads_it(folder, files):
    assert len(files_of(folder)) == files
    for file in files_of(folder):
        assert read(file, encoding_of(file)) == read_reviews(file), file


def test_an_aclimdb_folder_has_ratings_and_unlabelled_reviews():
    folder = data_path("formats/aclImdb")
    ratings = {file.read_text(): file.stem.split("_")[1] for file in folder.rglob("*_*.txt")}
    assert dict(read(folder)) == {text: "" if n == "0" else n for text, n in ratings.items()}


def test_a_hugging_face_parquet_export():
    file = data_path("formats/hf_text_label.parquet")
    rows = pq.read_table(file).to_pylist()
    names = ["billing", "delivery", "product"]
    assert read(file) == [(row["text"], names[row["label"]]) for row in rows]


def test_parquet_with_dictionaries_nulls_and_several_row_groups(tmp_path):
    labels = pa.array(["x", None, "y"]).dictionary_encode()
    table = pa.table({"Label": labels, "tags": [[1], [], [2]], "text": ["a", "b", None]})
    pq.write_table(table, tmp_path / "a.parquet", row_group_size=2)
    assert read(tmp_path / "a.parquet") == [("a", "x"), ("b", ""), ("", "y")]


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_whatever_the_csv_module_writes_comes_back(tmp_path, delimiter, encoding):
    draw = random.Random(0)
    rows = [("".join(draw.choices('ab é👍,;\t"\n\\', k=40)), str(n % 3)) for n in range(3000)]
    with gzip.open(tmp_path / "a.csv.gz", "wt", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([("text", "label"), *rows])
    assert read(tmp_path / "a.csv.gz", encoding.removesuffix("-sig")) == rows


@pytest.mark.parametrize("cut", [4, 200])
def test_a_cut_gzip_file_is_an_error_and_not_a_shorter_file(tmp_path, cut):
    lines = "".join(f"{n % 2}\ttext {n}\n" for n in range(5000))
    (tmp_path / "a.tsv.gz").write_bytes(gzip.compress(lines.encode())[:-cut])
    with pytest.raises(engine.InputError, match="a.tsv.gz"):
        read(tmp_path / "a.tsv.gz")
