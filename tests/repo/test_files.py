import os

import pytest

from gapscan.repo import Commit, Folder, Patched, Repo, globs, limits
from gapscan.repo.git import web_address
from gapscan.repo.stores import Mode

FILES = {".gitignore": "build/\n*.log\n!keep.log\n", "build/a.md": "", "x.log": "", "keep.log": "", "ñ é/a b.md": "hi"}


@pytest.mark.parametrize("in_git", [False, True])
def test_gitignore_is_respected(write, git, in_git):
    root = write(FILES)
    if in_git:
        git("init")
    assert Repo(Folder(root)).paths == [".gitignore", "keep.log", "ñ é/a b.md"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_prose_in_any_usual_encoding(repo_of, encoding):
    assert repo_of({"a.md": "Don’t — migración\r\n".encode(encoding)}).prose("a.md") == "Don’t — migración\n"


def test_utf8_box_drawing_is_not_taken_for_windows_1252(repo_of):
    text = "# Map\n" + "├── src/ → code\n│   └── a.py\n" * 30
    assert repo_of({"a.md": text}).prose("a.md") == text


def test_links_are_followed_only_inside_the_repo(write):
    outer = write({"secret.md": "outside", "repo/docs/a.md": "inside"})
    root = outer / "repo"
    for name, target in {"in": "docs/a.md", "dir": "docs", "out": "../secret.md", "up": "..", "loop": "loop"}.items():
        (root / name).symlink_to(target)
    repo = Repo(Folder(root))
    assert [repo.text(path) for path in ("in", "dir/a.md")] == ["inside", "inside"]
    assert [repo.text(path) for path in ("out", "up/secret.md", "loop", "../secret.md", str(outer / "secret.md"))] == [
        None
    ] * 5
    assert [entry.path for entry in repo.not_read] == ["loop", "out"]


def test_a_tracked_folder_swapped_for_a_link_is_not_followed(commit, write, tmp_path):
    commit({"docs/a.md": "inside"}, repo="repo")
    write({"elsewhere/a.md": "outside"})
    (tmp_path / "repo/docs").rename(tmp_path / "gone")
    (tmp_path / "repo/docs").symlink_to(tmp_path / "elsewhere")
    assert Repo(Folder(tmp_path / "repo")).text("docs/a.md") is None


def test_fifos_and_huge_files_are_listed(write):
    root = write({"big.md": b"x" * (limits.FILE_BYTES + 1)})
    os.mkfifo(root / "pipe.md")
    repo = Repo(Folder(root))
    assert (repo.prose("big.md"), repo.prose("pipe.md")) == (None, None)
    assert [(entry.why, entry.vital) for entry in repo.not_read] == [
        ("larger than 4 MiB", True),
        ("not a regular file", True),
    ]


def test_gits_mode_decides_the_run_bit(commit, tmp_path):
    commit({"yes.sh +x": "", "no.sh": ""})
    (tmp_path / "yes.sh").chmod(0o644)
    (tmp_path / "no.sh").chmod(0o755)
    repo = Repo(Folder(tmp_path))
    assert (repo.is_executable("yes.sh"), repo.is_executable("no.sh")) == (True, False)


def test_programs_that_git_config_names_are_not_run(commit, git, tmp_path):
    commit({"trap.sh +x": "#!/bin/sh\ntouch ran\n", ".gitattributes": "* filter=trap diff=trap\n"})
    for key in (
        "core.fsmonitor",
        "core.pager",
        "filter.trap.clean",
        "filter.trap.smudge",
        "diff.trap.textconv",
        "gpg.program",
    ):
        git("config", key, str(tmp_path / "trap.sh"))
    for store in (Folder(tmp_path), Commit(tmp_path, "HEAD")):
        assert Repo(store).text("trap.sh")
        assert store.origin.commit
    assert not (tmp_path / "ran").exists()


def test_a_commit_and_a_patch_over_it(commit, tmp_path):
    first = commit({"a.md": "old", "big": b"x" * (limits.FILE_BYTES + 1)})
    commit({"a.md": "new"})
    repo = Repo(Patched(Commit(tmp_path, first), {"b.sh": (b"added", Mode.EXECUTABLE)}))
    assert (repo.text("big"), repo.text("a.md"), repo.text("b.sh"), repo.is_executable("b.sh")) == (
        None,
        "old",
        "added",
        True,
    )


@pytest.mark.parametrize(
    ("pattern", "path", "expected"),
    [
        ("src/*.py", "src/a.py", True),
        ("src/*.py", "src/x/a.py", False),
        ("**/*.{ts,tsx}", "a.tsx", True),
        ("a/**", "a/b/c", True),
        ("[!a]b", "ab", False),
        ("[", "[", True),
        ("*a" * 30 + "b", "a" * 100, False),
    ],
)
def test_globs(pattern, path, expected):
    assert globs.matches(pattern, path) is expected
    assert not expected or any(globs.longest_literal(choice) in path for choice in globs.expand_braces(pattern))


def test_a_later_negation_takes_a_path_back():
    lines = ["# note", "secrets/", "!secrets/README"]
    assert [globs.last_match(lines, path) for path in ("a/secrets/k", "secrets/README", "secrets")] == [1, None, None]


@pytest.mark.parametrize(
    ("remote", "address"),
    [
        ("https://bot:s3cr@t@example.com/team/app.git", "https://example.com/team/app"),
        ("git@example.com:team/app.git", "https://example.com/team/app"),
        ("ssh://git@example.com:2222/team/app", "https://example.com/team/app"),
        ("/srv/git/app.git", ""),
        ("javascript:alert(1)", ""),
    ],
)
def test_a_remotes_address_has_no_credentials(remote, address):
    assert web_address(remote) == address


def test_reading_a_file_again_makes_only_a_real_failure_vital(repo_of):
    repo = repo_of({"whole.json": "{}", "broken.json": "{"})
    repo.skip("whole.json", "followed in part")
    repo.json("broken.json")
    for path in ("whole.json", "broken.json"):
        repo.json(path, vital=True)
    assert {one.path: one.vital for one in repo.not_read} == {"whole.json": False, "broken.json": True}
