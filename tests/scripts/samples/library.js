const fs = require("node:fs");
const path = require("path");
const show = (...values) => console.log(JSON.stringify(values));
const text = "  git push --force origin  ";

show(text.trim().split(/\s+/), text.split(" ", 4), "abc".split(""), "a1b".split(/(\d)/), "ab".split(/(?:)/), "".split(","));
show(text.slice(-8, -2), text.substring(9, 2), text.substr(2, 3), text.at(-3), text[2], text.indexOf("s"), text.lastIndexOf("i"));
show(text.includes("push"), text.startsWith("git", 2), text.endsWith("git", 5), "a".padStart(4, "xy"), "ab".repeat(2), "a".charCodeAt(0));
show(text.replace(/(\w+) (?<verb>\w+)/, "$<verb> $1 $$ $& $3"), "a.a".replaceAll(".", "-"), "aXb".replace(/x/gi, (m, at) => m + at));
const word = /[a-z]+/g;
show(word.test(text), word.lastIndex, word.exec(text), word.lastIndex, text.match(word), text.match(/(x)|(p)/).index, text.search(/z/));
show([...text.matchAll(/-(?<flag>\w)/g)].map((m) => m.groups.flag), new RegExp("^ +GIT", "i").test(text), `${word}`, /a$/.test("a\n"));

const list = [3, 1, 10, 2];
show([...list].sort(), list.toSorted((x, y) => x - y), list.slice(1, -1), list.concat(4, [5]), list.includes(10), list.indexOf(9));
show(list.filter((n) => n > 1), list.find((n) => n > 3), list.findLastIndex((n) => n > 2), list.some(Boolean), list.every((n) => n > 1));
show(list.reduce((sum, n) => sum + n), list.flatMap((n) => [n, [n]]), [[1, [2]]].flat(Infinity), [...list.entries()], list.join("-"));
show(list.splice(1, 2, "x"), list.push(7), list.shift(), list.unshift(0), list.pop(), list.reverse(), Array.from({ length: 2 }, (_, n) => n));
list.length = 1;
show(list, Array.isArray(list), new Array(2).fill(0), Array.prototype.slice.call([1, 2], 1), Math.max(...[1, 5]), Math.round(-2.5));

const table = new Map([["a", 1]]).set("b", 2);
const seen = new Set("hello");
show(table.get("b"), table.has("c"), [...table], table.size, seen.delete("h"), [...seen.values()], Object.fromEntries(table));
show(Object.entries({ a: 1 }), Object.assign({}, { a: 1 }, null, { b: 2 }), Object.hasOwn({ a: 1 }, "a"), Object.keys(Object.freeze([5])));
show(parseInt("12px"), parseInt("ff", 16), parseFloat("1.50x"), Number(" 4 "), Number("x"), (2.345).toFixed(1), (255).toString(16));
console.log(JSON.stringify({ a: [1, { b: undefined, c: () => 1 }], é: "\n", d: [] }, null, 2), JSON.parse('{"n": 1.0}').n);

for (const name of ["a/b.tar.gz", "/a/../b/", ".env", "a//b/.", "", "/", "../x.", ".."]) {
  show(path.basename(name), path.dirname(name), path.extname(name), path.normalize(name), path.join("r", name), path.isAbsolute(name));
  show(path.resolve("/r/s", name), path.relative("/r/s", path.resolve("/r", name)));
}
fs.mkdirSync("state/deep", { recursive: true });
fs.writeFileSync("state/log", "a");
fs.appendFileSync("state/log", "b");
show(fs.readFileSync("state/log", "utf8"), fs.readdirSync("state"), fs.statSync("state").isDirectory(), fs.existsSync("absent"));
fs.unlinkSync("state/log");
try { fs.readFileSync("state/log"); } catch (error) { show(error.code); }
show(path.basename(__filename), require.main === module, process.argv.length, Buffer.concat([Buffer.from("é")]).length);

const descriptor = fs.openSync("state/opened", "a");
fs.writeSync(descriptor, "written");
fs.closeSync(descriptor);
const hidden = Object.defineProperty({ seen: 1 }, "unseen", { value: 2 });
globalThis.shared = 3;
show(fs.readFileSync("state/opened", "utf8"), hidden, Object.getOwnPropertyNames(hidden), shared, globalThis.JSON === JSON);
show(Buffer.from("aGk=", "base64").toString(), atob("aGk="), Buffer.from("héllo").subarray(1, 3).toString());
console.log("%s of %d%%", "half", 100, "more");
