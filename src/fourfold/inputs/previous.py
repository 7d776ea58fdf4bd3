"""The previous value of a series, which a forecast has to beat."""

import narwhals as nw

from fourfold.inputs.dialects import Frame


def with_previous(frame: Frame) -> Frame:
    """The truth of the row before, within the cluster if there is one."""
    within = ["cluster"] if "cluster" in frame.collect_schema() else []
    frame = frame.with_columns(
        previous=nw.col("truth").shift(1).over(*within, order_by=["time", "row"])
    )
    known = ~nw.col("previous").is_null()
    return frame.with_columns(has_previous=known, previous=nw.coalesce("previous", "truth"))
