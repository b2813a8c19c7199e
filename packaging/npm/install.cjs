// Puts the program in the place of each launcher, so that a hook does not wait for Node to start.
const { linkSync, renameSync } = require("node:fs");
const { join } = require("node:path");
const { program } = require("./launch.cjs");

// On Windows, and with other package managers, a shim has Node run the file whatever it holds.
if (process.platform !== "win32" && process.env.npm_config_user_agent?.startsWith("npm/")) {
  for (const name of ["forge", "forge-mcp"]) {
    const launcher = join(__dirname, "bin", name);
    try {
      linkSync(program, `${launcher}.new`);
      renameSync(`${launcher}.new`, launcher);
    } catch {
      // The launcher still works, and says what is missing.
    }
  }
}
