import re

from support.public_data import ROOT


def test_no_layer_reaches_upwards():
    layers = re.findall(r"^domsweep_layer\((\w+)", (ROOT / "CMakeLists.txt").read_text(), re.M)
    for number, layer in enumerate(layers):
        folders = [ROOT / layer, ROOT / "src" / layer, ROOT / "include" / "domsweep" / layer]
        text = "".join(file.read_text() for folder in folders for file in folder.rglob("*.[ch]*"))
        used = set(re.findall(r'#include "(?:domsweep/)?(\w+)/', text)) & set(layers)
        assert layer in used
        assert used <= set(layers[: number + 1]), layer
