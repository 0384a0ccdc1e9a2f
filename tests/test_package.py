import ast
import subprocess
import sys
from pathlib import Path

import fastseg as fs


def test_the_stub_has_the_public_names():
    stub = ast.parse(Path(fs.__file__).with_suffix(".pyi").read_text("utf-8"))
    assert ast.literal_eval(stub.body[-1].value) == sorted(fs.__all__)


def test_the_core_functions_load_numpy_alone():
    code = "import sys; old = {*sys.modules}; from fastseg import *; print(*{*sys.modules} - old)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    packages = {name.partition(".")[0] for name in loaded if "cython" not in name}
    assert packages - sys.stdlib_module_names <= {"fastseg", "numpy"}
