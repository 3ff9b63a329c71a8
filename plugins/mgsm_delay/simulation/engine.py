"""The discrete-event engine: one run of a shop, from any state until its jobs are finished.

A job waits until its next station's in-buffer has a place, travels there and queues. A machine
takes the first in the queue if it is up and its out-buffer has a place. A breakdown suspends work.
"""

from heapq import heappop, heappush

import numpy as np
from numba import njit
from numpy.typing import NDArray

from mgsm_delay.shifts import Hours
from mgsm_delay.simulation.chance import remaining, uniform
from mgsm_delay.simulation.records import (
    BLOCKED,
    FINISH,
    MOVING,
    NOBODY,
    QUEUED,
    STORED,
    UNDECIDED,
    WORKING,
    Records,
)

Queues = NDArray[np.int64]
"""For each station and stage, the first and last job of a list that ``behind`` links."""


@njit(cache=True, nogil=True)
def run(
    stations: Records,
    steps: Records,
    links: Records,
    tables: Hours,
    outages: Hours,
    jobs: Records,
    start: float,
    seed: int,
    waits: Hours,
    log: Records,
) -> int:
    """Changes the stations and jobs, and gives the number of operations.

    ``waits`` gains each job's hours lost at each station. The run ends when the jobs that it has
    rows for are finished. The ``log``, unless it is empty, gains the visits.
    """
    queues = np.full((len(stations), QUEUED + 1, 2), NOBODY)
    # A job has at most one event. The numbers after the jobs' wake a station.
    wake = len(jobs)
    events = [(start, wake)]
    for j in range(len(jobs)):
        job = jobs[j]
        if job["step"] == UNDECIDED:
            job["step"] = _successor(steps, links, job["origin"], uniform(seed, j, 0), True)
        s = steps[job["step"]]["station"]
        due = job["since"]
        if job["stage"] == BLOCKED:
            stations[steps[job["origin"]]["station"]]["outgoing"] += 1
        elif job["stage"] == WORKING:
            stations[s]["busy"] += 1
            work = _work(steps, tables, jobs, j, seed)
            due = _end(stations, outages, s, start, work)
            waits[j, s] += due - start - work
        elif job["stage"] != STORED:
            stations[s]["inbound"] += 1
            if job["stage"] == MOVING:
                due = start + _transfer(stations, steps, tables, jobs, j, seed)
        heappush(events, (due, j))

    unfinished, operations = len(waits), 0
    while unfinished and events:
        due, j = heappop(events)
        now = max(due, start)
        if j < wake:
            job = jobs[j]
            s = steps[job["step"]]["station"]
            job["since"] = now
            if job["stage"] == WORKING:
                stations[s]["busy"] -= 1
                heappush(events, (now, wake + s))
                if len(log):
                    log[job["row"]]["ended"] = log[job["row"]]["left"] = now
                job["visits"] += 1
                job["origin"] = job["step"]
                luck = uniform(seed, j, 3 * job["visits"])
                job["step"] = _successor(steps, links, job["origin"], luck, False)
                if job["step"] == FINISH:
                    unfinished -= j < len(waits)
                    continue
                stations[s]["outgoing"] += 1
                job["stage"] = BLOCKED
                s = steps[job["step"]]["station"]
            elif job["stage"] == MOVING:
                job["stage"] = QUEUED
            _join(queues, jobs, s, j)
            heappush(events, (now, wake + s))
            continue

        s = j - wake
        station = stations[s]
        alarm = np.inf
        while (
            queues[s, QUEUED, 0] != NOBODY
            and station["busy"] < station["machines"]
            and station["busy"] + station["outgoing"] < station["out_places"]
        ):
            repaired = _end(stations, outages, s, now, 0.0)
            if repaired > now:
                alarm = repaired
                break
            j = queues[s, QUEUED, 0]
            job = jobs[j]
            queues[s, QUEUED, 0] = job["behind"]
            station["inbound"] -= 1
            station["busy"] += 1
            job["changeover"] = station["line"] != job["line"]
            station["line"] = job["line"]
            job["stage"] = WORKING
            work = _work(steps, tables, jobs, j, seed)
            due = _end(stations, outages, s, now, work)
            heappush(events, (due, j))
            if j < len(waits):
                waits[j, s] += due - work - job["since"]
            if len(log):
                job["row"] = operations
                visit = log[operations]
                visit["job"], visit["step"] = j, job["step"]
                visit["arrived"], visit["started"] = job["since"], now
            operations += 1

        for stage in (BLOCKED, STORED):
            while queues[s, stage, 0] != NOBODY:
                j = queues[s, stage, 0]
                job = jobs[j]
                if station["inbound"] >= station["in_places"]:
                    limit = job["since"] + station["patience"] if stage == BLOCKED else np.inf
                    if now < limit:
                        alarm = min(alarm, limit)
                        break
                queues[s, stage, 0] = job["behind"]
                station["inbound"] += 1
                job["stage"] = MOVING
                heappush(events, (now + _transfer(stations, steps, tables, jobs, j, seed), j))
                if j < len(waits):
                    waits[j, s] += now - job["since"]
                if stage == BLOCKED:
                    source = steps[job["origin"]]["station"]
                    stations[source]["outgoing"] -= 1
                    if queues[source, QUEUED, 0] != NOBODY:
                        heappush(events, (now, wake + source))
                    if len(log):
                        log[job["row"]]["left"] = now
        if alarm < np.inf and alarm != station["alarm"]:
            station["alarm"] = alarm
            heappush(events, (alarm, wake + s))
    return operations


@njit(cache=True)
def _successor(steps: Records, links: Records, step: int, luck: float, goes_on: bool) -> int:
    """A job that ``goes_on`` is known not to be finished, so it may have to repeat its step."""
    link, last = steps[step]["first_link"], steps[step]["last_link"]
    if goes_on and links[last]["target"] == FINISH:
        if link == last:
            return step
        luck *= links[last - 1]["cumulative"]
    while link < last and links[link]["cumulative"] <= luck:
        link += 1
    return int(links[link]["target"])


@njit(cache=True)
def _work(steps: Records, tables: Hours, jobs: Records, j: int, seed: int) -> float:
    job = jobs[j]
    step = steps[job["step"]]
    usual = max(step["setup"] * job["changeover"] + step["hours"] * job["quantity"], 1e-6)
    elapsed, job["elapsed"] = job["elapsed"], 0.0
    luck = uniform(seed, j, 3 * job["visits"] + 1)
    return float(usual * remaining(tables, step["spread"], luck, elapsed / usual))


@njit(cache=True)
def _transfer(
    stations: Records, steps: Records, tables: Hours, jobs: Records, j: int, seed: int
) -> float:
    job = jobs[j]
    station = stations[steps[job["step"]]["station"]]
    row = station["dispatch"] if steps[job["origin"]]["station"] == NOBODY else station["transfer"]
    elapsed, job["elapsed"] = job["elapsed"], 0.0
    return remaining(tables, row, uniform(seed, j, 3 * job["visits"] + 2), elapsed)


@njit(cache=True)
def _end(stations: Records, outages: Hours, s: int, now: float, work: float) -> float:
    """When a station has been up for so many hours."""
    station = stations[s]
    while station["outage"] < outages.shape[1] and outages[s, station["outage"], 1] <= now:
        station["outage"] += 1
    time = max(now, station["down_until"])
    for outage in range(station["outage"], outages.shape[1]):
        fails, repaired = outages[s, outage, 0], outages[s, outage, 1]
        if time + work < fails:
            break
        work -= max(fails - time, 0.0)
        time = max(time, repaired)
    return float(time + work)


@njit(cache=True)
def _join(queues: Queues, jobs: Records, s: int, j: int) -> None:
    """First come, first served, with the expedited before all others."""
    job = jobs[j]
    stage = job["stage"]
    ahead, behind = NOBODY, queues[s, stage, 0]
    if job["expedited"]:
        while behind != NOBODY and jobs[behind]["expedited"]:
            ahead, behind = behind, jobs[behind]["behind"]
    elif behind != NOBODY:
        ahead, behind = queues[s, stage, 1], NOBODY
    job["behind"] = behind
    if ahead == NOBODY:
        queues[s, stage, 0] = j
    else:
        jobs[ahead]["behind"] = j
    if behind == NOBODY:
        queues[s, stage, 1] = j
