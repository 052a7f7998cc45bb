import json

import pytest

CHECK = "const check = (text) => process.exit(JSON.parse(text).code);\n"
LISTED = "const names = require('child_process').spawnSync('lister').stdout.toString().split(' ');\n"


@pytest.mark.parametrize(
    ("name", "reader"),
    [
        ("a.js", "check(require('fs').readFileSync(0, 'utf8'))"),
        ("a.js", "check(require('fs').readFileSync('/dev/stdin').toString())"),
        ("a.js", "require('fs').readFile(process.stdin.fd, (error, data) => check(data))"),
        ("a.js", "let all = ''; process.stdin.on('data', (part) => (all += part)).on('end', () => check(all))"),
        ("a.js", "process.stdin.on('readable', () => check(process.stdin.read()))"),
        ("a.js", "setTimeout(() => process.exit(0), 3000); process.stdin.once('data', check)"),
        ("a.js", "require('readline').createInterface({ input: process.stdin }).on('line', check)"),
        ("a.mjs", "const all = []; for await (const part of process.stdin) all.push(part); check(Buffer.concat(all))"),
        ("a.mjs", "import { text } from 'node:stream/consumers'; check(await text(process.stdin))"),
        ("a.mjs", "import { readFile } from 'fs/promises'; readFile('/dev/stdin').then(check)"),
        ("a.js", "const b = Buffer.alloc(99); check(b.toString('utf8', 0, require('fs').readSync(0, b, 0, 99)))"),
        ("a.mjs", "import { once } from 'events'; check(...(await once(process.stdin, 'data')))"),
        ("a.mjs", "check((await process.stdin.toArray()).join(''))"),
        ("a.ts", "check(await Bun.stdin.text())"),
        ("a.ts", "check(await new Response(Deno.stdin.readable).text())"),
    ],
)
def test_each_way_to_read_the_event(statuses, name, reader):
    assert statuses(name, CHECK + reader, stdin='{"code": 2}') == {2}


@pytest.mark.parametrize(
    ("source", "status"),
    [
        ("(async () => { await null; process.exit(2); })(); process.exit(0)", 0),
        ("process.stdin.on('end', () => process.exit(2))", 0),
        ("try { process.exit(2); } finally { process.exit(0); }", 2),
        ("process.exitCode = 2; throw new Error()", 1),
        ("Promise.reject(new Error('no'))", 1),
        ("(async () => null.x)().catch(() => process.exit(2))", 2),
        ("process.on('uncaughtException', () => process.exit(2)); nowhere()", 2),
        ("require('assert').ok(false); process.exit(2)", 1),
        ("require('timers/promises').setTimeout(5, 2).then(process.exit)", 2),
        ("for (code of [1, 2]); process.exit(code)", 2),
        ("setTimeout(() => process.exit(2), 10).unref()", 0),
        ("require('child_process').execSync('exit 3')", 1),
        ("require('child_process').spawn('sh', ['-c', 'exit 3']).on('close', process.exit)", 3),
        ("require('child_process').exec('echo 4', (error, stdout) => process.exit(Number(stdout)))", 4),
    ],
)
def test_ways_to_end(statuses, source, status):
    assert statuses("guard.js", source) == {status}


def test_the_trace_names_the_pattern_the_message_and_the_line_that_chose_the_status(outcome):
    source = """
        const banned = [
          /--force/,
        ];
        if (banned.some((pattern) => pattern.test("git push --force"))) {
          console.error("no force");
          process.exitCode = 2;
        }
        console.log("");
    """
    refusal = outcome({"guard.js": source}, "node", "guard.js")
    assert [(step.line, step.note) for step in refusal.trace] == [
        (2, "matches `--force`"),
        (5, "reports `no force`"),
        (6, "exits with 2"),
    ]


@pytest.mark.parametrize(
    ("files", "place", "problem"),
    [
        ({}, ("settings.json", 7), "guard.js does not exist"),
        ({"guard.js": "1;\nif (a {\n}"}, ("guard.js", 2), "SyntaxError"),
        ({"guard.js": "1;\nrequire('./absent')"}, ("guard.js", 2), "Cannot find module"),
        (
            {"guard.js": "require('fs')", "package.json": '{"type": "module"}'},
            ("guard.js", 1),
            "require is not defined",
        ),
        ({"guard.js": "require('./lib').run()", "lib.js": "1;\nexports.run = (a) => a.b"}, ("lib.js", 2), "TypeError"),
    ],
)
def test_a_crash_exits_with_1_and_has_its_place(outcome, files, place, problem):
    crashed = outcome(files, "node", "guard.js")
    assert (crashed.status, (crashed.crash.path, crashed.crash.line)) == (1, place)
    assert problem in crashed.crash.note


def test_modules_of_both_kinds_and_data_files_are_followed(statuses):
    source = """
        import fs from "node:fs";
        import { fileURLToPath } from "url";
        import one, { two as deux, four } from "./lib/numbers.mjs";
        import * as old from "./lib/old.cjs";
        const { sixteen } = JSON.parse(fs.readFileSync(new URL("./data.json", import.meta.url)));
        const { default: again } = await import("./lib/numbers.mjs");
        const isMain = process.argv[1] === fileURLToPath(import.meta.url);
        if (isMain) process.exit(one() + deux + four + old.eight + sixteen + again());
    """
    files = {
        "hooks/lib/numbers.mjs": "export default function one() { return 1; }\nconst b = 2;\nexport { b as two };\n"
        "export * from './more.mjs';",
        "hooks/lib/more.mjs": "export const { four } = { four: 4 };",
        "hooks/lib/old.cjs": "module.exports = { eight: require('./eight.json') };",
        "hooks/lib/eight.json": "8",
        "hooks/data.json": '{"sixteen": 16}',
    }
    assert statuses("hooks/guard.mjs", source, files) == {32}


def test_types_are_erased(statuses):
    source = """
        import type { Event } from "sdk";
        import { type Rule, base } from "./rules.js";
        interface Options { strict?: boolean }
        enum Code { Allow, Block = 2 }
        abstract class Check<T> {
          constructor(private readonly code: T) {}
          run(this: Check<T>): T { return this.code!; }
        }
        class Ban extends Check<Code> implements Options {}
        function status<T>(extra: number = 1, ...rest: T[]): number { return <number>extra + (base as number); }
        process.exit((new Ban(Code.Block).run() satisfies Code) + status<string>());
    """
    assert statuses("guard.ts", source, {"rules.ts": "export type Rule = string;\nexport const base: number = 4;"}) == {
        7
    }


@pytest.mark.parametrize(
    "expression",
    [
        "await later<number>(2)",
        "1 + same<number[]>([1])[0]",
        "!same<boolean>(false) ? 2 : 0",
        "1 + box!.one",
        "!box!.none && 2",
        "box.one as number + 1",
        "box.none || box!.one + 1",
        "(await later<typeof box>(box)).one + 1",
    ],
)
def test_type_syntax_does_not_change_what_an_operator_applies_to(statuses, expression):
    setting = "const same = <T,>(x: T) => x, later = async <T,>(x: T) => x, box = { one: 1, none: 0 };\n"
    assert statuses("guard.ts", f"{setting}process.exit({expression});") == {2}


def test_inline_code_prints_and_points_at_the_command_that_holds_it(outcome):
    ended = outcome({}, "node", "-p", "\nJSON.parse(fs.readFileSync(0)).a + process.argv[1]", "!", stdin='{"a": "b"}')
    assert (ended.stdout, ended.trace) == ("b!\n", ())
    crashed = outcome({}, "node", "-e", "\n\nnowhere()")
    assert (crashed.crash.path, crashed.crash.line) == ("settings.json", 7)


def test_input_looked_for_in_the_wrong_place_is_recorded(outcome):
    files = {"guard.js": "process.env.SET; process.env.TOOL_INPUT; process.argv[2]"}
    assert outcome(files, "node", "guard.js", env={"SET": "1"}).unset == {"TOOL_INPUT", "1"}


def test_an_unknown_value_in_a_refusal_leaves_it_readable(outcome):
    source = "console.log(JSON.stringify({ decision: 'block', at: new Date().toISOString(), id: `${Math.random()}!` }))"
    assert json.loads(outcome({"guard.js": source}, "node", "guard.js").stdout)["decision"] == "block"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("process.exit(Date.now() > 5 ? 2 : 0)", {0, 2}),
        ("require('child_process').execSync('linter'); process.exit(2)", {1, 2}),
        ("fetch('x').then(() => process.exit(2), () => {})", {0, 2}),
        (LISTED + "names.forEach(() => process.exit(2))", {0, 2}),
        (
            LISTED + "const seen = { n: 0 }; for (const name of names) seen.n++; process.exit(seen.n > 5 ? 2 : 0)",
            {0, 2},
        ),
        (LISTED + "console.log(names.map((name) => name.trim())); process.exit(2)", {2}),
        ("require('hooklib').block()", {None}),
        ("require('./dist/guard.js')", {None}),
        ("require('hooklib'); process.exit(2)", {2}),
    ],
)
def test_what_cannot_be_known_gives_every_answer_that_it_could(statuses, source, expected):
    assert statuses("guard.js", source) == expected
