"""Draws the report from the reducer's results. `domsweep report` runs it."""

import argparse
from pathlib import Path

from report.page import write_report

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("results", type=Path, help="laid out as results.h5")
parser.add_argument("folder", type=Path, help="gets report.html, figures/ and tables/")
options = parser.parse_args()
write_report(options.results, options.folder)
