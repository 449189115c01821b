"""The default encoder follows the texts' language."""

import pytest

from support.labelled_sets import DEVELOPMENT, HELD_OUT, table, write_table
from support.models import MULTILINGUAL_MINILM, require_hub
from support.public_data import files_of
from support.study import domsweep


def tweets(language):
    return table(f"multilingual/{language}.csv.gz", "text", "label")


def is_multilingual(folder, rows):
    require_hub(MULTILINGUAL_MINILM)
    target = write_table(folder / "mine.csv", [(text, n % 2) for n, (text, _) in enumerate(rows)])
    return MULTILINGUAL_MINILM in domsweep("check", "--target", target, cwd=folder).stdout


def test_thirty_tweets_tell_the_language(tmp_path):
    for file in files_of("multilingual"):
        language = file.name.split(".")[0]
        assert is_multilingual(tmp_path, tweets(language)[:30]) == (language != "english"), language


@pytest.mark.parametrize("name", ["banking77", "sst5", "navigation", "electronics", "crises-a"])
def test_english_sets_keep_the_english_encoder(tmp_path, name):
    assert not is_multilingual(tmp_path, (DEVELOPMENT | HELD_OUT)[name]()[::40][:300])


def test_a_folder_stays_with_its_first_choice(tmp_path):
    require_hub(MULTILINGUAL_MINILM)
    write_table(tmp_path / "mine.csv", tweets("english")[:20])
    write_table(tmp_path / "b.csv", tweets("german")[:20])
    write_table(tmp_path / "c.csv", tweets("english")[20:40])

    def says_so(source, *options):
        arguments = ["select", "--target=mine.csv", "--source", source, "--budget=2", *options]
        return MULTILINGUAL_MINILM in domsweep(*arguments, cwd=tmp_path).stderr

    assert says_so("b.csv")
    assert says_so("c.csv")
    assert not says_so("b.csv", "--out=other", "--set=select.multilingual=false")
    assert not says_so("b.csv", "--out=other")
