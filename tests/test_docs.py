"""The manual's commands run, its YAML is read, and its links lead somewhere."""

import re
import shlex
import shutil
from importlib.util import find_spec

import numpy as np
import pytest
from support.command import ROOT, opval

from opval.known.lists import read_list

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
SMALL_SHARD = {"GTEST_TOTAL_SHARDS": "100", "GTEST_SHARD_INDEX": "0"}
MINE = "--plugin=mine.py", "--engine=mine"
FAILING = *MINE, "--case=softmax shape=4x9"
OF_UPSTREAM = "--gtests", "--benchdnn-program"
MODEL = "import torch\ntorch.nn.Linear(8, 4)(torch.randn(2, 8)).relu()\n"


def blocks(page, language):
    found = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    return [text for name, text in found if name == language]


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    lines += [line[2:] for line in "".join(blocks(page, "")).splitlines() if line[:2] == "$ "]
    for words in (shlex.split(line, comments=True) for line in lines if "|" not in line):
        if words[:1] == ["opval"]:
            yield [re.sub(r"^--time=\d+$", "--time=1", word) for word in words[1:]]


@pytest.fixture
def folder(tmp_path, libdnnl):
    """With the files that the manual takes its reader to have."""
    shutil.copytree(ROOT / "docs/examples", tmp_path, dirs_exist_ok=True)
    (tmp_path / "build/src").mkdir(parents=True)
    (tmp_path / "build/src/libdnnl.so.3").symlink_to(libdnnl)
    (tmp_path / "infer.py").write_text(MODEL)
    (tmp_path / "mine.py").write_text(blocks(ROOT / "docs/getting-started.md", "python")[0])
    np.save(tmp_path / "logits.npy", np.linspace(-9, 9, 8000, dtype="f4").reshape(8, 1000))
    for name in ("golden.bin", "out.bin"):
        np.ones((4, 130), "f2").tofile(tmp_path / name)
    return tmp_path


@pytest.mark.parametrize("page", [p for p in PAGES if any(commands(p))], ids=lambda p: p.stem)
def test_commands_run(page, folder):
    for words in commands(page):
        if not find_spec("torch") and {"--torch", "--engine=torch"} & set(words):
            continue
        saved = re.findall(r"--from=(\S+)", " ".join(words)) + words[1:] * (words[0] == "diff")
        for name in saved:
            opval(*FAILING, f"--jsonl={name}", cwd=folder)
        if any(word.startswith(OF_UPSTREAM) for word in words):
            words.append("--help")  # which still refuses a flag that does not exist
        is_long = any(re.match(r"--(batch|benchdnn)=", word) for word in words)
        is_saved = any(word.startswith("--jsonl") for word in words)
        finished = opval(*words, cwd=folder, **(SMALL_SHARD if is_long and not is_saved else {}))
        needs_card = re.search("=(cuda|ascend)", " ".join(words))
        assert finished.code != 2 or (needs_card and "cannot start" in finished.err), finished.err


def test_the_first_kernel_fails_until_it_is_mended(folder):
    flags = *MINE, "--test=", "--batch=softmax"
    assert opval(*flags, cwd=folder).code == 1
    source = folder / "mine.py"
    shifted = "exp(src - src.max(case.axis, keepdims=True, initial=-np.inf))"
    source.write_text(source.read_text().replace("exp(src)", shifted))
    assert opval(*flags, cwd=folder).code == 0


@each_page
def test_yaml_is_read(page, folder):
    for text in blocks(page, "yaml"):
        (path := folder / "example.yaml").write_text(text)
        if "known_failures:" in text:
            assert read_list(path).entries
        elif "cases:" in text and "golden:" not in text:
            assert opval("--list", f"--batch={path}").code == 0


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), (path, anchor)


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in PAGES[2:] if f"docs/{page.name}" not in readme] == []
