const show = (...values) => console.log(JSON.stringify(values));
const attempt = (work) => { try { return work(); } catch (error) { return error.name ?? error; } };

// Operators and conversions
show(1 + "2", "3" * "4", [] + [], [1, 2] + "", null + 1, undefined + 1, 7 / 2, 7 % -3, 2 ** 10, -7 >> 1, -7 >>> 28, ~5);
show(null == undefined, null == 0, "1" == 1, [] == "", NaN === NaN, "a" < "b", "10" < 9, true + true, 0x1f, 1_000, 1e21 + "");
show(typeof missing, typeof null, typeof show, typeof "", void 0, !"", !!"0", 0 ?? 1, "" || "b", 1 && 2, (1, 2), 0.1 + 0.2);
show(`${1e-7} ${[1, [2, null]]} ${{}} ${null}`, "\x41\u0042\u{43}\n", String.raw`\d${1}\s`, "a" in { a: 1 });

// Scope and closures
var early = hoisted();
function hoisted() { return typeof later; }
var later = 1;
const rounds = [];
for (let i = 0; i < 3; i++) rounds.push(() => i);
show(early, rounds.map((round) => round()), attempt(() => { const fixed = 1; fixed = 2; }), attempt(() => nowhere));
let count = 5;
show(count++, ++count, count--, (count += 2), (count ||= 0), (count &&= 1));

// Patterns
const { a = 1, b: { c, ...others } = {}, ["d"]: d } = { b: { c: 2, e: 3 }, d: 4 };
const [first, , third = 9, ...tail] = "wxyz!";
let [left, right] = [1, 2];
[left, right] = [right, left];
show(a, c, others, d, first, third, tail, left, right, { a, ...others, 2: 0, 1: 0 }, [..."ab", ...new Set([1, 1])]);
const nothing = null;
show(nothing?.a.b.c, nothing?.[0], nothing?.(), attempt(() => (nothing?.a).b), attempt(() => nothing.a));

// Control
outer: for (const x of [1, 2, 3]) {
  for (const y in { p: 1, q: 2 }) {
    if (x === 1) continue outer;
    if (x === 3) break outer;
    show(x, y);
  }
}
do count--; while (count > 5);
while (count < 3) count++;
for (const word of ["a", "b", "z"]) {
  switch (word) {
    case "a": show("a");
    case "b": show("a or b"); break;
    default: show("other", count);
  }
}
show(attempt(() => { try { throw "text"; } finally { show("finally"); } }), (() => { try { return 1; } finally { return 2; } })());

// Classes and generators
class Rule {
  static all = [];
  static { Rule.all.push("first"); }
  #hits = 0;
  constructor(name) { this.name = name; Rule.all.push(name); }
  get hits() { return this.#hits; }
  set hits(value) { this.#hits = value * 2; }
  describe() { return `rule ${this.name}`; }
  static named(name) { return new this(name); }
}
class Ban extends Rule {
  level = 2;
  describe() { return super.describe() + "!" + this.level; }
}
class Refusal extends Error {
  constructor(message) { super(message); this.name = "Refusal"; }
}
function Old(value) { this.value = value; }
Old.prototype.twice = function () { return this.value * arguments.length; };
const ban = Ban.named("x");
ban.hits = 4;
show(ban.describe(), ban.hits, ban instanceof Rule, Rule.all, ban, new Old(3).twice(0, 0), String(new Refusal("no")));
function* numbers() { for (let n = 0; ; n++) { show("making", n); yield n; } }
function* some() { yield* "ab"; for (const n of numbers()) { if (n > 1) return; yield n; } }
show([...some()], numbers().next(), new Refusal("") instanceof Error);

// Order of events
setTimeout(() => show("timer"), 20);
clearTimeout(setTimeout(() => show("never"), 1));
Promise.resolve(1).then((value) => value + 1).finally(() => show("done")).then(show);
process.nextTick(() => show("tick"));
(async () => {
  show("started");
  const total = (await 1) + (false && (await show("skipped"))) + (await Promise.all([2, Promise.resolve(3)]))[1];
  try { await Promise.reject(new TypeError("bad")); } catch ({ message }) { show(total, message); }
  let sum = 1;
  sum += await (sum = 5);
  show(sum, [sum++, await sum]);
  await new Promise((resolve) => setTimeout(resolve, 60));
  process.exitCode = 3;
})();
process.on("exit", (code) => show("exit", code));
show("end of file");
