import pytest

from battlesim.viewer import sources


@pytest.mark.parametrize(
    "statement",
    [
        "export let count = 0;",
        "export async function load() {}",
        "export default class {}",
        "export { a };",
        "export const { a, b } = pair;",
        'import { a as b } from "./other.js";',
        'import * as other from "./other.js";',
        'import { a } from "a-package";',
        'import "./other.js";',
    ],
)
def test_module_syntax_that_cannot_be_bundled_is_refused(statement, tmp_path, monkeypatch):
    (tmp_path / "entry.js").write_text(f"const important = 1;\n{statement}\n", encoding="utf-8")
    monkeypatch.setattr(sources, "_folder", lambda name: tmp_path)
    with pytest.raises(ValueError, match=r"entry\.js:2: cannot bundle"):
        sources.script("entry")
