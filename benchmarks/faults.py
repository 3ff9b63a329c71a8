"""Stops commands at random moments, and checks that the knowledge base is as before or as after.

python -m benchmarks.faults [--small-disk FOLDER]

FOLDER is on a file system of about 20 MB of its own, which is filled to a random level each time.
"""

import argparse
import os
import random
import shutil
import signal
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

import mgsm
import mgsm_step
from benchmarks.measuring import MGSM, heading, row, seconds

KILLS, FILLINGS = 50, 10
FILES = {
    "chain.nt": "".join(f"<urn:x:{n}> <urn:x:next> <urn:x:{n + 1}> .\n" for n in range(400)),
    "rule.swrl": "<urn:x:next>(?a, ?b) ^ <urn:x:next>(?b, ?c) -> <urn:x:next>(?a, ?c)",
    "demand.csv": "part,lead time,2025-01,2025-02\nA,1,3,4",
    # Only Pellet finds that the bolt is a fastener, so `reason` changes the facts.
    "cases.ttl": """@prefix : <urn:y:> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
        @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
        :bolt a [ owl:unionOf (:Metric :Inch) ] .
        :Metric rdfs:subClassOf :Fastener . :Inch rdfs:subClassOf :Fastener .""",
}


def state(folder):
    """All facts but the provenance, whose times differ."""
    facts = mgsm.KnowledgeBase(folder).match()
    facts = facts.filter(~facts["subject"].str.contains("^<(file:|urn:mgsm:(run|source|sha))"))
    return facts.height, facts.hash_rows().sum()


def size(folder):
    return sum(file.stat().st_blocks * 512 for file in folder.rglob("*"))


class Trial:
    """A command on a new copy of a knowledge base. Each also cleans up what it leaves unneeded."""

    def __init__(self, base, work, command):
        self.base, self.work, self.command = base, work, command
        self.seconds = seconds(lambda: self.start().wait())
        self.names = {state(work): "after", state(base): "before"}
        assert len(self.names) == 2, f"{command} changes nothing"
        self.outcomes = Counter()

    def start(self, before_it=lambda: None):
        shutil.rmtree(self.work, ignore_errors=True)
        shutil.copytree(self.base, self.work)
        before_it()
        return subprocess.Popen(
            [MGSM, "--kb", self.work, *self.command],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            process_group=0,
        )

    def judge(self):
        self.outcomes[self.names.get(state(self.work), "between")] += 1
        mgsm.KnowledgeBase(self.work).add_facts("next", {"a": [1]}, "<urn:x:a> <urn:x:b> {a} .")

    def report(self, last):
        row(self.command[0], *(self.outcomes[n] for n in ("before", "after", "between")), last)


def kill(trial, chance):
    slowest = 0
    for number in range(KILLS):
        process = trial.start()
        time.sleep(chance.uniform(0.3, 1.05) * trial.seconds)  # The first third is imports.
        os.killpg(process.pid, signal.SIGINT if number % 2 else signal.SIGKILL)
        slowest = max(slowest, seconds(process.communicate))
        trial.judge()
    trial.report(f"{slowest:.2f} s")


def fill(trial, chance):
    ballast, unclear = trial.work.with_name("ballast"), 0
    trial.start().wait()
    # The new manifest is written beside the old one.
    needed = max(size(trial.work) - size(trial.base), 0) + 2 * size(trial.work) // 5

    def leave_little():
        free = shutil.disk_usage(trial.work).free
        ballast.write_bytes(bytes(free - int(chance.uniform(0, needed))))

    for _ in range(FILLINGS):
        process = trial.start(leave_little)
        said = process.communicate()[1]
        unclear += bool(process.returncode) and ("No space" not in said or "Traceback" in said)
        ballast.unlink()
        trial.judge()
    trial.report(unclear)


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--small-disk", type=Path)
    disk, chance = parser.parse_args().small_disk, random.Random(0)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, text in FILES.items():
            (folder / name).write_text(text)
        mgsm.KnowledgeBase(base := folder / "base").add(*(folder / name for name in FILES))
        mgsm.KnowledgeBase(for_pellet := folder / "small").add(folder / "cases.ttl")
        [shaft] = mgsm_step.write_shaft(folder)
        commands = [("add", shaft), ("remove", folder / "rule.swrl"), ("reason",), ("run",)]
        columns = "Command", "As before", "As after", "In between"
        if disk:
            heading(f"{FILLINGS} nearly full disks each", *columns, "Unclear errors")
        else:
            heading(f"{KILLS} kills each, every other one by Ctrl-C", *columns, "Slowest stop")
        for command in commands:
            start = for_pellet if command == ("reason",) else base
            (fill if disk else kill)(Trial(start, (disk or folder) / "work", command), chance)


if __name__ == "__main__":
    main()
