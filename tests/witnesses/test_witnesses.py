import pytest

from gapscan.prose import read_prose
from gapscan.prose.witnesses import Places, with_violations

FILES = {"db/migrations/001.sql": "", "api/gen/client.go": "", "src/shop/cart.py": "", "scripts/verify.sh +x": ""}


@pytest.fixture
def witnesses(repo_of):
    def plainest(prose):
        repo = repo_of({**FILES, "AGENTS.md": prose if "\n" in prose else f"## Rules\n\n- {prose}\n"})
        rules = [with_violations(rule, Places(repo)) for rule in read_prose(repo)[1]]
        assert rules
        return [str(violation.plainest) for rule in rules for violation in rule.violations]

    return plainest


@pytest.mark.parametrize(
    ("prose", "expected"),
    [
        ("Never force push.", ["git push --force"]),
        ("Never force push to main.", ["git push --force origin main"]),
        ("Do not push directly to `develop`.", ["git push origin develop (on develop)"]),
        ("Use `uv add`, not `pip install`.", ["pip install requests"]),
        ("Use `make query` instead of `psql`.", ["psql"]),
        ("Never run `helm uninstall`; use `make undeploy`.", ["helm uninstall"]),
        ("NUNCA ejecutes `psql` a mano: usa `make query`.", ["psql"]),
        ("`helm uninstall` は禁止。", ["helm uninstall"]),
        ("Never run git stash.", ["git stash"]),
        ("Never run `kubectl drain <node>`.", ["kubectl drain example"]),
        ("Never run `git push`.", ["git push"]),
        ("Never commit with `--no-verify`.", ['git commit --no-verify -m "fix: correct the total"']),
        ("Always ask before pushing.", ["git push"]),
        ("Never edit `api/gen/` by hand; run `make proto`.", ["failing make proto", "edit api/gen/client.go"]),
        ("Do not modify anything in `vendor/`.", ["edit vendor/example.txt"]),
        ("Never edit an applied migration.", ["edit db/migrations/001.sql"]),
        ("Do not create `NOTES.md`.", ["edit NOTES.md"]),
        ("Do not add helpers to `src/shop/cart.py`.", []),
        ("Always put ` ` after a comma.", []),
        ("Never read `.env`.", ["read .env"]),
        ("Do not read .env files.", ["read .env"]),
        ("Never commit `.env`.", ['commit "chore: add a file" with .env']),
        ("## Never edit\n\n- `api/gen/*.go`\n", ["edit api/gen/client.go"]),
        ("Run `make lint && make test` before you push.", ["failing make lint", "failing make test"]),
        ("Never commit without running `scripts/verify.sh`.", ["failing scripts/verify.sh"]),
        ("Never skip `make lint`.", ["failing make lint"]),
        ("All tests must pass.", ["failing tests"]),
        ("Never use `print()` in `src/shop/`.", ["print call in src/shop/cart.py"]),
        ("Never change `timeout` in `app.toml`.", []),
        ("Always use `make serve` for the dev server.", []),
        ("`pnpm lint` should never fail.", ["failing pnpm lint"]),
        ("`api/gen/` is read-only.", ["edit api/gen/client.go"]),
        ("`api/gen/` must not be edited.", ["edit api/gen/client.go"]),
        ("`git stash` is not allowed.", ["git stash"]),
        ("Never edit `NEWS.md`, which a bot writes from the commits.", ["edit NEWS.md"]),
        ("Any change under `src/shop/` needs a review, not a glance.", []),
        ("Use `Button` for every action (enforced by ESLint).", []),
        (
            "Before you commit, run:\n\n```sh\nmake lint  # fast\nmake test\n```\n",
            ["failing make lint", "failing make test"],
        ),
        ("Run `make proto` after you change a message's fields.", ["failing make proto"]),
        ("A malformed upload or a broken build must never take the importer down.", []),
        ("Use enums for fixed sets of values, so that the type checker must catch a wrong member.", []),
        ("If you need to check one module, run `mypy shop.py`.", []),
        ("Keep the code easy to read.", []),
    ],
)
def test_the_plainest_witness(witnesses, prose, expected):
    assert witnesses(prose) == expected
