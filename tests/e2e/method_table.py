"""The program's methods, with their traits and options."""

import re

from harness import ROOT, spectrial

SOURCES = "".join(path.read_text() for path in (ROOT / "src/methods").glob("*/*.c"))
TRAITS = {
    name.replace("_", "-"): set(
        re.findall(
            r"\w+", re.search(rf"Method method_{name} =.*?\.traits =(.*?),", SOURCES, re.S)[1]
        )
    )
    for name in re.findall(
        r"^METHOD\((\w+)\)", (ROOT / "src/methods/methods.def").read_text(), re.M
    )
}


def methods_with(*traits, without=()):
    assert {*traits, *without} <= set().union(*TRAITS.values()), "no method has such a trait"
    return [name for name, own in TRAITS.items() if own >= {*traits} and own.isdisjoint(without)]


def method_options():
    """Each option's method, name, allowed values and default, as the help gives them."""
    table = spectrial("run", "--help").stdout.split("Methods and their options")[1]
    found = [
        (method, *option)
        for method, text in re.findall(r"^  (\S+)(.*(?:\n    .*)*)", table, re.M)
        for option in re.findall(
            r"^    (\S+) .*\((.+), default (\S+)\)$", re.sub(r"\n {5,}", " ", text), re.M
        )
    ]
    assert len(found) == len(re.findall(r"^    \S", table.split("\n\n")[0], re.M)) > 0
    return found
