"""`mgsm add` and `mgsm delay predict` as whole processes, from a small log to a million rows."""

import tempfile
from pathlib import Path

from benchmarks.measuring import MGSM, SHARED_DATA, heading, process, row
from mgsm_delay import example
from mgsm_delay.simulation.generating import JobShop, simulate

SHOPS = {
    "Simulated, small": JobShop(),
    "Simulated, a million events": JobShop(orders=36_000, machines=100),
    "Simulated, a million rows": JobShop(orders=144_000, machines=100),
}


def measure(name: str, files: list[Path], folder: Path) -> None:
    kb = "--kb", folder / "kb"
    add, predict = process(MGSM, *kb, "add", *files), process(MGSM, *kb, "delay", "predict")
    size = sum(file.stat().st_size for file in files)
    peak = max(add.peak_bytes, predict.peak_bytes)
    times = (f"{cost.seconds:.1f} s" for cost in (add, predict))
    row(name, f"{size / 1e6:.1f} MB", *times, f"{peak / 1e9:.1f} GB")


def main() -> None:
    heading("From files to forecasts", "Log", "Size", "Add", "Train and predict", "Peak memory")
    for name, design in SHOPS.items():
        with tempfile.TemporaryDirectory() as scratch:
            folder, history = Path(scratch), simulate(7, design)
            (log := example.as_log(history)).write_csv(folder / "log.csv")
            example.as_orders(history).write_csv(folder / "orders.csv")
            title = f"{name}: {log.height:,} rows, {history.events.height:,} events"
            measure(title, [folder / "log.csv", folder / "orders.csv"], folder)
    for name in "Production_Data.csv", "BPI_Challenge_2012.xes.gz":
        if (file := SHARED_DATA / "delay" / name).exists():
            with tempfile.TemporaryDirectory() as scratch:
                measure(name, [file], Path(scratch))


if __name__ == "__main__":
    main()
