"""Remaining-work features, which the paper lacks: what an order still needs of each station."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import splu

from mgsm_delay.paper.samples import Snapshots
from mgsm_delay.paper.state import Features, Layout, Rows, are_down
from mgsm_delay.simulation.records import FINISH
from mgsm_delay.simulation.shop import ANY_PART, ENTRY, NODE, Shop
from mgsm_delay.simulation.visits import Visits


@dataclass(frozen=True, eq=False)
class Workload:
    layout: Layout
    shop: Shop
    machines: Rows
    after: NDArray[np.float64]
    """The set-up hours and the hours a piece that each step leaves to do at each station."""

    @staticmethod
    def of(shop: Shop, layout: Layout) -> "Workload":
        """Solves after = P (work + after), where P holds the chances of the moves."""
        steps, links = shop.step_records, shop.links.filter(pl.col("target") != FINISH)
        chances = sparse.csc_array(
            (links["chance"], (links["step"], links["target"])), (len(steps), len(steps))
        )
        numbers = [shop.stations["station"].to_list().index(name) for name in layout.stations]
        is_at = steps["station"][:, None] == numbers
        work = np.hstack([is_at * steps[name][:, None] for name in ("setup", "hours")])
        after = splu(sparse.eye_array(len(steps), format="csc") - chances).solve(chances @ work)
        machines = shop.station_records["machines"][numbers]
        return Workload(layout, shop, machines, after.reshape(len(steps), 2, -1))

    def features(self, snapshots: Snapshots) -> tuple[Features, Features]:
        """The features of each row, and a rough estimate of its remaining hours.

        The estimate is the time for the fullest station to work off this order and the older ones,
        and for one job to pass through the rest of its routing.
        """
        visits, (moments, places) = snapshots.visits, snapshots.moments
        changes, amounts = self._changes(visits)
        own = snapshots.totals(changes, amounts).clip(0)
        steps = np.zeros((len(moments) + 1, amounts.shape[1]))
        np.add.at(steps, moments.searchsorted(changes["time"].to_numpy()), amounts)
        needs = (own / (0.05 * own.max(axis=1, keepdims=True) + 1e-3)).clip(0, 1)
        everyone = needs * steps.cumsum(axis=0).clip(0)[places] / self.machines
        ahead = everyone * _share_of_older(own, snapshots)
        down = needs * are_down(visits, self.layout, moments)[places]

        jobs = snapshots.mix(self.layout).sum(axis=1).clip(1) if self.shop.tracks_pieces else 1
        passage = own.sum(axis=1) / jobs
        rough = ahead.max(axis=1) + passage
        # Shares of the estimate, since the network's output is a factor on it.
        fullest = [np.sort(work, axis=1)[:, -4:] for work in (own / self.machines, ahead, everyone)]
        shares = np.column_stack([ahead, *fullest, passage]) / (rough[:, None] + 1)
        sums = [np.log1p(rough), down.sum(axis=1), needs.sum(axis=1), (down * ahead).sum(axis=1)]
        sums[-1] /= rough + 1
        features = np.column_stack([np.log1p(shares), needs, down, *sums])
        return features.astype(np.float32), rough.astype(np.float32)

    def _changes(self, visits: Visits) -> tuple[pl.DataFrame, NDArray[np.float64]]:
        """How each release and each end of a visit changes the work to do."""
        lines = visits.lines.with_columns(activity=pl.lit(ENTRY), repeat=pl.lit(0, pl.Int64))
        jobs = lines["quantity"].to_numpy()[:, None] if self.shop.tracks_pieces else 1
        entering = lines.with_columns(quantity=1.0) if self.shop.tracks_pieces else lines
        at_entry = self._left_after(entering)
        ended = visits.frame.filter(pl.col("ended").is_not_null() | pl.col("is_final"))
        left = self._left_after(ended) * ~ended["is_final"].to_numpy()[:, None]
        is_first = ended["job"].is_first_distinct().to_numpy()[:, None]
        before = np.where(is_first, at_entry[ended["line"]], np.roll(left, 1, axis=0))
        changes = [lines.select("order", time="since"), ended.select("order", time="free")]
        return pl.concat(changes), np.vstack([at_entry * jobs, left - before])

    def _left_after(self, jobs: pl.DataFrame) -> NDArray[np.float64]:
        nodes = self.shop.numbered_steps.group_by(NODE).agg(pl.col("step").min())
        pooled = nodes.filter(part=ANY_PART, repeat=0).select("activity", pooled="step")
        entry = self.shop.entries["origin"][0]  # the pooled routing's, which sorts first
        steps = (
            jobs.select(NODE)
            .join(nodes, NODE, "left", maintain_order="left")
            .join(pooled, "activity", "left", maintain_order="left")
            .select(pl.coalesce("step", "pooled", entry))
            .to_series()
            .to_numpy()
        )
        quantity = jobs["quantity"].to_numpy()[:, None]
        return np.asarray(self.after[steps, 0] + quantity * self.after[steps, 1])


def _share_of_older(own: Features, snapshots: Snapshots) -> Features:
    """Of the work at each row's moment, the share of its order and those released before it."""
    released = snapshots.visits.history.orders.filter(
        pl.col("order").is_in(snapshots.orders.implode())
    )["released"]
    rows = pl.DataFrame(own).with_columns(
        moment=snapshots.moments[1], released=released.gather(snapshots.owners)
    )
    work = pl.exclude("moment", "released")
    shares = (work.cum_sum() / (work.sum() + 1e-6)).over("moment", order_by="released")
    return rows.select(shares).to_numpy()
