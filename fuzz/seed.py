#!/usr/bin/env python3
"""Fills corpus/TARGET/ with the inputs of the ordinary tests."""

import hashlib
import json
import re
import shlex
import tomllib
from collections.abc import Iterator
from pathlib import Path

HERE = Path(__file__).resolve().parent
TESTS = HERE.parent / "tests"


def shell() -> Iterator[str]:
    for table in TESTS.glob("cases/*.toml"):
        for group in tomllib.loads(table.read_text())["group"]:
            for verdict in ("allow", "pass", "ask", "deny"):
                yield from group.get(verdict, [])


def code() -> Iterator[str]:
    for line in shell():
        if here_document := re.match(r"(?:python3|node).*<<'EOF'\n(.*)", line, re.S):
            yield here_document[1].removesuffix("EOF")
        elif re.fullmatch(r'(python3 -c|node -e) "[^"]*"', line):
            yield shlex.split(line)[2]


def scope() -> Iterator[str]:
    for name, heading in (("issues", "Scope"), ("plans", "Changes")):
        _, *parts = re.split(r"^(====|----).*\n", (TESTS / f"data/fire/{name}.txt").read_text(), flags=re.M)
        for rule, text in zip(parts[::2], parts[1::2]):
            yield text if rule == "====" else f"## {heading}\n{text}"
    yield "src/a/b.ts\nsrc/{a,b/{c,d}}/**.ts\n**/?/*.ts"


def payload() -> Iterator[str]:
    for captures in TESTS.glob("data/hosts/*.jsonl"):
        for line in captures.read_text().splitlines():
            yield json.dumps(json.loads(line)["payload"], separators=(",", ":"))


def patch() -> Iterator[str]:
    hunk = "-export const days = 14\n+export const days = 21\n"
    for body in (
        "*** Add File: a.ts\n+new\n*** Delete File: README.md\n",
        f"*** Update File: src/loans/due.ts\n*** Move to: b.ts\n@@ days\n{hunk}*** End of File\n",
    ):
        yield f"*** Begin Patch\n{body}*** End Patch\n"
    yield f"--- a/src/loans/due.ts\t2020-01-01\n+++ b/src/loans/due.ts\n@@ -1 +1,1 @@\n{hunk}"
    yield 'diff --git "a/\\303\\251" "b/\\303\\251"\nnew file mode 100644\n--- /dev/null\n+++ "b/\\303\\251"\n@@ -0,0 +1 @@\n+a\n'
    yield "diff --git a/README.md b/a b.md\nsimilarity index 100%\nrename from README.md\nrename to a b.md\n"


def push() -> Iterator[str]:
    for width in (40, 64):
        yield f"HEAD@{{1 day ago}} {'a' * width} refs/heads/work {'0' * width}\n"
        yield f"{'a' * width} {'b' * width} refs/tags/v1\n"


for target in (shell, code, scope, payload, patch, push):
    corpus = HERE / "corpus" / target.__name__
    corpus.mkdir(parents=True, exist_ok=True)
    for text in target():
        (corpus / hashlib.sha1(text.encode()).hexdigest()).write_text(text)
