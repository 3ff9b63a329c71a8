"""What a plugin wants of a table, and what a user may have to say about one."""

from dataclasses import dataclass, replace
from typing import Literal

import polars as pl

Kind = Literal["text", "identifier", "number", "integer", "time"]

_DTYPES = {"time": pl.Datetime("us"), "number": pl.Float64(), "integer": pl.Int64()}


@dataclass(frozen=True)
class Role:
    """A column that a plugin wants."""

    name: str
    headers: tuple[str, ...] = ()
    """Its usual headers besides ``name``, the likeliest first."""
    kind: Kind = "text"
    required: bool = True
    """Whether the table must have the column. Its cells may be empty either way."""

    @classmethod
    def of(cls, name: str, headers: str, kind: Kind = "text") -> "Role":
        """An optional role, with its headers between commas."""
        return cls(name, tuple(header.strip() for header in headers.split(",")), kind, False)

    def needed(self) -> "Role":
        return replace(self, required=True)

    @property
    def is_text(self) -> bool:
        return self.kind not in _DTYPES

    @property
    def dtype(self) -> pl.DataType:
        return _DTYPES.get(self.kind, pl.String())


@dataclass(frozen=True)
class Conventions:
    """What a table may be unable to say itself. Errors name each as its command-line option."""

    decimal_mark: Literal["point", "comma"] | None = None
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    sheet: str | None = None


PART = Role.of(
    "part",
    """part number, part no, part nr, part id, part type, item number, item no, item id, item code,
    item ref no, item, material number, material no, material, sku, sku nr, sku id, product id,
    product code, product, product type, article, part desc, part description, part name, case:part,
    零件号, 零件號, 零件, 零件类型, 配件号, 配件, 备件号, 备件, 物料号, 物料编码, 物料, 产品,
    产品类型, 图号, 料号, 料號, 物料代码, 物料编号, 零件编号, 零件编码, 存货编码, 产品编码, 品号,
    teilenummer, teile nr, sachnummer, sach nr, artikelnummer, artikel nr, art nr, materialnummer,
    material nr, teil, artikel""",
    "identifier",
)
"""Where the plugins meet, so they all know it by the same headers."""
