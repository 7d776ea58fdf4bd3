"""A report's decision, which can also be applied to new rows."""

from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from fourfold.analyses.decision import result as results
from fourfold.analyses.decision.rules import flags
from fourfold.engine.memory import ArraySource
from fourfold.engine.ranking import in_precision
from fourfold.engine.rows import Array
from fourfold.errors import InputError, first_few
from fourfold.io.opening import open_table
from fourfold.io.table import Kind, Request
from fourfold.measures.result import Label
from fourfold.prepare.fresh import (
    class_columns,
    from_confidence,
    from_logits,
    is_table,
    positive_labels,
    read_fresh,
)
from fourfold.prepare.labels import Classes
from fourfold.prepare.result import Derivation
from fourfold.prepare.vectors import score_matrix
from fourfold.records import record
from fourfold.tasks.multiclass.cost import with_cheapest_class


@record
class Decision(results.Decision):
    """What `report.decision` returns. Its fields are those of the JSON."""

    column: str = "score"
    """The name of the column that held the model's output."""
    labels: tuple[Label | None, ...] = (0, 1)
    """The classes. For a binary task, the negative one and then the positive one."""
    places: tuple[int, ...] = ()
    """Where each class stood among the score columns that the report read."""
    derivation: Derivation | None = None
    """How the report computed the score, where no column held it."""

    def apply(
        self,
        data: Any = None,
        *,
        score: Any = None,
        prediction: Any = None,
        confidence: Any = None,
        **prices: Any,
    ) -> Array:
        """Which new rows the rule flags, as booleans; else their classes or shifted predictions.

        `data` is the scores themselves, or a path, frame or dict with the columns that the report
        read. `score`, and each price that differs by row, can also be given as values or as
        another column's name: a price by its own name (`miss=`) or by its column's (`amount=`).
        Where the report read a confidence, or two logits, new rows need both columns too.
        """
        if self.derivation and self.derivation.method == "confidence":
            sure = score if confidence is None else confidence
            scores = from_confidence(self.derivation, self.labels, data, prediction, sure)
            return self._flags(data, scores, self._given_prices(prices))
        if confidence is not None and self.counts:
            raise InputError("The report read no confidence.", fix="pass the columns that it read.")
        output = prediction if score is None else score
        if data is not None and not is_table(data):
            if output is not None:
                raise InputError("The scores were given twice.", fix="pass them once.")
            data, output = None, data
        if data is None and output is None:
            raise InputError("There are no rows to apply the rule to.", fix="pass their scores.")
        given = self._given_prices(prices)
        if self.counts and np.shape(output)[:1] == (0,):
            return np.zeros(0, dtype=bool)
        if self.places:
            packed = self.column if output is None else output
            classes = Classes.of(self.labels, self.labels)
            matrix = score_matrix(open_table(data), packed, classes, self.places)
            output = output if matrix is None else matrix
        if self.matrix:
            return self._classes(data, output)
        if self.derivation:
            output = from_logits(self.derivation, self.places, data, output)
        output = self.column if output is None else output
        if self.counts is None:
            predicted: Array = _read(data, output, Kind.NUMBER, "prediction")["output"]
            if self.rule == "constant":
                return np.full(len(predicted), self.constant)
            return predicted + (self.shift if self.rule == "shifted" else 0.0)
        if self.alternative("predictions"):
            return self._from_labels(data, output)
        return self._flags(data, output, given)

    def _given_prices(self, prices: dict[str, Any]) -> dict[str, Any]:
        """Each price that differs by row: as given, or else its column's name."""
        known = [*self.row_prices, *filter(None, self.row_prices.values())]
        if unknown := [name for name in prices if name not in known]:
            raise InputError(
                f"The rule takes no {first_few(unknown)}.",
                fix=f"pass only {first_few(['score', *dict.fromkeys(known)], 12)}.",
            )
        return {
            name: prices.get(name, prices.get(column or name, column))
            for name, column in self.row_prices.items()
        }

    def _flags(self, data: Any, scores: Any, prices: dict[str, Any]) -> Array:
        if np.shape(scores)[1:] == (2,) and self.places:
            scores = np.asarray(scores)[:, self.places[1]]
        elif np.shape(scores)[1:] == (2,) and self.labels == (0, 1):  # as from predict_proba
            scores = np.asarray(scores)[:, 1]
        flat, columns = dict(self.prices), {}
        for name, price in prices.items() if self.weighs_prices else ():
            if isinstance(price, Real):
                flat[name] = float(price)
            elif data is None and isinstance(price, str | None):
                raise InputError(
                    f"The rule weighs each row's {name.replace('_', ' ')} cost, which is missing.",
                    fix=f"pass {name}= beside the scores, or a dataframe that holds both.",
                )
            else:
                value = name if price is None else price
                columns[f"price_{name}"] = Request(value, Kind.NUMBER, f"{name} cost")
        read = _read(data, scores, Kind.NUMBER, "score", **columns)
        self._check_scale(read["output"])
        single = self.single or read["output"].dtype == np.float32
        read["output"] = in_precision(read["output"], single)
        read |= {key: read[key].astype(float) for key in columns}
        source = ArraySource({**read}, len(read["row"]))
        return source.evaluate(flags(replace(self, prices=flat, single=single), "output"))

    def _check_scale(self, scores: Array) -> None:
        chances = self.probability and self.probability.axis in ("as_given", "logit")
        if (
            self.rule == "expected_saving"
            and chances
            and not 0 <= scores.min() <= scores.max() <= 1
        ):
            raise InputError(
                "The rule reads scores as probabilities, between 0 and 1.",
                found=f"scores from {scores.min():.4g} to {scores.max():.4g}",
                fix="pass scores on the scale that the report had.",
            )

    def _from_labels(self, data: Any, labels: Any) -> Array:
        read = _read(data, labels, Kind.LABEL, "prediction")["output"]
        if self.rule != "predictions":
            return np.full(len(read), self.rule == "flag_everyone")
        return positive_labels(read, self.labels)

    def _classes(self, data: Any, scores: Any) -> Array:
        if not self.places:  # the report had labels alone
            given = self.column if scores is None else scores
            read = _read(data, given, Kind.LABEL, "prediction")["output"]
            return np.full(len(read), self.constant) if self.rule == "constant" else read
        table, columns = class_columns(
            data, scores, Classes.of(self.labels, self.labels), self.places
        )
        wanted = {f"score{i}": Request(one, Kind.NUMBER, "score") for i, one in enumerate(columns)}
        arrays = {key: values.astype(float) for key, values in read_fresh(table, wanted).items()}
        if self.rule == "constant":
            return np.full(len(arrays["row"]), self.constant)
        if self.rule == "cheapest_class":
            source = ArraySource({**arrays}, len(arrays["row"]))
            chosen = with_cheapest_class(source, list(wanted), np.array(self.matrix)).column(
                "choice"
            )
        else:
            chosen = np.argmax([arrays[key] for key in wanted], axis=0)
        labels: Array = np.array(self.labels)[chosen]
        return labels


def _read(data: Any, output: Any, kind: Kind, role: str, **prices: Request) -> dict[str, Array]:
    return read_fresh(open_table(data), {"output": Request(output, kind, role), **prices})
