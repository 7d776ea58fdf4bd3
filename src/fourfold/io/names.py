"""What a column's name says that it holds, by the habits of the common modelling tools."""

import re

_PREDICTED = {"pred", "preds", "predict", "predicted", "prediction", "predictions", "forecast"}
_PREDICTED |= {"hat", "yhat", "ypred", "guess", "fitted"}
_SCORED = {"p", "score", "scores", "scored", "prob", "probs", "proba", "probability", "logit"}
_SCORED |= {"probabilities", "logits", "confidence", "conf", "risk"}
OUTPUT_WORDS = frozenset(_PREDICTED | _SCORED)

# Where a capital starts a word, or Latin letters meet another script, as in 用户ID.
_OTHER_SCRIPT = r"[^\x00-\u036f\u1e00-\u1eff]"
_WORD_BREAK = re.compile(
    rf"(?<=[a-z])(?=[A-Z])|(?<={_OTHER_SCRIPT})(?=[A-Za-z])|(?<=[A-Za-z])(?={_OTHER_SCRIPT})"
)


def words(name: str) -> list[str]:
    """A name's words in lower case: `yActual` is y and actual, and `p1` is p and 1."""
    return re.findall(r"\d+|[^\W\d_]+", _WORD_BREAK.sub(" ", name).casefold())


def is_output(name: str) -> bool:
    """Whether the name is one that a model's output would have. SAS writes I_, and SPSS $R-."""
    return bool(OUTPUT_WORDS.intersection(words(name)) or re.match(r"(I|U|EM)_|\$[A-Z]+\d*-", name))


def is_prediction(name: str) -> bool:
    """Whether it names a predicted label or number, as against a score."""
    parts = set(words(name))
    if spss := re.match(r"\$([A-Z]+)\d*-", name):  # $RC- is a confidence, $RP- a probability
        return not spss[1][1:].endswith(("C", "P", "I"))
    named = parts & _PREDICTED or re.match(r"I_|EM_CLASSIFICATION|(?i:scored labels)", name)
    return bool(named and not parts & (_SCORED - {"scored"}) and "raw" not in parts)


def stated_class(name: str | None) -> str | None:
    """The class in a name such as KNIME's `P (churn=yes)`."""
    match = re.fullmatch(r"\s*P ?\([^=]+=(.+)\)[^()]*", name or "")
    return match[1].strip() if match else None
