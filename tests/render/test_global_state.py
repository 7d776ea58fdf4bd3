"""Drawing a page or a chart leaves Matplotlib, the warning filters and the locale as they were."""

import json
import subprocess
import sys

import pytest

# In a new interpreter, so that first imports count, and no backend has been chosen.
SCRIPT = """
import json, locale, sys, warnings
import matplotlib
from matplotlib.figure import Figure
import fourfold as ff

def state():
    pyplot = sys.modules.get("matplotlib.pyplot")
    return {
        "rcParams": repr(dict(matplotlib.rcParams.copy().items())),
        "backend": matplotlib.get_backend(auto_select=False),
        "figures": pyplot and pyplot.get_fignums(),
        "filters": repr(warnings.filters),
        "locale": locale.setlocale(locale.LC_ALL),
    }

result = ff.load(sys.argv[1])
matplotlib.rcParams.update({"lines.linewidth": 9, "svg.hashsalt": "mine", "savefig.bbox": "tight"})
if sys.argv[2] == "with pyplot":
    from matplotlib import pyplot
    pyplot.switch_backend("pdf")
    pyplot.figure()
states = [state()]
result.to_html()
states.append(state())
for name in result.charts:
    result.plot(name, ax=Figure().subplots())
print(json.dumps([*states, state()]))
"""


@pytest.mark.parametrize(
    ("name", "setting"), [("priced", "without pyplot"), ("multiclass", "with pyplot")]
)
def test_drawing_changes_no_global_state(made, tmp_path, name, setting):
    saved = made(name).save(tmp_path / "saved.json")
    command = [sys.executable, "-c", SCRIPT, str(saved), setting]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    before, after_page, after_plots = json.loads(run.stdout)
    assert before["figures"] == ([1] if setting == "with pyplot" else None)
    assert after_page == before
    assert after_plots == before
