import pytest

WORKSPACE = {
    "package.json": {"workspaces": ["packages/*"], "scripts": {}},
    "packages/api/package.json": {"name": "@shop/api", "scripts": {"test": "jest", "lint": "eslint ."}},
    "packages/web/package.json": {"name": "@shop/web", "scripts": {"test": "jest"}},
}
POM = "<project><build><plugins><plugin>maven-checkstyle-plugin {}</plugin></plugins></build></project>"


@pytest.mark.parametrize(
    ("makefile", "verdict"),
    [
        ("check: test\ntest:\n\t@pytest", "door"),
        ("check:\n\t-pytest", "warning"),
        ("EXE := $(shell tool suffix)\ncheck:\n\tpytest$(EXE)", "door"),
        ("check:\n\tpytest; echo done", "warning"),
        ("check:\n\tpytest | tee log", "warning"),
        (".SHELLFLAGS := -eo pipefail -c\ncheck:\n\tpytest | tee log", "door"),
        (".ONESHELL:\ncheck:\n\tpytest\n\techo done", "warning"),
        (".IGNORE:\ncheck:\n\tpytest", "warning"),
        ("TOOL ?= pytest\nRUN = $(shell which uv) run $(TOOL)\ncheck:\n\t$(RUN) \\\n\t  -q", "door"),
        ("check:\n\t$(MAKE) run TOOL=pytest\nTOOL = ls\nrun:\n\t$(TOOL)", "door"),
        ("define run\n$(1) -q\nendef\ncheck:\n\t$(call run,pytest)", "door"),
        ("check: $(addprefix test-,api)\ntest-%:\n\tpytest $*", "door"),
        ("check:\nifdef CI\n\tls\nelse\n\tpytest\nendif", "sign"),
        ("include more.mk\ncheck: included", "door"),
        ("check: check\n\t$(A)\nA = $(A) $(A)", "sign"),
        ("check:\n\tls\ntest:\n\tpytest", "sign"),
    ],
)
def test_make(project, makefile, verdict):
    files = {"Makefile": makefile, "more.mk": "included:\n\tpytest"}
    assert project(files, ci=["make check"]).verdict("check", "tests") == verdict


@pytest.mark.parametrize(("command", "verdict"), [("make -i", "warning"), ("make -k", "door"), ("make -n", "sign")])
def test_options_of_make(project, command, verdict):
    assert project({"Makefile": "all:\n\tpytest"}, ci=[command]).verdict("check", "tests") == verdict


@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("npm run build", {"package.json": {"scripts": {"prebuild": "jest", "build": "ls"}}}),
        ("yarn all", {"package.json": {"scripts": {"all": "run-s check:*", "check:unit": "jest"}}}),
        ("bun run all", {"package.json": {"scripts": {"all": "concurrently 'npm:u*'", "unit": "jest"}}}),
        ("pnpm vitest run", {"package.json": {}}),
        ("deno task ok", {"deno.json": {"tasks": {"ok": "deno test"}}}),
        ("just ci", {"justfile": 'tool := "pytest"\nci: (unit "-q")\nunit *args:\n    @{{tool}} {{args}}'}),
        ("just api::t", {"justfile": "mod api", "api.just": "alias t := unit\nunit:\n  #!/bin/sh\n  pytest"}),
        (
            "task ci",
            {"Taskfile.yml": "includes: {go: go.yml}\ntasks: {ci: {deps: ['go:u']}}", "go.yml": "tasks: {u: go test}"},
        ),
        ("mise run ci", {"mise.toml": '[tasks.ci]\ndepends = ["u:*"]', "mise-tasks/u/go": "#!/bin/sh\ngo test"}),
        ("hk check", {"hk.pkl": '["unit"] { check = "pytest {{files}}" }'}),
        ("tox -e py312", {"tox.ini": "[testenv]\ncommands =\n  lint: ruff check\n  !lint: pytest {posargs}"}),
        ("tox", {"tox.toml": 'env_list = ["unit"]\n[env.unit]\ncommands = [["pytest", "-q"]]'}),
        (
            "nox -s unit",
            {"noxfile.py": "@nox.session\ndef unit(session):\n    session.run('pytest', *session.posargs)"},
        ),
        ("inv unit", {"tasks.py": "@task\ndef unit(c):\n    c.run('pytest -q')"}),
        ("poe ci", {"pyproject.toml": '[tool.poe.tasks]\nci = ["unit"]\nunit = { cmd = "pytest" }'}),
        ("hatch run qa:unit", {"pyproject.toml": '[tool.hatch.envs.qa.scripts]\nunit = "pytest {args}"'}),
        ("pdm run unit", {"pyproject.toml": '[tool.pdm.scripts]\nunit = "pytest"'}),
        ("pixi run unit", {"pixi.toml": '[feature.qa.tasks]\nunit = "pytest"'}),
        ("composer ci", {"composer.json": {"scripts": {"ci": ["@unit"], "unit": "@php vendor/bin/phpunit"}}}),
        ("cargo unit", {".cargo/config.toml": '[alias]\nunit = "nextest run"'}),
        ("mix ok", {"mix.exs": 'defp aliases do\n[ok: ["compile", "test"]]\nend'}),
        ("bundle exec rake", {"Rakefile": "RSpec::Core::RakeTask.new(:spec)\ntask default: %i[spec]"}),
        ("./gradlew build", {"build.gradle": "plugins { id 'java' }"}),
        ("./mvnw -B verify", {"pom.xml": "<project/>"}),
        ("bash ci.sh unit", {"ci.sh": 'case "$1" in\n unit) pytest ;;\nesac'}),
        ("python ci.py", {"ci.py": "import subprocess\nsubprocess.run(['pytest'], check=True)"}),
        ("docker compose run app sh -c 'pytest -q'", {}),
    ],
)
def test_each_runner_leads_to_the_tests(project, command, files):
    control = project(files, ci=[command]).control("check", "tests")
    assert (control.verdict, control.basis) == ("door", "traced")


@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("npm test", {"package.json": {"scripts": {"test": "jest; echo done"}}}),
        ("just unit", {"justfile": "unit:\n  -pytest"}),
        ("task unit", {"Taskfile.yml": "tasks: {unit: {cmds: [{cmd: pytest, ignore_error: true}]}}"}),
        ("tox", {"tox.ini": "[testenv]\ncommands = - pytest"}),
        ("tox", {"tox.ini": "[testenv]\nignore_outcome = true\ncommands = pytest"}),
        ("./gradlew test", {"build.gradle": "test {\n  ignoreFailures = true\n}"}),
        ("mvn test -Dmaven.test.failure.ignore=true", {"pom.xml": "<project/>"}),
        ("./ci.sh", {"ci.sh +x": "#!/bin/sh\npytest\necho done"}),
    ],
)
def test_a_hop_can_lose_the_failure(project, command, files):
    assert project(files, ci=[command]).verdict("check", "tests") == "warning"


@pytest.mark.parametrize("command", ["./gradlew build -x test", "./gradlew assemble", "mvn package -DskipTests"])
def test_a_build_can_leave_the_tests_out(project, command):
    made = project({"build.gradle": "", "pom.xml": ""}, ci=[command])
    assert (made.verdict("check", "tests"), made.verdict("check", "build")) == ("sign", "door")


@pytest.mark.parametrize(
    ("plugin", "phase", "verdict"),
    [("<goal>check</goal>", "verify", "door"), ("<goal>check</goal>", "test", "sign"), ("", "verify", "sign")],
)
def test_a_maven_plugin_runs_only_at_the_phase_that_it_is_bound_to(project, plugin, phase, verdict):
    assert project({"pom.xml": POM.format(plugin)}, ci=[f"mvn {phase}"]).verdict("check", "checkstyle") == verdict


@pytest.mark.parametrize(
    ("command", "folders"),
    [
        ("pnpm -r test", ["api", "web"]),
        ("pnpm --filter @shop/web run test", ["web"]),
        ("pnpm --filter '!api' test", ["web"]),
        ("npm test -w packages/api", ["api"]),
        ("npm run test --workspaces --if-present", ["api", "web"]),
        ("yarn workspace @shop/api test", ["api"]),
        ("npx turbo run test --filter=./packages/w*", ["web"]),
        ("npx lerna run test --scope @shop/api", ["api"]),
        ("npx nx run-many -t lint test", ["api", "web"]),
        ("npx nx test web", ["web"]),
    ],
)
def test_workspace_filters_choose_the_packages(project, command, folders):
    runs = project({**WORKSPACE, "nx.json": {}}, ci=[command]).runs("jest")
    assert [run.folder for run in runs] == [f"packages/{folder}" for folder in folders]


def test_turbo_runs_what_a_task_depends_on(project):
    files = {**WORKSPACE, "turbo.json": {"tasks": {"test": {"dependsOn": ["^lint"]}}}}
    assert project(files, ci=["turbo test"]).verdict("check", "lint") == "door"


def test_the_evidence_names_every_hop_in_order(project):
    files = {
        "Makefile": "check:\n\tnpm test",
        "package.json": {"scripts": {"test": "./t.sh"}},
        "t.sh +x": "#!/bin/sh\njest",
    }
    evidence = project(files, ci=["make check"]).control("check", "tests").evidence
    assert list(dict.fromkeys(at.path for at in evidence)) == [
        ".github/workflows/ci.yml",
        "Makefile",
        "package.json",
        "t.sh",
    ]


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        ("docker build --target lint .", "door"),
        ("docker buildx bake everything", "door"),
        ("docker buildx bake image", "sign"),
        ("docker build .", "sign"),
    ],
)
def test_a_stage_of_a_dockerfile(project, command, verdict):
    files = {
        "Dockerfile": "FROM a AS lint\nRUN --mount=type=bind,target=. \\\n  ruff check\nFROM a AS image\nRUN ls",
        "docker-bake.hcl": """
            group "everything" {
              targets = ["style", "image", "everything"]
            }
            target "style" {
              target = "lint"
            }
            target "image" {
              target = "image"
            }
        """,
    }
    assert project(files, ci=[command]).verdict("check", "lint") == verdict


@pytest.mark.parametrize(("task", "verdicts"), [("ci", "door door"), ("lint", "door sign"), ("seed", "sign sign")])
def test_a_long_program_is_searched_for_the_checks_that_it_starts(project, task, verdicts):
    program = 'run(["ruff", "check"], check=True)\nrun([python, "-m", "mypy"], check=True)\n# run("black --check .")\n'
    made = project({"tools/do.py": program + "pass\n" * 3000}, ci=[f"python tools/do.py {task}"])
    assert [made.verdict("check", tool) for tool in ("ruff", "mypy", "black")] == [*verdicts.split(), "sign"]


def test_a_searched_program_runs_tasks_in_the_folders_that_it_names(project):
    program = 'const WEB = path.join(ROOT, "web");\nrunNpm(["run", "lint"], { cwd: WEB });\n// execSync\n'
    files = {"gate.mjs": program + ";\n" * 9000, "web/package.json": {"scripts": {"lint": "eslint ."}}}
    assert [run.folder for run in project(files, ci=["node gate.mjs"]).runs("eslint")] == ["web"]


@pytest.mark.parametrize(("reader", "verdict"), [("cs2pr", "door"), ("tee log", "warning")])
def test_a_reporter_passes_on_the_failure_that_is_piped_into_it(project, reader, verdict):
    assert project(ci=[f"phpcs --report=checkstyle | {reader}"]).verdict("check", "lint") == verdict
