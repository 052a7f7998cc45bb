"""Declared against read."""

import pytest

BOT = "turns: 4\nspend_cap: 9\n"
BOT_JSON = '{"turns": 4, "spend_cap": 9}'
LOAD = "import yaml\nbot = yaml.safe_load(open('bot.yaml'))\n"

LOADERS_THAT_TAKE_ONLY_TURNS = {
    "at the top": {"run.py": LOAD + "print(bot['turns'])"},
    "named only in a comment and a test": {
        "run.py": LOAD + "bot['turns']  # spend_cap comes later",
        "tests/test_run.py": "assert 'spend_cap'",
    },
    "through a path and a helper": {
        "app/files.py": "def read(path):\n    with path.open() as file:\n        return yaml.safe_load(file) or {}",
        "app/run.py": "from .files import read\nAT = ROOT / 'bot.yaml'\ndef main():\n    read(AT).get('turns', 1)",
    },
    "in another module": {
        "store.py": LOAD,
        "run.py": "import store\nprint(store.bot['turns'])",
    },
    "kept on an object": {
        "run.py": """
            class Bot:
                def __init__(self, path="bot.yaml"):
                    self.options = yaml.safe_load(Path(path).read_text())
                def run(self):
                    return self.options["turns"]
        """
    },
    "as an option's default": {
        "run.py": "cli.add_argument('--plan', default='bot.yaml')\nyaml.safe_load(open(args.plan))['turns']"
    },
    "where it is installed": {"run.py": "yaml.safe_load(open('/etc/shop/bot.yaml'))['turns']"},
    "handed over by a task": {
        "Makefile": "run:\n\tpython run.py bot.yaml\n",
        "run.py": "import sys, yaml\nyaml.safe_load(open(sys.argv[1]))['turns']",
    },
    "in JavaScript": {"run.js": "const { turns } = yaml.load(fs.readFileSync(join(root, 'bot.yaml'), 'utf8'))"},
    "exported from TypeScript": {
        "src/store.ts": "export const read = async () => YAML.parse(await readFile(`${root}/bot.yaml`))",
        "src/run.ts": "import { read } from './store.js'\nconst bot = await read()\nloop(bot?.turns ?? 1)",
    },
    "exported whole": {
        "store.js": "module.exports = yaml.load(fs.readFileSync('bot.yaml'))",
        "run.js": "const bot = require('./store')\nloop(bot.turns)",
    },
    "in Go": {
        "main.go": """
            type Bot struct {
            \tTurns int `yaml:"turns"`
            }
            func main() { text, _ := os.ReadFile("bot.yaml"); yaml.Unmarshal(text, &bot); loop(bot.Turns) }
        """
    },
    "in Rust": {
        "src/main.rs": """
            #[derive(Debug, Deserialize)]
            struct Bot { turns: u32 }
            fn main() { let bot: Bot = serde_yaml::from_str(&read("bot.yaml")); repeat(bot.turns); }
        """
    },
}


@pytest.mark.parametrize("code", LOADERS_THAT_TAKE_ONLY_TURNS.values(), ids=LOADERS_THAT_TAKE_ONLY_TURNS)
def test_a_key_that_the_loader_leaves_is_unread(found, code):
    assert found({"bot.yaml": BOT, **code}, "unread-key") == [("nothing-reads", "spend_cap")]


@pytest.mark.parametrize(
    "code", ["const bot = require('./bot.json')\nloop(bot.turns)", "import bot from './bot.json'\nloop(bot.turns)"]
)
def test_imported_json_is_followed(found, code):
    assert found({"bot.json": BOT_JSON, "run.js": code}, "unread-key") == [("nothing-reads", "spend_cap")]


@pytest.mark.parametrize(
    "use",
    [
        "for key, value in bot.items(): print(key)",
        "Client(**bot)",
        "client.configure(bot)",
        "bot[wanted]",
        "page = {'bot': bot}",
        "if 'spend_cap' in bot: stop()",
        "def cap(options): return options['spend_cap']\ncap(bot)",
    ],
)
def test_a_mapping_that_is_walked_or_passed_on_is_read(found, use):
    assert found({"bot.yaml": BOT, "run.py": f"{LOAD}bot['turns']\n{use}"}, "unread-key") == []


def test_a_key_that_a_shell_script_takes_is_read(found):
    files = {"bot.yaml": BOT, "run.py": LOAD + "bot['turns']", "cap.sh": "yq .spend_cap bot.yaml"}
    assert found(files, "unread-key") == []


def test_a_nested_key_is_not_read_by_its_namesake(found):
    files = {
        "bot.yaml": "db: {host: a, timeout: 3}\nmail: {host: b, timeout: 4}\n",
        "run.py": LOAD + "dial(bot['db']['host'], bot['db']['timeout'], bot['mail']['host'])",
    }
    assert found(files, "unread-key") == [("nothing-reads", "mail.timeout")]


def test_the_entries_of_a_list_are_followed(found):
    files = {"bot.yaml": "steps:\n- {run: a, max_minutes: 3}\n", "run.py": LOAD + "for s in bot['steps']: go(s['run'])"}
    assert found(files, "unread-key") == [("nothing-reads", "steps.max_minutes")]


def test_a_shared_helper_keeps_two_files_apart(found):
    files = {
        "bot.yaml": BOT,
        "bank.yaml": "spend_cap: 1\n",
        "run.py": "def read(p): return yaml.safe_load(open(p))\n"
        "read('bot.yaml')['turns']\nread('bank.yaml')['spend_cap']",
    }
    assert found(files, "unread-key") == [("nothing-reads", "spend_cap")]


def test_a_typo_names_the_key_that_was_meant(configs):
    files = {"bot.yaml": "spend_capp: 9\n", "run.py": LOAD + "bot.get('spend_cap', 100)"}
    typo = next(configs(files).findings(()))
    assert (typo.check, typo.line, typo.fix) == ("unread-key/typo", 1, "Rename it to `spend_cap`.")


def test_a_struct_is_found_though_its_one_key_is_misspelt(found):
    code = '#[derive(Deserialize)]\nstruct Bot {\n    spend_cap: u32,\n}\nfn f() { toml::read("bot.toml").spend_cap }'
    assert found({"bot.toml": "spned_cap = 1", "main.rs": code}, "unread-key") == [("typo", "spned_cap")]


def test_a_default_export_that_is_walked_elsewhere_is_read(found):
    files = {
        "bot.json": BOT_JSON,
        "store.js": "const bot = require('./bot.json')\nloop(bot.turns)\nexport default bot",
        "run.js": "import all from './store.js'\nObject.entries(all).forEach(show)",
    }
    assert found(files, "unread-key") == []


def test_restraints_come_first(found):
    files = {"bot.yaml": "turns: 1\ncolour: red\nmax_spend: 3\n", "run.py": LOAD + "bot['turns']"}
    assert [subject for _, subject in found(files, "unread-key")] == ["max_spend", "colour"]


DECLARATIONS = {
    "pydantic": {
        "run.py": LOAD + "class Bot(BaseModel):\n    turns: int\n    spend_cap: int\nBot.model_validate(bot).turns"
    },
    "dataclass": {
        "run.py": LOAD + "@dataclass\nclass Bot:\n    turns: int\n    spend_cap: int\nloop(Bot(**bot).turns)"
    },
    "dataclass filled by hand": {
        "run.py": LOAD
        + "@dataclass\nclass Bot:\n    turns: int\n    spend_cap: int\n"
        + "made = Bot(\n    turns=bot['turns'],\n    spend_cap=bot['spend_cap'],\n)\nloop(made.turns)"
    },
    "zod on one line": {
        "run.ts": """
            const Bot = z.object({ turns: z.number(), spend_cap: z.number() }).strict()
            loop(Bot.parse(yaml.load(readFileSync("bot.yaml"))).turns)
        """
    },
    "Go": {
        "main.go": """
            type Bot struct {
            \tTurns int `yaml:"turns"`
            \tCap   int `yaml:"spend_cap"`
            }
            func main() { yaml.Unmarshal(read("bot.yaml"), &bot); loop(bot.Turns) }
        """
    },
}


@pytest.mark.parametrize("code", DECLARATIONS.values(), ids=DECLARATIONS)
def test_a_field_that_is_declared_and_never_used(found, code):
    assert found({"bot.yaml": BOT, **code}, "unread-key") == [("never-used", "spend_cap")]


def test_aliases_and_nested_models_are_respected(found):
    files = {
        "bot.yaml": "max-turns: 2\nbank: {daily_cap: 1, weeky_cap: 2}\nenv: {ANYTHING: x}\n",
        "run.py": LOAD
        + "class Bank(BaseModel):\n    daily_cap: int\n    weekly_cap: int = 0\n"
        + "class Bot(BaseModel):\n    turns: int = Field(alias='max-turns')\n    bank: Bank\n    env: dict[str, str]\n"
        + "made = Bot(**bot)\ngo(made.turns, made.bank.daily_cap, made.bank.weekly_cap, made.env)",
    }
    assert found(files, "unread-key") == [("typo", "bank.weeky_cap")]


POLICY = {"policy.yaml": "forbidden_tables: [users]\nmax_rows: 10\n"}


def test_a_policy_that_no_code_opens(found):
    files = {**POLICY, "run.py": "# see policy.yaml\nprint(1)", "README.md": "policy.yaml holds the rules"}
    assert found(files, "unread-key") == [("unopened-policy", "policy.yaml: forbidden_tables, max_rows")]


@pytest.mark.parametrize(
    "reader", [{"Makefile": "a:\n\tconftest -p policy.yaml"}, {"load.py": "settings = read_named('policy')"}]
)
def test_a_policy_that_something_names_is_opened(found, reader):
    assert found({**POLICY, "run.py": "print(1)", **reader}, "unread-key") == []


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("mkdocs.yml", BOT),
        ("locales/en.yaml", BOT),
        ("tests/fixtures/bot.yaml", BOT),
        ("network-policy.yaml", "apiVersion: v1\n" + BOT),
        ("bot.yaml", "{{ broken"),
    ],
)
def test_data_and_other_tools_files_are_left_alone(configs, path, text):
    mechanism = configs({path: text, "run.py": f"yaml.safe_load(open('{path}'))['turns']"})
    assert [*mechanism.findings(()), *mechanism.guards(), *mechanism.repo.not_read] == []


@pytest.mark.parametrize(
    "code", ["def broken(:", "x = " + "(" * 150 + "'bot.yaml'" + ")" * 150, "x = " + "a." * 900 + "b('bot.yaml')"]
)
def test_code_that_cannot_be_followed_gives_no_finding(found, code):
    assert found({"bot.yaml": BOT, "run.py": code, "run.js": code}, "unread-key") == []


def test_a_trail_that_is_too_long_ends_in_silence(found):
    assert found({"bot.yaml": BOT, "run.py": LOAD + "bot['turns']\n" + "bot = bot\n" * 4000}, "unread-key") == []
