// Runs the program for this system, where `install.cjs` has not put it in the launcher's place.
const { spawn } = require("node:child_process");
const { existsSync } = require("node:fs");
const { join } = require("node:path");

const system = `${process.platform}-${process.arch}`;
const program = join(__dirname, "native", system, process.platform === "win32" ? "forge.exe" : "forge");

/** @param {string} message */
function fail(message) {
  console.error(`error: ${message}\nhint: build Forge from its source, with \`cargo install\``);
  process.exit(1);
}

/** @param {string} name What the program is told that it is called. */
function launch(name) {
  if (!existsSync(program)) fail(`this package has no program for ${system}`);
  const child = spawn(program, process.argv.slice(2), { argv0: name, stdio: "inherit" });
  for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) {
    process.on(signal, () => child.kill(signal));
  }
  child.on("error", (error) => fail(`cannot start \`${program}\`: ${error.message}`));
  child.on("exit", (code, signal) => {
    if (signal === null) process.exit(code ?? 1);
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  });
}

module.exports = { launch, program };
