"""Regenerate rules/tools/generated/ from the real tools. docs/linters.md says what to install first."""

import argparse
import json
import re
import subprocess
from pathlib import Path
from typing import Any

from gapscan.repo.json_lines import parse_json

HERE = Path(__file__).resolve().parent
GENERATED = HERE.parents[1] / "rules" / "tools" / "generated"
BIOME_SECTIONS = ("assist", "formatter", "javascript", "linter")


def output(*command: str | Path, folder: Path = HERE) -> str:
    return subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True, check=True).stdout


def version(*command: str | Path) -> str:
    return re.findall(r"\d+\.\d+\.\d+", output(*command, "--version"))[0]


def save(name: str, catalogue: dict[str, Any]) -> None:
    path = GENERATED / f"{name}.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(catalogue, separators=(",", ":"), sort_keys=True) + "\n")


def ruff(_packages: Path) -> None:
    rules = [rule for rule in json.loads(output("ruff", "rule", "--all", "--output-format", "json")) if rule["code"]]
    rules = [rule for rule in rules if "Removed" not in rule["status"]]
    settings = output("ruff", "check", "--isolated", "--show-settings", __file__)
    enabled = settings.partition("linter.rules.enabled = [")[2].partition("]")[0]
    catalogue = {
        "version": version("ruff"),
        "names": {rule["code"]: rule["name"] for rule in rules},
        "preview": [rule["code"] for rule in rules if rule["preview"]],
        "default": re.findall(r"\((\w+)\)", enabled),
    }
    save("ruff", catalogue)


def clippy(_packages: Path) -> None:
    listing = output("clippy-driver", "-W", "help").replace("-", "_")
    levels = dict(re.findall(r"^ *([\w:]+) +(allow|warn|deny) ", listing, re.MULTILINE))
    groups = re.findall(r"^ *([\w:]+)  ([\w:]+(?:, [\w:]+)+)$", listing, re.MULTILINE)
    catalogue = {
        "version": version("rustc"),
        "levels": levels,
        "groups": {group: lints.split(", ") for group, lints in groups},
    }
    save("clippy", catalogue)


def golangci_lint(_packages: Path) -> None:
    linters = json.loads(output("golangci-lint", "help", "linters", "--json"))
    catalogue = {
        "version": version("golangci-lint"),
        "all": [linter["name"] for linter in linters],
        "standard": [linter["name"] for linter in linters if "standard" in linter["groups"]],
    }
    save("golangci-lint", catalogue)


def oxlint(packages: Path) -> None:
    program = packages / "node_modules/.bin/oxlint"
    categories: dict[str, dict[str, str]] = {}
    for rule in json.loads(output(program, "--rules", "--format", "json")):
        category = "type-aware " * rule["type_aware"] + rule["category"]
        categories.setdefault(rule["scope"].replace("_", "-"), {})[rule["value"]] = category
    save("oxlint", {"version": version(program), "plugins": categories})


def _biome_rules(package: Path) -> dict[str, list[str]]:
    """Each rule's group, its default severity, and what recommends it: "all" projects, a domain, or nothing."""
    schema = json.loads((package / "configuration_schema.json").read_text())
    definitions = schema.get("$defs") or schema["definitions"]
    rules = {}
    for group in sorted(definitions["Rules"]["properties"].keys() - {"all", "recommended", "preset"}):
        for name in definitions[group.capitalize()]["properties"].keys() - {"all", "recommended", "preset"}:
            told = output("node", package / "bin/biome", "explain", name).partition("Examples")[0]
            recommended = " rule is recommended" in told and group != "nursery"
            severity = re.search(r"Default severity: (\w+)", told)
            domain = re.search(r"Domains\s+- Name: (\w+)", told)
            level = severity[1] if severity else "error" if recommended else "warn"
            rules[name] = [group, level, (domain[1] if domain else "all") if recommended else ""]
    return rules


def biome(packages: Path) -> None:
    for name, package in (("biome", "@biomejs/biome"), ("biome@1", "biome1")):
        folder = packages / "node_modules" / package
        save(name, {"version": version("node", folder / "bin/biome"), "rules": _biome_rules(folder)})


def ultracite(packages: Path) -> None:
    package = packages / "node_modules/ultracite"
    presets = {}
    for path in sorted(package.glob("config/biome/*/biome.jsonc")):
        config = parse_json(path.read_text(), path.name).plain()
        presets[path.parent.name] = {key: config[key] for key in BIOME_SECTIONS if key in config}
    save("ultracite", {"version": json.loads((package / "package.json").read_text())["version"], "presets": presets})


def eslint(packages: Path) -> None:
    for package in json.loads(output("node", HERE / "eslint_presets.mjs", folder=packages)):
        save("eslint/" + package.pop("name").replace("/", "+"), package)


GENERATORS = {
    generate.__name__: generate for generate in (biome, clippy, eslint, golangci_lint, oxlint, ruff, ultracite)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tools", nargs="+", choices=sorted(GENERATORS))
    parser.add_argument("--packages", type=Path, default=HERE, help="the folder where `npm install` was run")
    arguments = parser.parse_args()
    for tool in arguments.tools:
        GENERATORS[tool](arguments.packages.resolve())
