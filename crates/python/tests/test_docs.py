"""The examples in the manual, the README and the docstrings."""

import doctest
import re
from pathlib import Path

import pytest

import widemargin as wm

CRATE_DIRECTORY = Path(__file__).parents[1]


@pytest.mark.parametrize("page", ["README.md", "../../docs/python.md"])
def test_markdown_examples_run_in_order(page, tmp_path, monkeypatch):
    text = (CRATE_DIRECTORY / page).read_text(encoding="utf-8")
    examples = re.findall(r"^```python\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    assert examples
    monkeypatch.chdir(tmp_path)
    exec(compile("\n".join(examples), page, "exec"), {"__name__": "__main__"})  # noqa: S102


@pytest.mark.parametrize("name", ["SVC", "LinearSVC", "Swarm", "minimize"])
def test_docstring_examples_pass(name):
    example = doctest.DocTestParser().get_doctest(getattr(wm, name).__doc__, vars(wm), name, "", 0)
    result = doctest.DocTestRunner().run(example)
    assert result.attempted > 0 and result.failed == 0
