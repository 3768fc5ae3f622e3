/** The offline gateway bundle: the built host, the bridge, the WASM, and the libraries that those name. */
import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { InputError } from "../../core/input-error.ts";

interface Manifest {
  readonly dependencies?: Record<string, string>;
  readonly [key: string]: unknown;
}

const ROOT = dirname(createRequire(import.meta.url).resolve("forewarn/package.json"));
const CODE = ["dist/core", "dist/table", "dist/host", "dist/firmware-bridge", "dist/assembly"];
const PAPERS = ["LICENSE", "host/forewarn-host.service", "docs/gateway.md", "docs/protocols.md"];
const MAIN = "dist/host/main.js";
/** Types, source maps, C++ sources, and the serial bindings of other systems. */
const UNNEEDED = /\.([cm]?ts|map|cpp|h)$|prebuilds[\\/](?!linux-)/;

export function runBundle({ out }: { out: string }): void {
  writeBundle(out);
  console.error(`Wrote ${out}. Copy it to /opt/forewarn on the gateway; gateway.md in it says what comes next.`);
}

/** The folder appears whole or not at all. */
function writeBundle(folder: string): void {
  if (existsSync(folder))
    throw new InputError("this is there already. Remove it, or give another --out", { file: folder });
  const draft = `${resolve(folder)}.${process.pid}.part`;
  try {
    mkdirSync(draft, { recursive: true });
    for (const path of CODE) copy(join(ROOT, path), join(draft, path));
    for (const path of PAPERS) cpSync(join(ROOT, path), join(draft, basename(path)));
    const { name, version, license, type, engines, imports, dependencies = {} } = manifestOf(ROOT);
    const code = codeIn(draft);
    const libraries = Object.keys(dependencies).filter((library) => new RegExp(`"${library}["/]`).test(code));
    copyLibraries(libraries, draft);
    const exports = { "./host": "./dist/host/index.js", "./package.json": "./package.json" };
    const manifest = { name, version, license, type, engines, imports, exports, private: true };
    writeFileSync(join(draft, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
    chmodSync(join(draft, MAIN), 0o755);
    if (process.platform !== "win32") symlinkSync(MAIN, join(draft, "forewarn-host"));
    renameSync(draft, folder);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

function manifestOf(folder: string): Manifest {
  return JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
}

function codeIn(folder: string): string {
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((file) => file.endsWith(".js"));
  return files.map((file) => readFileSync(join(folder, file), "utf8")).join("\n");
}

function copy(from: string, to: string): void {
  const filter = (path: string) => !UNNEEDED.test(relative(from, path)) && relative(from, path) !== "node_modules";
  cpSync(from, to, { recursive: true, dereference: true, filter });
}

/** Each package goes at the top of node_modules, unless another version is in its way; then beside its user. */
function copyLibraries(libraries: readonly string[], bundle: string): void {
  const origins = new Map<string, string>();
  const queue = libraries.map((name) => ({ name, user: ROOT, placedUser: bundle }));
  for (const { name, user, placedUser } of queue) {
    const origin = lookupPaths(user, name).find((path) => existsSync(join(path, "package.json")));
    if (!origin) throw new Error(`${name} is not installed, so it cannot be bundled`);
    const visible = lookupPaths(placedUser, name).find((path) => origins.has(path));
    if (visible && origins.get(visible) === origin) continue;
    const place = join(visible ? placedUser : bundle, "node_modules", name);
    origins.set(place, origin);
    copy(origin, place);
    const needs = Object.keys(manifestOf(origin).dependencies ?? {}).filter((need) => !need.startsWith("@types/"));
    queue.push(...needs.map((need) => ({ name: need, user: origin, placedUser: place })));
  }
}

/** Where Node would look for a package from `folder`, nearest first. */
function lookupPaths(folder: string, name: string): string[] {
  const parents = createRequire(folder + sep).resolve.paths("a-package") ?? [];
  return parents.map((parent) => join(parent, name));
}
