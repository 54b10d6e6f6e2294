"""Dataclasses whose fields are arrays of one length, used as tables."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np

from .vectors import Array

Table = TypeVar("Table", bound=Any)


def rows_of(table: Table, rows: Array | slice) -> Table:
    return type(table)(*(column[rows] for column in vars(table).values()))


def joined(tables: Sequence[Table]) -> Table:
    return type(tables[0])(*(np.concatenate([vars(each)[name] for each in tables]) for name in vars(tables[0])))
