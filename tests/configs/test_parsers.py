"""Parser rejection, and the rules that a parser covers."""

import pytest

from gapscan.model import InstructionFile, Rule, Stage, Verdict

PY = "import yaml\nraw = yaml.safe_load(open('bot.yaml'))\n"
JS = "const raw = yaml.load(fs.readFileSync('bot.yaml'))\n"
MODEL = "class Bot(BaseModel):\n    turns: int = Field(le=10)\n"
STRICT_MODEL = MODEL + "    model_config = {'extra': 'forbid'}\n"
GO = 'type Bot struct {\n\tTurns int `yaml:"turns"`\n}\nfunc main() { d := yaml.NewDecoder(open("bot.yaml")); %s }'
RUST = (
    '#[derive(Deserialize)]\n%s\nstruct Bot {\n    turns: u32,\n}\nfn f() { serde_yaml::from_str("bot.yaml")?.turns }'
)
SCHEMA = "import jsonschema\njsonschema.validate(raw, {'properties': {'turns': {}}%s})\nraw['turns']"
BY_HAND = (
    "KNOWN = {'turns'}\nleft = set(raw) - KNOWN\nif left:\n    %s(f'unknown keys {left}; use {KNOWN}')\nraw['turns']"
)

STRICT = {
    "pydantic": ("run.py", PY + STRICT_MODEL + "Bot(**raw).turns"),
    "pydantic, inherited": (
        "run.py",
        PY
        + "class Base(BaseModel, extra='forbid'): ...\nclass Bot(Base):\n    turns: int\nBot.model_validate(raw).turns",
    ),
    "dataclass": ("run.py", PY + "@dataclass(frozen=True)\nclass Bot:\n    turns: int\nBot(**raw).turns"),
    "attrs": ("run.py", PY + "@attrs.define\nclass Bot:\n    turns: int\nBot(**raw).turns"),
    "msgspec": (
        "run.py",
        PY + "class Bot(msgspec.Struct, forbid_unknown_fields=True):\n    turns: int\nmsgspec.convert(raw, Bot).turns",
    ),
    "signature": ("run.py", PY + "def go(turns): print(turns)\ngo(**raw)"),
    "JSON Schema": ("run.py", PY + SCHEMA % ", 'additionalProperties': False"),
    "by hand": ("run.py", PY + BY_HAND % "raise ValueError"),
    "by hand, in a loop": ("run.py", PY + "for key in raw:\n    if key not in ('turns',): sys.exit(key)\nraw['turns']"),
    "ajv": (
        "run.js",
        JS + "const validate = new Ajv().compile({ properties: { turns: {} }, additionalProperties: false })\n"
        "if (!validate(raw)) throw new Error('bad')\nraw.turns",
    ),
    "zod": ("run.ts", JS + "const Bot = z.object({ turns: z.number() }).strict()\nBot.parse(raw).turns"),
    "by hand, in JavaScript": (
        "run.js",
        JS + "const KEYS = ['turns']\nfor (const key of Object.keys(raw))\n"
        "  if (!KEYS.includes(key)) throw new Error(`unknown key ${key}`)\nraw.turns",
    ),
    "Go": ("main.go", GO % "d.KnownFields(true); go(bot.Turns)"),
    "serde": ("main.rs", RUST % "#[serde(deny_unknown_fields)]"),
}
LENIENT = {
    "pydantic": ("run.py", PY + MODEL + "Bot(**raw).turns"),
    "JSON Schema": ("run.py", PY + SCHEMA % ""),
    "by hand, with a warning": ("run.py", PY + BY_HAND % "log.warning"),
    "filtered for a dataclass": (
        "run.py",
        PY + "@dataclass\nclass Bot:\n    turns: int\n"
        "Bot(**{k: v for k, v in raw.items() if k in Bot.__dataclass_fields__}).turns",
    ),
    "zod": ("run.ts", JS + "const Bot = z.object({ turns: z.number() })\nBot.parse(raw).turns"),
    "a cast": ("run.ts", JS + "interface Bot { turns: number }\n;(raw as Bot).turns"),
    "Go": ("main.go", GO % "go(bot.Turns) // d.KnownFields(true)"),
    "serde": ("main.rs", RUST % ""),
}


def rule(text):
    return Rule("id", InstructionFile("AGENTS.md", ()), 1, 1, text)


NO_STRAYS = rule("Never add unrecognised settings to `bot.yaml`.")


def repo(path, code):
    return {"bot.yaml": "turns: 3\n", path: code}


@pytest.mark.parametrize("code", STRICT.values(), ids=STRICT)
def test_a_strict_parser_is_a_door(configs, code):
    mechanism = configs(repo(*code))
    [control] = mechanism.controls(NO_STRAYS)
    assert (control.verdict, control.stage, control.evidence[-1].path) == (Verdict.DOOR, Stage.RUN, code[0])
    assert control.properties.fails_closed.is_yes
    assert [guard.control for guard in mechanism.guards()] == [control]
    assert list(mechanism.findings(())) == []


@pytest.mark.parametrize("code", LENIENT.values(), ids=LENIENT)
def test_a_lenient_parser_is_a_warning_and_a_finding(configs, code):
    mechanism = configs(repo(*code))
    assert [control.verdict for control in mechanism.controls(NO_STRAYS)] == [Verdict.WARNING]
    assert [(finding.check, finding.path) for finding in mechanism.findings(())] == [("lenient-parser", code[0])]


@pytest.mark.parametrize(
    "code",
    [
        ("run.py", PY + STRICT_MODEL + "try:\n    bot = Bot(**raw)\nexcept ValidationError:\n    bot = Bot()"),
        ("run.ts", JS + "const Bot = z.strictObject({ turns: z.number() })\nconst bot = Bot.safeParse(raw).data ?? {}"),
        ("run.py", PY + STRICT_MODEL + "raw['turns']"),
        (
            "run.py",
            PY + STRICT_MODEL + "def load(): return Bot(**raw)\ntry:\n    load().turns\nexcept Exception:\n    log()",
        ),
        ("run.py", PY + STRICT_MODEL + "Bot(**{k: v for k, v in raw.items() if k in Bot.model_fields}).turns"),
        ("main.go", GO % "d.KnownFields(true)\n\t_ = d.Decode(&bot)"),
        ("run.py", PY + "for key in raw: print(key)\nif flag not in FLAGS:\n    sys.exit('unknown option')"),
        ("run.py", PY + STRICT_MODEL + "def check(): Bot(**raw)\nraw['turns']"),
    ],
    ids=[
        "caught",
        "safeParse",
        "never applied",
        "caught by the caller",
        "filtered",
        "dropped in Go",
        "another's keys",
        "never called",
    ],
)
def test_a_strict_schema_that_stops_nothing_is_no_door(configs, code):
    assert [control.verdict for control in configs(repo(*code)).controls(NO_STRAYS)] == [Verdict.WARNING]


def test_a_strict_model_that_the_config_is_not_shown_to_reach_is_no_door(configs):
    code = PY + STRICT_MODEL + "library.configure(raw)"
    assert [control.verdict for control in configs(repo("run.py", code)).controls(NO_STRAYS)] == [Verdict.UNKNOWN]


@pytest.mark.parametrize(("name", "lists_keys"), [("by hand", True), ("serde", True), ("pydantic", False)])
def test_whether_the_error_lists_the_accepted_keys(configs, name, lists_keys):
    [guard] = configs(repo(*STRICT[name])).guards()
    assert guard.control.properties.explains.is_yes is lists_keys


def test_a_test_of_the_refusal_is_noticed(configs):
    test = "from run import Bot\ndef test_unknown_key():\n    with pytest.raises(ValueError):\n        Bot(x=1)"
    [guard] = configs({**repo(*STRICT["pydantic"]), "tests/test_run.py": test}).guards()
    assert guard.control.properties.tested.is_yes


@pytest.mark.parametrize(
    ("text", "verdicts"),
    [
        ("Keep `turns` at or below 10.", [Verdict.DOOR]),
        ("Keep `turns` at or below 5.", []),
        ("Keep `turns` at or above 10.", []),
        ("Raise an error for unsupported model settings.", []),
        ("Ignore unknown keys in the config.", []),
        ("The config must have no unknown keys.", [Verdict.DOOR]),
        ("Never edit `bot.yaml`.", []),
        ("Never add unknown keys to `other.yaml`.", []),
        ("Only use keys that the schema declares in bot.yaml.", [Verdict.DOOR]),
    ],
)
def test_which_rules_a_parser_covers(configs, text, verdicts):
    assert [control.verdict for control in configs(repo(*STRICT["pydantic"])).controls(rule(text))] == verdicts


def test_a_rule_that_rests_on_an_unread_limit_is_a_costume(configs):
    files = {"bot.yaml": "turns: 3\nmax_spend: 5\n", "run.py": PY + "raw['turns']"}
    [control] = configs(files).controls(rule("Never spend more than `max_spend`."))
    assert (control.verdict, control.evidence[-1].line) == (Verdict.COSTUME, 2)


def test_of_two_structs_with_the_key_the_one_named_as_a_config_is_its_parser(configs):
    other = '\ntype Config struct {\n\tTurns int `yaml:"turns"`\n\tName string `yaml:"name"`\n}'
    [guard] = configs(repo("main.go", GO % "go(bot.Turns)" + other)).guards()
    assert "`Config`" in guard.name
