"""What a job's results are of: its model, recipe and splits."""

import tomllib
from collections.abc import Callable, Iterator

from .exhibits import Exhibit, Folded, Listing, Plot, Section, file_name
from .results import Results

KEYS = {
    "model": ("model", "name"),
    "embedding": ("embedding", "name"),
    "recipe": ("train", "recipe"),
    "target_train": ("split", "target_train"),
    "split_seed": ("split", "seed"),
}


def title_of(axes: dict[str, object]) -> str:
    return ", ".join(f"{column} {value}" for column, value in axes.items())


def conditions(results: Results, job: str) -> dict[str, object]:
    config = tomllib.loads(results.value(f"{job}/config"))
    found = {name: config.get(section, {}).get(key) for name, (section, key) in KEYS.items()}
    if not results.table(f"{job}/inputs").where(kind="embedding"):
        del found["embedding"]
    return {name: value for name, value in found.items() if value is not None} | results.axes


def shared_subject(results: Results, job: str) -> str:
    """What all of a job's variants have in common."""
    first = results.variants(job)[0]
    shared = {k: v for k, v in conditions(first, job).items() if k not in first.axes}
    return f"With {title_of(shared)}." if shared else ""


def name_subject(exhibit: Exhibit, ending: str, subject: str) -> None:
    if isinstance(exhibit, Folded):
        for inner in exhibit.exhibits:
            name_subject(inner, ending, subject)
    elif isinstance(exhibit, Plot | Listing):
        exhibit.name += ending
        exhibit.caption += f" With {subject}."


def by_variant(
    results: Results, job: str, sections: Callable[[Results], Iterator[Section]]
) -> Iterator[Section]:
    """Each variant's sections, with every caption saying what it is of."""
    for variant in results.variants(job):
        ending = "".join(f"-{file_name(str(value))}" for value in variant.axes.values())
        subject = title_of(conditions(variant, job))
        for section in sections(variant):
            section.title += f" ({title_of(variant.axes)})" * bool(variant.axes)
            for exhibit in section.exhibits:
                name_subject(exhibit, ending, subject)
            yield section
