"""A script that trains a whole ResNet-50 on a folder of pictures with biaseq, and prints what it took."""

import json
import sys
from pathlib import Path
from typing import Any

import timm  # noqa: F401 (neither loop's time includes loading a library)
import torch

from biaseq.catalog import ARCHITECTURES
from biaseq.datasets.images import ImageFiles
from biaseq.datasets.problem import Problem, Split
from biaseq.locations import data_folder
from biaseq.runs.configuration import Configuration
from biaseq.training import Run, fit
from biaseq.training.checkpoints import Checkpoint
from biaseq.training.devices import repeatable


class Stopwatch(Checkpoint):
    """Notes when each epoch has ended. After the last, a run goes on to score all of its rows."""

    def save(self, state: dict[str, Any]) -> None:
        self.seconds_trained = self.seconds
        super().save(state)


def train(folder: Path, *, precision: str, resolution: int, device: str, **recipe: int) -> dict[str, Any]:
    clock = Stopwatch(data_folder() / "run.pt")
    model = {"pretrained": False, "resolution": resolution, "precision": precision}
    spec = Configuration(profile="paper", dataset="waterbirds", model=model, settings=recipe).spec(0)
    paths = sorted(folder.glob("*/*.jpg"))
    groups = torch.arange(len(paths)) % 4
    rows = Split(ImageFiles(paths), groups // 2, groups % 2)
    problem = Problem(rows, rows.take(range(4)), rows.take(range(4)))
    prepared, new_model = ARCHITECTURES["resnet50"](problem, torch.device(device), **spec.model)
    with repeatable(small=False):
        fit(Run(spec, prepared, new_model, torch.device(device), clock))
    return {"seconds": clock.seconds_trained, "with_scores": clock.seconds, **prepared.details}


if __name__ == "__main__":
    print(json.dumps(train(Path(sys.argv[1]), precision=sys.argv[3], **json.loads(sys.argv[2]))))
