"""Training a whole ResNet-50, against a plain loop over a DataLoader. This needs no Jupyter."""

import json
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from biaseq.training.devices import choose_device, describe
from notebooks.studies.speed.photographs import generated_photographs
from notebooks.studies.speed.timing import Row, measurement, output_and_peak, speedup

PLAIN = "timm's plain loop"
# Each loop's script, and whether torch asks for huge pages. It reads that once, so each gets a fresh process.
LOOPS = {
    "ours": ("our_loop.py", "1"),
    PLAIN: ("plain_loop.py", "0"),
    "that loop in huge pages": ("plain_loop.py", "1"),
}


def network_speed(
    *, images: int, repeats: int, device: str, batch_size: int = 128, precision: str = "auto", **training: int
) -> list[Row]:
    """`training` holds the resolution and the epochs. `precision` is ours, and the plain loop has float32."""
    chosen, reports = choose_device(device), {name: [] for name in LOOPS}
    settings = json.dumps({**training, "batch_size": batch_size, "device": str(chosen)})
    with TemporaryDirectory() as folder:
        generated_photographs(Path(folder), images)
        for name in [*LOOPS] * repeats:
            script, huge_pages = LOOPS[name]
            command = [sys.executable, str(Path(__file__).with_name(script)), folder, settings, precision]
            with TemporaryDirectory() as cache:
                output, peak = output_and_peak(command, THP_MEM_ALLOC_ENABLE=huge_pages, BIASEQ_DATA=cache)
            reports[name].append({**json.loads(output), "peak": peak})

    seconds = {name: median(report["seconds"] for report in reports[name]) for name in LOOPS}
    ours, workload = seconds.pop("ours"), f"ResNet-50 training in {reports['ours'][0]['precision']}"
    with_scores = median(report["with_scores"] for report in reports["ours"])
    rows = [
        *(speedup(workload, peer, theirs / ours) for peer, theirs in seconds.items()),
        speedup(f"{workload}, then scored", PLAIN, seconds[PLAIN] / with_scores),
        measurement(workload, "pictures a second", images * training["epochs"] / ours),
        measurement(workload, "GB of memory at most", max(one["peak"] for one in reports["ours"]) / 1e9),
    ]
    return [{**row, "device": describe(chosen)} for row in rows]
