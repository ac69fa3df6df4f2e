import re
from pathlib import Path


def test_the_recipes_are_numbered_in_order_and_each_has_a_test(recipes):
    sources = "".join(path.read_text(encoding="utf-8") for path in Path(__file__).parent.glob("test_*.py"))
    tested = {int(number) for number in re.findall(r"\bcook\(\s*(\d+),", sources)}
    assert tested == set(recipes) - {0} == set(range(1, len(recipes)))
