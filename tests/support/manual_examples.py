"""Reads the examples out of the README and the manual.

In the README, the commands are the blocks of sh, and the table cells that start with `ptop`. In a
manual page, they are the literal blocks from the comment RUN to the next section. If a block starts
with "$ ", only such lines are commands, and the rest is what they print. These comments say more:

    FILE name   the next block is the text of this file
    SCREEN      the next block is a picture of the viewer that the last command opened
    KEYS a b    press these keys in that viewer, as tmux names them
    SHOWS text  the last command prints this text, or its viewer shows it, and so does the page
    STATUS n    the last command exits with n, not with 0
"""

import re
from dataclasses import dataclass, field
from pathlib import Path

ESCAPES = {
    r"\-": "-",
    r"\&": "",
    r"\(aq": "'",
    r"\(ga": "`",
    r"\(ha": "^",
    r"\(ti": "~",
    r"\e": "\\",
}


@dataclass
class Command:
    line: str
    status: int = 0
    # In order: ("KEYS", names) and ("SHOWS", text).
    steps: list[tuple[str, str]] = field(default_factory=list)
    # What the page gives as its output.
    printed: str = ""


@dataclass
class Example:
    files: dict[str, str] = field(default_factory=dict)
    commands: list[Command] = field(default_factory=list)


def unescape(line: str) -> str:
    return re.sub(r"\\\(..|\\.", lambda escape: ESCAPES[escape[0]], line)


def add_block(example: Example, text: str) -> None:
    has_prompts = text.startswith("$ ")
    for line in re.sub(r"\\\n\s*", "", text).splitlines():
        if has_prompts and not line.startswith("$ "):
            example.commands[-1].printed += line + "\n"
        elif line and not line.startswith("#"):
            example.commands.append(Command(line.removeprefix("$ ")))


def add_comment(example: Example, word: str, rest: str) -> None:
    if word == "STATUS":
        example.commands[-1].status = int(rest)
    elif word in ("KEYS", "SHOWS"):
        example.commands[-1].steps.append((word, rest))


def read_section(text: str) -> Example:
    example, word, rest = Example(), "", ""
    for part in re.finditer(
        r'^\.\\" (\w+) ?(.*?)$|^\.Bd -literal.*?\n(.*?)^\.Ed', text, re.M | re.S
    ):
        if part[1]:
            word, rest = part[1], part[2]
            add_comment(example, word, rest)
            continue
        block = unescape(part[3])
        if word == "FILE":
            example.files[rest] = block
        elif word == "SCREEN":
            example.commands[-1].printed += block
        else:
            add_block(example, block)
        word = ""
    return example


def read_page(page: Path) -> dict[str, Example]:
    """By the name after RUN."""
    sections = re.findall(
        r'^\.\\" RUN (\w+)\n(.*?)^(?=\.Sh |\.\\" RUN )', page.read_text(), re.M | re.S
    )
    return {name: read_section(text) for name, text in sections}


def read_readme(readme: Path) -> Example:
    """A block of C is the file that its first line names in a comment."""
    example = Example()
    parts = r"^```(\w*)\n(.*?)^```|\| `(ptop[^`]*)`"
    for language, block, cell in re.findall(parts, readme.read_text(), re.M | re.S):
        if cell:
            add_block(example, cell)
        elif language == "sh":
            add_block(example, block)
        elif language == "c":
            example.files[block.split()[1]] = block
    return example
