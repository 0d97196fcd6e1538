"""The manual against the product."""

import re
import subprocess

import pytest

from harness import (BUILD, CONFIG, SOURCE, Run, environment, mpirun, needs, profreduce, start,
                     unsanitized)

PAGES = [SOURCE / "README.md", *sorted((SOURCE / "docs").glob("*.md"))]


def test_the_settings_page_has_the_codes_names_and_defaults():
    page = (SOURCE / "docs/settings.md").read_text()
    code = (SOURCE / "lib/runtime/settings.c").read_text()
    documented = re.findall(r"^\| `(PROF_\w+)` \| (?:`(.*?)` )?\| ", page, re.MULTILINE)
    assert len(documented) > 10
    assert documented == re.findall(r'\{"(PROF_\w+)", "(.*?)",', code)


@needs("cjson")
@pytest.mark.parametrize("command, heading", [([], "Options"), (["ranks"], "`profreduce ranks`"),
                                              (["diff"], "`profreduce diff`")])
def test_help_and_manual_list_the_same_options(command, heading):
    def options(words):
        return set(re.findall(r"(?<![\w-])--[a-z]+", words))
    section = (SOURCE / "docs/command.md").read_text().split(f"\n## {heading}\n")[1]
    helped = options(profreduce(*command, "--help").stdout)
    assert {"--output", "--strict"} < helped == options(section.split("\n## ")[0])


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere_and_every_page_is_listed():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name} links to {path}"
            assert not anchor or anchor in anchors(target), f"{page.name} links to {path}#{anchor}"
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


@needs("mpi")
@unsanitized("a program must be built with the same one")
def test_the_readmes_program_works(tmp_path):
    [source] = re.findall(r"```c\n(.*?)```", PAGES[0].read_text(), re.DOTALL)
    (tmp_path / "app.c").write_text(source)
    subprocess.run([CONFIG["mpicc"], "-Wall", "-Werror", f"-I{SOURCE}/include", "app.c",
                    f"-L{BUILD}/lib", f"-Wl,-rpath,{BUILD}/lib", "-lprofreduce"],
                   cwd=tmp_path, check=True)
    env = environment({"PROF_OUTPUT": "out"})
    run = Run(start(mpirun(2) + ["./a.out"], tmp_path, env), tmp_path / "out")
    assert run.status == 0 and run.regions["step/compute"]["ranks"] == 2
