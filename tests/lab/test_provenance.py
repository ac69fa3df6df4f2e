import os
import subprocess
import sys

import pytest

from battlesim.lab.provenance import digest_of

SOURCE = """
import functools, math, threading
import attrs, numpy

RATE = {"a": 1}
TABLE = numpy.array([1.0, 2.0])
LOCK = threading.Lock()
UNUSED = 1

@functools.cache
def helper(x):
    return x + 2 if x in {"p", "q", "r"} else math.sqrt(x)

@attrs.define
class Shop:
    counters: int = 3

    @property
    def size(self):
        return 4

def make(extra):
    def model(seed, x=5):
        # A comment.
        with LOCK:
            return [helper(x) * RATE["a"] * TABLE[0] + extra for _ in range(Shop().size)], model
    return model

model = make(6)
"""


def digest(source):
    cell = {"__name__": "notebook"}
    exec(source, cell)
    return digest_of(cell["model"])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"a": 1', '"a": 9'),
        ("2.0]", "9.0]"),
        ("x + 2", "x - 2"),
        ("sqrt", "exp"),
        ("= 3", "= 9"),
        ("return 4", "return 9"),
        ("x=5", "x=9"),
        ("make(6)", "make(9)"),
    ],
)
def test_a_change_to_anything_that_a_function_reaches_changes_its_digest(old, new):
    assert digest(SOURCE.replace(old, new)) != digest(SOURCE)


def test_comments_layout_and_unrelated_values_do_not_count():
    assert digest("\n\n" + SOURCE.replace("A comment", "Another").replace("UNUSED = 1", "UNUSED = 2")) == digest(SOURCE)


def test_it_is_the_same_in_every_process_and_follows_an_import_inside_a_function(tmp_path):
    (tmp_path / "study.py").write_text("def model():\n    from shop import model\n    return model(1)\n")

    def digest_in_process(source, hash_seed):
        (tmp_path / "shop.py").write_text(source)
        code = "import study, battlesim.lab.provenance as p; print(p.digest_of(study.model))"
        environment = os.environ | {"PYTHONHASHSEED": hash_seed}
        return subprocess.check_output([sys.executable, "-B", "-c", code], cwd=tmp_path, env=environment, timeout=60)

    first = digest_in_process(SOURCE, "1")
    assert digest_in_process(SOURCE, "2") == first != digest_in_process(SOURCE.replace("x + 2", "x + 3"), "1")
