"""Writes the generated parts of docs/performance.md."""

import platform
import re
from collections import defaultdict
from importlib.metadata import version
from pathlib import Path

from context import CORE_COUNT
from files import write_atomically

PAGE_PATH = Path(__file__).parents[3] / "docs" / "performance.md"
CHART_PATH = PAGE_PATH.with_suffix(".svg")


def describe_environment(widemargin_version: str) -> str:
    cpuinfo_path = Path("/proc/cpuinfo")
    cpuinfo = cpuinfo_path.read_text() if cpuinfo_path.exists() else ""
    model_name = re.search(r"model name\s*: (.*)", cpuinfo)
    processor = model_name[1] if model_name else platform.machine()
    simd = "AVX-512, " if "avx512f" in cpuinfo else "AVX2, " if "avx2" in cpuinfo else ""
    software = f"{widemargin_version} and scikit-learn {version('scikit-learn')}"
    return f"{software} on {processor} ({simd}{CORE_COUNT} cores)"


def replace_section(page: str, name: str, label: str, text: str) -> str:
    """Replaces what is between `<!-- name... -->` and `<!-- /name -->`."""
    section = re.search(rf"<!-- {name}(: [^\n]*)? -->.*?<!-- /{name} -->", page, re.DOTALL)
    if section is None:
        raise RuntimeError(f"{PAGE_PATH} has no <!-- {name} --> section")
    replacement = f"<!-- {label} -->\n\n{text}\n\n<!-- /{name} -->"
    return page[: section.start()] + replacement + page[section.end() :]


def list_environments(page: str) -> str:
    """Lists each environment once, with the suites that were measured in it."""
    suite_names = defaultdict(list)
    for name, environment in re.findall(r"<!-- ([\w-]+): ([^\n]*) -->", page):
        suite_names[environment].append(f"`{name}`")
    lines = (f"- {environment}: {', '.join(names)}." for environment, names in suite_names.items())
    return "\n".join(lines)


def update_page(suite_name: str, environment: str, text: str) -> None:
    page = PAGE_PATH.read_text(encoding="utf-8")
    page = replace_section(page, suite_name, f"{suite_name}: {environment}", text)
    page = replace_section(page, "environments", "environments", list_environments(page))
    write_atomically(PAGE_PATH, page)
