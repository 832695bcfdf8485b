"""What the tests of the report and its figure share."""

import csv
import html
import math
import re
from pathlib import Path
from typing import Any, Iterable, Sequence
from xml.etree import ElementTree

import numpy as np

import support


def plain(markup: str) -> str:
    return html.unescape(re.sub("<[^>]*>", "", markup))


class Page:
    def __init__(self, path: Path) -> None:
        self.path, self.text = path, path.read_text(encoding="utf-8")
        items = re.findall("<li class='(.*?)'>.*?<b>(.*?).</b>(.*?)</li>", self.text)
        self.verdicts = {topic: verdict for verdict, topic, _ in items}
        self.said = {topic: plain(text) for _, topic, text in items}
        self.attention = {topic for topic, verdict in self.verdicts.items() if verdict == "attention"}
        self.verdict = plain(re.findall("<p id='verdict'>(.*?)</p>", self.text)[0])

    def rows(self, section: str) -> list[list[str]]:
        body = re.findall(f"<section id='{section}'.*?<tbody>(.*?)</tbody>", self.text, re.S)[0]
        return [[plain(cell) for cell in re.split("<td[^>]*>", row)[1:]] for row in body.split("</tr>")[:-1]]

    def records(self, section: str) -> list[dict[str, str]]:
        head = re.findall(f"<section id='{section}'.*?<thead>(.*?)</thead>", self.text, re.S)[0]
        titles = [plain(cell) for cell in re.split("<th[^>]*>", head)[1:]]
        return [dict(zip(titles, row, strict=True)) for row in self.rows(section)]

    def edge_tips(self) -> dict[str, list[str]]:
        """With each edge's classes."""
        edges = re.findall("<path class='edge ([^']*)'[^>]*><title>(.*?)</title>", self.text)
        return {plain(tip): classes.split() for classes, tip in edges}


class Figure:
    """An SVG file's variables."""

    def __init__(self, path: Path) -> None:
        self.root: Any = ElementTree.parse(path).getroot()
        self.places, self.colours, self.labels = {}, {}, {}
        for node in self.root.iterfind(".//*[@class='node']"):
            name = node.find("{*}title").text
            self.places[name] = tuple(map(float, node.get("transform")[len("translate("):-1].split()))
            self.colours[name] = node.find("{*}circle").get("fill")
            self.labels[name] = " ".join(text.text for text in node.iterfind("{*}text"))
        self.key = [text.text for text in self.root.find(".//*[@class='legend']").iterfind(".//{*}text")]

    def nearest(self, name: str) -> str:
        others = set(self.places) - {name}
        return min(others, key=lambda other: math.dist(self.places[name], self.places[other]))


class ReportTest(support.ProgramTest):
    def report(self, model: object, data: object = None, *options: object) -> Page:
        self.hopfit("report", model, *(["--data", data] if data else []), *options, "--out", "page.html")
        return Page(self.tmp / "page.html")

    def fit_and_report(self, data: object, *options: object) -> Page:
        self.hopfit("fit", data, *options, "--out", "fit", "--force")
        return self.report("fit", data)

    def simulate(self, lattice: str, rows: int, *options: object) -> Path:
        self.hopfit("simulate", "--lattice", lattice, "--rows", rows, *options, "--out", "truth")
        return self.tmp / "truth" / ("data.hpk" if "--packed" in options else "data.csv")

    def write_rows(self, names: Iterable[str], rows: Iterable[Any], path: str = "d.csv") -> Path:
        with open(self.tmp / path, "w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([names, *rows])
        return self.tmp / path

    def write_traits(self, names: list[str], traits: int, rows: int = 1500,
                     levels: Sequence[str] = ("no", "yes")) -> Path:
        """Binary items, of which the ith measures trait i % traits."""
        random = np.random.default_rng(1)
        latent = random.normal(size=(rows, traits))[:, np.arange(len(names)) % traits]
        return self.write_rows(names, np.array(levels)[(random.logistic(size=latent.shape) < 1.5 * latent) * 1])

    def figure(self, model: str, *options: object) -> Figure:
        self.hopfit("export", model, *options, "--out", "figure.svg")
        return Figure(self.tmp / "figure.svg")
