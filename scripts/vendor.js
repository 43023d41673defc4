// Copies browser dependencies from node_modules into the package: `npm ci && npm run vendor`.
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";

const VENDOR_DIRECTORY = "src/kinelex/report/web/vendor";
const MODULES = {
  preact: ["preact", "preact/dist/preact.mjs"],
  hooks: ["preact/hooks", "preact/hooks/dist/hooks.mjs"],
  htm: ["htm", "htm/dist/htm.module.js"],
};
const ASSETS = {
  "inter.woff2": "@fontsource-variable/inter/files/inter-latin-wght-normal.woff2",
  "inter.LICENSE": "@fontsource-variable/inter/LICENSE",
  "preact.LICENSE": "preact/LICENSE",
  "htm.LICENSE": "htm/LICENSE",
};

for (const [name, [specifier, file]] of Object.entries(MODULES)) {
  const code = readFileSync(`node_modules/${file}`, "utf8")
    .replace('from"preact"', 'from "./preact.js"')
    .replace(/\/\/# sourceMappingURL.*/, "");
  writeFileSync(`${VENDOR_DIRECTORY}/${name}.js`, code);
  const exportClause = name === "htm" ? "{ default }" : "*";
  writeFileSync(
    `${VENDOR_DIRECTORY}/${name}.d.ts`,
    `export ${exportClause} from "${specifier}";\n`,
  );
}
for (const [name, file] of Object.entries(ASSETS)) {
  copyFileSync(`node_modules/${file}`, `${VENDOR_DIRECTORY}/${name}`);
}
