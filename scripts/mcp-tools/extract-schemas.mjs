// Writes schemas/REVISION.json. The conformance suite carries the published schemas, but only inside its
// bundle, as four object literals in a row.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { runInNewContext } from "node:vm";

const REVISIONS = ["2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"];

const bundle = readFileSync("node_modules/@modelcontextprotocol/conformance/dist/index.js", "utf8");
const [row] = bundle.match(/\{\$schema:`[^`]+`,definitions:\{Annotations:.+?(?=;const \w+=\{"2025-03-26":)/s);
const literals = row.split(/,\w+=(?=\{\$schema:)/);

mkdirSync("schemas", { recursive: true });
for (const [index, revision] of REVISIONS.entries()) {
  writeFileSync(`schemas/${revision}.json`, JSON.stringify(runInNewContext(`(${literals[index]})`)));
}
