"""The architecture's rules (docs/architecture.md)."""

import graphlib
import re
from collections import defaultdict

from harness import ROOT

SOURCES = {path.relative_to(ROOT).as_posix().removeprefix("src/"): path.read_text()
           for top in ("src", "analysis") for path in (ROOT / top).rglob("*.[ch]")}


def users(pattern, outside=()):
    return sorted(name for name, text in SOURCES.items()
                  if re.search(pattern, text) and not name.startswith(outside))


def test_no_folders_include_each_other_in_a_circle():
    includes = defaultdict(set)
    for name, text in SOURCES.items():
        folder = name.rpartition("/")[0]
        includes[folder] |= set(re.findall(r'#include "([\w/]+)/', text)) - {folder}
    order = list(graphlib.TopologicalSorter(includes).static_order())  # raises on a circle
    assert order.index("core") < order.index("study") < order.index("api")


def test_the_command_line_includes_only_the_public_header_and_its_own():
    included = {header for name, text in SOURCES.items() if name.startswith("cli/")
                for header in re.findall(r'#include "(.+)"', text)}
    assert {header for header in included if not header.startswith("cli/")} == {"spectrial.h"}


def test_public_functions_are_defined_in_the_api_folder_alone():
    assert users(r"\n\w[\w *]*\bspectrial_\w+\([^;{]*\)\n\{", outside=("api/",)) == []


def test_the_analysis_reads_saved_results_only():
    assert [name for name in users(r'#include "(study|explore|pipeline|methods|parallel|model)/')
            if name.startswith("analysis/")] == []


def test_mpi_and_netcdf_each_have_one_home():
    assert users(r"<mpi\.h>|\bMPI_[A-Z][a-z_]+\(", outside=("parallel/",)) == []
    assert users(r"<netcdf", outside=("store/",)) == []


def test_no_file_that_another_program_may_cut_short_is_mapped():
    """The journal is under the folder's lock, and the shared cohort has no name."""
    assert users(r"\b(mmap|g_mapped_file_new\w*)\(") == [
        "parallel/share_cohort.c", "store/journal.c"]


def test_only_the_command_line_prints_or_exits():
    assert users(r"\b(printf|puts|perror|exit|_exit|g_print|g_printerr)\(|\bstd(out|err)\b",
                 outside=("cli/",)) == []


def test_nothing_branches_on_a_methods_name():
    names = [re.search(r'\.name = "([\w-]+)"', text)[1] for text in SOURCES.values()
             if re.search(r"\nconst Method method_\w+ =", text)]
    assert len(names) == (ROOT / "src/methods/methods.def").read_text().count("METHOD(")
    assert users(f'(cmp|equal|same_name|method_find|has_prefix)\\([^;]*"({"|".join(names)})"') == []


def test_every_call_that_stands_for_a_command_prepares_openblas_and_gsl():
    bodies = re.findall(r"\)\n\{\n(.*)", SOURCES["api/commands.c"])
    assert set(bodies) == {"    USE_LIBRARIES;"}
