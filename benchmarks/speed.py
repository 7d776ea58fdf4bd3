"""Run every timing, one after another, and print the tables. It takes about 20 minutes.

python benchmarks/speed.py [PYTHON_WITH_EVIDENTLY]
"""

import subprocess
import sys
from pathlib import Path

PARTS = {
    "functions.py": "Functions",
    "reports.py": "`evaluate` and `compare`",
    "commands.py": "The command line",
    "scale.py": "Beyond memory",
    "page.py": "The HTML page",
}

for script, title in PARTS.items():
    print(f"\n## {title}\n", flush=True)
    peer = sys.argv[1:] if script == "page.py" else []
    if script == "page.py" and not peer:
        print("Not run: pass the python of an environment that has Evidently.")
    else:
        subprocess.run([sys.executable, Path(__file__).with_name(script), *peer], check=False)
