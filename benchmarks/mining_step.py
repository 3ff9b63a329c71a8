"""How right mined PMI rules are on STEP files that they have never seen.

python -m benchmarks.mining_step [search|dqn] [--draws N] [--only twenty|five|wrong] [--validate]

Rules are mined in a knowledge base that holds the CTC files alone. They are then recorded in one
that holds all the other files, and what the engine infers there is compared with the key.
"""

import argparse
import random
import statistics
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import mgsm
import mgsm_mining
from benchmarks.measuring import heading, needs, row
from benchmarks.step_accuracy import STEP_DATA, read_key
from mgsm_mining.landing import as_run
from mgsm_mining.settings import METHODS

MINED = mgsm.Namespace("http://example.org/mined#")
TASKS = {
    "dimensionFace": "Dimension → face",
    "toleranceFace": "Tolerance → face",
    "datumFace": "Datum → face",
    "toleranceDatum": "Tolerance → datum",
    "toleranceDatumFace": "Tolerance → datum face",
}


@dataclass(frozen=True)
class Files:
    kb: mgsm.KnowledgeBase
    truth: dict[str, dict[str, set[str]]]
    """For each task, each subject's objects."""


@dataclass(frozen=True)
class Trial:
    f1: float
    seconds: float
    """Of `mine`: reading the graph, finding the rules and committing them."""
    rules: int
    evaluations: int
    f1_accepted: float
    """After the user has accepted whatever was only proposed."""


def prepare(folder):
    """The CTC files, and the others."""
    key = read_key()
    ctc = {path: items for path, items in key.items() if "ctc" in path.name.lower()}
    others = {path: items for path, items in key.items() if path not in ctc}
    return _files(Path(folder, "ctc"), ctc), _files(Path(folder, "others"), others)


def _files(folder, key):
    kb = mgsm.KnowledgeBase(folder)
    kb.add(*key)
    parse, truth = kb.names().parse, {task: defaultdict(set) for task in TASKS}
    for path, items in key.items():
        stem = parse(f"{path}#0").removesuffix("0>")
        for task, subject, objects in _labels(items):
            truth[task][f"{stem}{subject}>"] |= {f"{stem}{number}>" for number in objects}
    return Files(kb, truth)


def _labels(items):
    datums = [item for item in items if item["kind"] == "datum"]
    for item in items:
        yield f"{item['kind']}Face", item["entity"], item["faces"]
        labels = {label for frame in item.get("datums") or () for label in frame.split("-")}
        for datum in datums:
            if datum["label"] in labels:
                yield "toleranceDatum", item["entity"], [datum["entity"]]
                yield "toleranceDatumFace", item["entity"], datum["faces"]


def draw(truth, count, seed, wrong=0):
    """Some subjects with all their objects. A ``wrong`` one has another subject's instead."""
    chance = random.Random(seed)
    subjects = sorted(subject for subject, objects in truth.items() if objects)
    examples = {subject: truth[subject] for subject in chance.sample(subjects, count)}
    for subject in list(examples)[:wrong]:
        file = subject.partition("#")[0]
        others = [s for s in subjects if s.startswith(file) and not truth[s] & truth[subject]]
        examples[subject] = truth[chance.choice(others or subjects)]
    return examples


def trial(training, test, task, examples, method="search", seed=0):
    """Mines one task. Its rules stay in both knowledge bases until `forget`."""
    file = training.kb.path.with_name("examples.csv")
    lines = (f"{s},{o}\n" for s, objects in examples.items() for o in sorted(objects))
    file.write_text("subject,object\n" + "".join(lines))
    started = time.perf_counter()
    mined = mgsm_mining.mine(training.kb, MINED[task], file, using="step", method=method, seed=seed)
    seconds = time.perf_counter() - started
    if test is not training:
        test.kb.record(as_run(task, mined.rules, {}))
    f1 = f1_accepted = _f1(test, task, examples)
    if proposals := [rule.name for rule in mined.rules if not rule.active]:
        mgsm_mining.accept(test.kb, *proposals)
        f1_accepted = _f1(test, task, examples)
        mgsm_mining.reject(test.kb, *proposals)
    return Trial(f1, seconds, len(mined.rules), mined.evaluations, f1_accepted)


def _f1(files, task, examples):
    """Over pairs. Every inference counts, whatever its subject, unless that was an example."""
    inferred = files.kb.match(predicate=MINED[task]).select("subject", "object").rows()
    found = {pair for pair in inferred if pair[0] not in examples}
    truth = files.truth[task]
    true = {(s, o) for s, objects in truth.items() if s not in examples for o in objects}
    return 2 * len(found & true) / (len(found) + len(true))


def forget(*files):
    """Removes the mined rules, and any model, so that the next trial starts from scratch."""
    for kb in {file.kb for file in files}:
        if runs := [source.name for source in kb.sources() if source.name.startswith("run:")]:
            kb.remove(*runs)


def _report(name, trials):
    f1, seconds, rules, evaluations, accepted = zip(
        *(vars(t).values() for t in trials), strict=True
    )
    row(
        name,
        *(f"{figure(f1):.3f}" for figure in (statistics.mean, min)),
        f"{statistics.mean(accepted):.3f}",
        f"{statistics.median(rules):g}",
        f"{statistics.median(evaluations):,.0f}",
        *(f"{figure(seconds):.2f}" for figure in (statistics.median, max)),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("method", nargs="?", choices=METHODS, default="search")
    parser.add_argument("--draws", type=int, default=10)
    parser.add_argument("--only", choices=["twenty", "five", "wrong"], help="one of the tables")
    parser.add_argument("--validate", action="store_true", help="test on the other CTC items")
    arguments = parser.parse_args()
    needs(STEP_DATA)
    columns = "Mean F1", "Worst F1", "With proposals", "Rules", "Evaluations", "Seconds", "Most"
    with tempfile.TemporaryDirectory() as folder:
        training, test = prepare(folder)
        test = training if arguments.validate else test

        def run(task, count, seed, wrong=0):
            examples = draw(training.truth[task], count, seed, wrong)
            return trial(training, test, task, examples, arguments.method, seed)

        def alone(task, count, wrong=0):
            for seed in range(arguments.draws):
                forget(training, test)
                yield run(task, count, seed, wrong)

        def on_earlier_rules():
            for seed in range(arguments.draws):
                forget(training, test)
                yield [run(task, 20, seed) for task in list(TASKS)[2:]][-1]

        setting = f"{arguments.draws} draws, {arguments.method}"
        if arguments.only in (None, "twenty"):
            heading(f"20 examples, {setting}", "Task", *columns)
            for task, title in TASKS.items():
                _report(title, alone(task, 20))
            _report("The last, with the two before it as steps", on_earlier_rules())
        for table, count, wrong in ("five", 5, 0), ("wrong", 20, 3):
            if arguments.only in (None, table):
                heading(f"{count} examples, {wrong} of them wrong, {setting}", "Task", *columns)
                for task in list(TASKS)[:2]:
                    _report(TASKS[task], alone(task, count, wrong))


if __name__ == "__main__":
    main()
