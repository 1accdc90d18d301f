"""Write a chart to disk: the picture, its numbers, and how it was made."""

import csv
import io
import json
import platform
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import matplotlib.pyplot as plt
import torch

from .charts import COLUMNS, Chart
from .style import RC


def write(chart: Chart, folder: Path, seed: int, device: torch.device) -> None:
    """NAME.png, .pdf, .csv and .json, each whole or not at all."""
    files = {".csv": _csv(chart).encode(), ".json": _record(chart, seed, device).encode()}
    with plt.rc_context(RC):
        figure = chart.draw()
        for kind in ("png", "pdf"):
            picture = io.BytesIO()
            figure.savefig(picture, format=kind, dpi=200)
            files[f".{kind}"] = picture.getvalue()
        plt.close(figure)
    # A rename within one file system is atomic, so the drafts are made inside `folder`.
    with TemporaryDirectory(dir=folder, prefix=".draft-") as drafts:
        for suffix, content in files.items():
            Path(drafts, suffix).write_bytes(content)
        for suffix in files:
            Path(drafts, suffix).replace(folder / f"{chart.name}{suffix}")


def _csv(chart: Chart) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([COLUMNS, *chart.rows()])
    return text.getvalue()


def _record(chart: Chart, seed: int, device: torch.device) -> str:
    versions = {name: version(name) for name in ("bsgd", "torch", "numpy", "matplotlib")}
    record = {
        "figure": chart.name,
        "seed": seed,
        "device": torch.cuda.get_device_name(device) if device.type == "cuda" else str(device),
        "versions": versions | {"python": platform.python_version()},
        "parameters": chart.record,
        "diverged_at": {
            f"{panel.title}: {curve.label}": curve.diverged_at.tolist()
            for panel in chart.panels
            for curve in panel.curves
            if len(curve.diverged_at)
        },
    }
    return json.dumps(record, indent=2, ensure_ascii=False) + "\n"
