"""A report's decision, which can also be applied to new rows."""

from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from fourfold.analyses.decision import result as results
from fourfold.analyses.decision.rules import GivenLabels, Outputs, rule_of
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
from fourfold.spec.aliases import Column, Columns, Data, Values


@record
class Decision(results.DecisionResult):
    """What `report.decision` returns: the recommended rule, which can `apply` itself to new rows.

    Its fields are those of the JSON, and how the report read the model's output.

    Attributes
    ----------
    rule, threshold
        The kind of rule, such as `score`, and its threshold if it has one.
    counts, reviews
        What it catches and flags on the report's rows.
    cost, saving, without_model
        Its cost and saving, free of hindsight; and the cost of the best rule that needs no model.
    alternatives
        Other rules, such as today's threshold, priced on the same rows.

    Examples
    --------
    >>> import fourfold as ff
    >>> truth, score = [0, 0, 1, 1] * 30, [0.1, 0.6, 0.4, 0.7] * 30
    >>> costs = ff.Costs(miss=10, flag=1)
    >>> decision = ff.evaluate(truth=truth, score=score, costs=costs).decision
    >>> decision.rule, decision.counts.missed
    ('score', 0)
    """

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
        data: "Data | Values | None" = None,
        *,
        score: "Columns | None" = None,
        prediction: "Column | None" = None,
        confidence: "Column | None" = None,
        **prices: "Column | float",
    ) -> Array:
        """Apply the recommended rule to new rows. It works the same on a saved report.

        Parameters
        ----------
        data
            The model's outputs themselves, or a path, frame or dict with the columns that the
            report read.
        score
            The scores, as values or as another column's name. A 2-D array is read in the column
            order that the report was given. Where the report read two logits, give both.
        prediction
            The same, where the report read labels or predicted numbers.
        confidence
            The same, where the report read a confidence beside `prediction`. Give both.
        **prices
            Each price that differs by row, as a number, values or a column's name. It goes by its
            own name (`miss=`) or by its column's (`amount=`).

        Returns
        -------
        numpy.ndarray
            For two classes, whether each row is flagged; otherwise its class or its number.

        Raises
        ------
        InputError
            If a column that the rule reads is absent, or has a missing value.

        Examples
        --------
        >>> import fourfold as ff
        >>> truth, score = [0, 0, 0, 1] * 25, [0.1, 0.2, 0.3, 0.9] * 25
        >>> report = ff.evaluate(truth=truth, score=score, costs=ff.Costs(miss=10, flag=1))
        >>> report.decision.apply([0.15, 0.95]).tolist()
        [False, True]
        """
        if self.derivation and self.derivation.method == "confidence":
            sure = score if confidence is None else confidence
            scores = from_confidence(self.derivation, self.labels, data, prediction, sure)
            return self._flags(data, scores, self._given_prices(prices))
        if confidence is not None and self.counts:
            raise InputError("The report read no confidence.", fix="pass the columns that it read.")
        output: Any = prediction if score is None else score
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
            return self._answers(_read(data, output, Kind.NUMBER, "prediction")).copy()
        if self.alternative(GivenLabels.name):  # the report had labels alone
            return self._from_labels(data, output)
        return self._flags(data, output, given)

    def _answers(self, columns: dict[str, Array], outputs: Outputs = ("output",)) -> Array:
        """The rule's answer for each row of these columns."""
        rule, source = rule_of(self), ArraySource({**columns}, len(columns["row"]))
        return rule.prepared(source, outputs).evaluate(rule.expression(outputs))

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
        needs = rule_of(self).needs
        flat, columns = {}, {}
        for name in needs.prices:
            if isinstance(price := prices[name], Real):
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
        if needs.probabilities:
            _require_probabilities(read["output"])
        is_float32 = self.single or read["output"].dtype == np.float32
        read["output"] = in_precision(read["output"], is_float32)
        read |= {key: read[key].astype(float) for key in columns}
        return replace(self, prices={**self.prices, **flat}, single=is_float32)._answers(read)

    def _from_labels(self, data: Any, labels: Any) -> Array:
        read = _read(data, labels, Kind.LABEL, "prediction")
        if rule_of(self).uses_model:
            read["output"] = positive_labels(read["output"], self.labels)
        else:
            read["output"] = np.zeros(len(read["row"]), dtype=bool)
        return self._answers(read)

    def _classes(self, data: Any, scores: Any) -> Array:
        if not self.places:  # the report had labels alone
            given = self.column if scores is None else scores
            return self._answers(_read(data, given, Kind.LABEL, "prediction"))
        table, columns = class_columns(
            data, scores, Classes.of(self.labels, self.labels), self.places
        )
        wanted = {f"score{i}": Request(one, Kind.NUMBER, "score") for i, one in enumerate(columns)}
        read = {key: values.astype(float) for key, values in read_fresh(table, wanted).items()}
        labels = np.array(self.labels)
        if rule_of(self).needs.class_scores:
            chosen: Array = labels[self._answers(read, list(wanted))]
            return chosen
        likeliest = labels[np.argmax([read[key] for key in wanted], axis=0)]
        return self._answers(read | {"output": likeliest})


def _require_probabilities(scores: Array) -> None:
    if not 0 <= scores.min() <= scores.max() <= 1:
        raise InputError(
            "The rule reads scores as probabilities, between 0 and 1.",
            found=f"scores from {scores.min():.4g} to {scores.max():.4g}",
            fix="pass scores on the scale that the report had.",
        )


def _read(data: Any, output: Any, kind: Kind, role: str, **prices: Request) -> dict[str, Array]:
    return read_fresh(open_table(data), {"output": Request(output, kind, role), **prices})
