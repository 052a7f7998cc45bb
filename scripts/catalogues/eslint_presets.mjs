// Prints what each well-known ESLint preset switches on, as JSON. Run by generate.py, in a folder with the packages.
import { createRequire } from "node:module";
import { readFileSync } from "node:fs";

const require = createRequire(`${process.cwd()}/`);
const { FlatCompat } = require("@eslint/eslintrc");
const compat = new FlatCompat({
  baseDirectory: process.cwd(),
  recommendedConfig: require("@eslint/js").configs.recommended,
});

const PLUGINS = [
  "@eslint/js", "typescript-eslint", "@typescript-eslint/eslint-plugin", "@stylistic/eslint-plugin",
  "@vitest/eslint-plugin", "@eslint-community/eslint-plugin-eslint-comments",
  ..."import import-x jest jsdoc jsx-a11y playwright react react-hooks react-refresh security sonarjs unicorn vue"
    .split(" ").map((name) => `eslint-plugin-${name}`),
];
const SHARED = {
  "eslint-config-airbnb": ["", "/hooks"],
  "eslint-config-airbnb-base": [""],
  "eslint-config-expo": ["", "/flat"],
  "eslint-config-google": [""],
  "eslint-config-next": ["", "/core-web-vitals", "/typescript"],
  "eslint-config-prettier": ["", "/flat"],
  "eslint-config-standard": [""],
  "eslint-plugin-prettier": ["/recommended"],
};
// Earlier majors whose presets differ, installed under an alias.
const OLDER = { "@typescript-eslint/eslint-plugin@5": "typescript-eslint-5", "eslint-plugin-react-hooks@5": "react-hooks-5" };
const LEVELS = ["off", "warn", "error"];
const LONGEST_OPTIONS = 400;

const loaded = (name) => { const module = require(name); return module.default ?? module; };
const withoutMessages = (options) => JSON.stringify(options, (key, value) => (key === "message" ? undefined : value));

function layerOf({ files, ignores, rules = {} }) {
  const layer = { files: files?.flat(), ignores, options: {} };
  for (const [name, entry] of Object.entries(rules)) {
    const [severity, ...options] = [entry].flat();
    const level = LEVELS[severity] ?? severity;
    (layer[level] ??= []).push(name);
    const text = withoutMessages(options);
    if (level !== "off" && options.length && text.length <= LONGEST_OPTIONS) layer.options[name] = JSON.parse(text);
  }
  return layer;
}

function layersOf(config, parentOf) {
  if (Array.isArray(config)) return config.flatMap((entry) => layersOf(entry, parentOf));
  const parents = [config.extends ?? []].flat().flatMap((name) => layersOf(parentOf(name), parentOf));
  const overrides = (config.overrides ?? []).map((override) => ({
    ...override, files: [override.files].flat().map((glob) => (glob.includes("/") ? glob : `**/${glob}`)),
  }));
  const own = [config, ...overrides].filter(({ rules, files = [] }) => rules && files.flat().every((glob) => typeof glob === "string"));
  return [...parents, ...own.map(layerOf)];
}

function presetsOf(name) {
  const plugin = loaded(name);
  const parentOf = (parent) => (parent.startsWith("./configs/") ? plugin.configs[parent.split("/").pop()] : extended(parent));
  const presets = {};
  const visit = (route, config) => {
    if (typeof config !== "object") return;
    if (Array.isArray(config) || config.rules || config.extends || config.overrides) presets[route] = layersOf(config, parentOf);
    else if (/flat$/i.test(route) || !route.includes(".")) for (const key in config) visit(`${route}.${key}`, config[key]);
  };
  for (const key of ["configs", "flatConfigs"]) visit(key, plugin[key]);
  return presets;
}

function extended(name) {
  if (name.startsWith("/")) return require(name);
  return name.startsWith("plugin:") || name.startsWith("eslint:") ? compat.extends(name) : loaded(`eslint-config-${name}`);
}

const catalogue = {};
for (const name of PLUGINS) catalogue[name] = presetsOf(name);
for (const [name, alias] of Object.entries(OLDER)) catalogue[name] = presetsOf(alias);
for (const [name, paths] of Object.entries(SHARED)) {
  const parentOf = (parent) => (parent.startsWith(".") ? require(`${name}/${parent}`) : extended(parent));
  catalogue[name] = Object.fromEntries(paths.map((path) => [path.slice(1), layersOf(loaded(name + path), parentOf)]));
}
const { default: antfu } = await import(require.resolve("@antfu/eslint-config"));
catalogue["@antfu/eslint-config"] = { "": layersOf(await antfu({ typescript: true, isInEditor: false, gitignore: false })) };

const versionOf = (name) => JSON.parse(readFileSync(`node_modules/${OLDER[name] ?? name}/package.json`)).version;
console.log(JSON.stringify(Object.entries(catalogue).map(([name, presets]) => ({ name, version: versionOf(name), presets }))));
