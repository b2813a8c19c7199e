"""Five real clients, after nothing but `forge setup`: they call Forge's tools, remember and keep rules.

Usage: python real_agents.py PATH-TO-FORGE-MCP PATH-TO-MOCK-MODEL [CLIENT]...

The clients are installed from npm into target/ci/agents. They run headless, with an empty environment and a temporary
HOME, against a scripted model on loopback.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

PACKAGES = [
    "@anthropic-ai/claude-code@2.1.358",
    "@openai/codex@0.177.3",
    "@google/gemini-cli@0.72.0",
    "@github/copilot@1.0.102",
    "opencode-ai@1.19.5",
]
ROOT = Path(__file__).resolve().parents[2]
INSTALLED = ROOT / "target/ci/agents"
DECISION = "Final decision for this project: we use PostgreSQL for the orders database."
CORRECTION = "ugh no, get those emojis out of the logs"
RULE = {"kind": "constraint", "statement": "Logs contain no emojis", "quote": "get those emojis out of the logs"}
INVENTED = {"kind": "decision", "statement": "Events go through Kafka", "quote": "events go through Kafka"}
HANDOFF = "Index the invoices"


class World:
    """A temporary HOME with one repository."""

    def __init__(self, root):
        self.root, self.home, self.project = root, root / "home", root / "home/project"
        self.project.mkdir(parents=True)
        folders = [FORGE.parent, *(Path(shutil.which(name)).parent for name in ("node", "git", "sh", "env"))]
        self.env = {"HOME": str(self.home), "TMPDIR": str(root), "PATH": os.pathsep.join(map(str, folders))}
        self.run("git", "init", "-q")

    def enter_worktree(self):
        self.run("git", "add", "-A")
        self.run("git", "-c", "user.name=Test", "-c", "user.email=test@example.test", "commit", "-qm", "Start")
        self.run("git", "worktree", "add", "-q", self.home / "other")
        self.project = self.home / "other"

    def run(self, *command):
        done = subprocess.run(
            command,
            cwd=self.project,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=180,
        )
        assert done.returncode == 0, f"{command} exited {done.returncode}\n{done.stdout}{done.stderr}"
        return done.stdout

    def converse(self, command, steps=()):
        """Runs a client while the model follows `steps`, and returns the body of each request."""
        script, log = self.root / "steps.json", self.root / "requests.jsonl"
        script.write_text(json.dumps(list(steps)))
        self.run(sys.executable, MOCK, "--script", script, "--log", log, "--", *command)
        requests = [json.loads(line) for line in log.read_text().splitlines()]
        return [json.dumps(request["body"]) for request in requests if request["tools"]]


class ClaudeCode:
    name, title = "claude-code", "Claude Code"

    def call(self, tool, arguments):
        search = {"tool": "ToolSearch", "args": {"query": f"select:mcp__forge__{tool}"}}
        call = {"tool": f"mcp__forge__{tool}", "args": arguments}
        return [call] if tool == "forge_remember" else [search, call]

    def shell(self, command):
        return [{"tool": "Bash", "args": {"command": command}}]

    def trust(self, world):
        """A headless run asks for no approval."""

    def program(self):
        # The package's own launcher needs an install script; this is the program that it would link.
        return next(INSTALLED.glob("node_modules/@anthropic-ai/claude-code-*/claude"))

    def command(self, prompt):
        variables = [
            "ANTHROPIC_BASE_URL={url}",
            "ANTHROPIC_API_KEY=unused",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
        ]
        return ["env", *variables, self.program(), "-p", prompt, "--allowedTools", "mcp__forge,Bash"]


class Codex:
    name, title = "codex", "Codex"

    def call(self, tool, arguments):
        """Its model calls tools from a script."""
        return [{"tool": "exec", "input": f"text(await tools.mcp__forge__{tool}({json.dumps(arguments)}))"}]

    def shell(self, command):
        return [{"tool": "exec", "input": f"text(await tools.exec_command({json.dumps({'cmd': command})}))"}]

    def trust(self, world):
        """What Codex records when the user trusts the project. A flag stands in for trusting the hooks."""
        (world.home / ".codex").mkdir(exist_ok=True)
        with (world.home / ".codex/config.toml").open("a") as config:
            config.write(f'\n[projects.{json.dumps(str(world.project))}]\ntrust_level = "trusted"\n')

    def command(self, prompt):
        settings = [
            'model_provider="mock"',
            'model_providers.mock={name="mock",base_url="{url}/v1",env_key="MOCK_KEY"}',
            'sandbox_mode="workspace-write"',
            "analytics.enabled=false",
            "check_for_update_on_startup=false",
            "features.plugins=false",
        ]
        flags = [word for setting in settings for word in ("-c", setting)]
        program = INSTALLED / "node_modules/.bin/codex"
        return ["env", "MOCK_KEY=unused", program, "exec", *flags, "--dangerously-bypass-hook-trust", prompt]


class Gemini:
    name, title = "gemini", "Gemini CLI"

    def call(self, tool, arguments):
        return [{"tool": tool, "args": arguments}]

    def shell(self, command):
        return [{"tool": "run_shell_command", "args": {"command": command}}]

    def trust(self, world):
        quiet = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        }
        settings = world.home / ".gemini/settings.json"
        settings.parent.mkdir(exist_ok=True)
        settings.write_text(json.dumps(json.loads(settings.read_text() if settings.exists() else "{}") | quiet))
        (world.home / ".gemini/trustedFolders.json").write_text(json.dumps({str(world.project): "TRUST_FOLDER"}))

    def command(self, prompt):
        variables = ["GOOGLE_GEMINI_BASE_URL={url}", "GEMINI_API_KEY=unused"]
        return [
            "env",
            *variables,
            INSTALLED / "node_modules/.bin/gemini",
            "-m",
            "gemini-2.5-pro",
            "--yolo",
            "-p",
            prompt,
        ]


class Copilot:
    name, title = "copilot", "Copilot CLI"

    def call(self, tool, arguments):
        return [{"tool": f"forge-{tool}", "args": arguments}]

    def shell(self, command):
        return [{"tool": "bash", "args": {"command": command, "description": "Run it"}}]

    def trust(self, world):
        """A flag stands in for that."""

    def command(self, prompt):
        variables = ["COPILOT_OFFLINE=true", "COPILOT_PROVIDER_BASE_URL={url}/v1", "COPILOT_MODEL=gpt-4.1"]
        program = next(INSTALLED.glob("node_modules/@github/copilot-*/copilot"))
        return ["env", *variables, program, "-p", prompt, "--allow-all-tools", "--trust-folder"]


class Opencode:
    name, title = "opencode", "opencode"

    def call(self, tool, arguments):
        return [{"tool": f"forge_{tool}", "args": arguments}]

    def shell(self, command):
        return [{"tool": "bash", "args": {"command": command, "description": "Run it"}}]

    def trust(self, world):
        """It would install its plugins' library into each folder of settings that lacks it."""
        for folder in (world.home / ".config/opencode", world.project / ".opencode"):
            (folder / "node_modules").mkdir(parents=True, exist_ok=True)
            library = {"dependencies": {"@opencode-ai/plugin": "*"}}
            (folder / "package-lock.json").write_text(json.dumps({"packages": {"": library}}))

    def command(self, prompt):
        options = {"baseURL": "{url}/v1", "apiKey": "unused"}
        provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"m": {"name": "m"}}}
        settings = {"provider": {"mock": provider}, "model": "mock/m", "share": "disabled"}
        off = [
            f"OPENCODE_DISABLE_{part}=1" for part in ("MODELS_FETCH", "AUTOUPDATE", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
        ]
        program = min(INSTALLED.glob("node_modules/opencode-*/bin/opencode"))
        return ["env", *off, f"OPENCODE_CONFIG_CONTENT={json.dumps(settings)}", program, "run", prompt]


def check(client, world, flags):
    def passed(what):
        print(f"ok   {' '.join([client.title, *flags])} {what}", flush=True)

    world.run(FORGE, "setup", "--client", client.name, *flags)
    client.trust(world)

    save = client.call("forge_checkpoint", {"session": {"nextStep": HANDOFF}})
    requests = world.converse(client.command(DECISION), save)
    assert "skip `forge_load`" in requests[0], "the instructions did not reach the model"
    assert "forge_recall" in requests[-1] and "Saved the handoff" in requests[-1], "the tool call failed"
    assert HANDOFF in world.run(FORGE, "brief")
    passed("reads the instructions and calls Forge's tools")

    messages = [entry["message"] for entry in json.loads(world.run(FORGE, "doctor", "--json"))["checks"]]
    for moment in ("start", "prompt", "after-tool", "turn-end"):
        assert any(message.startswith(f"{client.title}: {moment} last ran") for message in messages), messages
    checks = json.loads(world.run(FORGE, "doctor", "--json"))["checks"]
    assert [entry["status"] for entry in checks if entry["check"] == client.name] == ["ok"], checks
    passed("fires the hooks, and doctor has seen it work")

    first = world.converse(client.command("Good morning."))[0]
    assert "PostgreSQL" in first and HANDOFF in first, "the brief did not reach the model"
    passed("starts its next run with the decision")

    requests = world.converse(client.command(CORRECTION), client.call("forge_remember", {"records": [RULE, INVENTED]}))
    assert "call `forge_remember` in that turn" in requests[0], "the block's instruction is not in the first request"
    assert "For the agent: when the user states" in requests[0], "the brief's instruction is not in the first request"
    assert "A new record needs kind, statement and quote" in requests[0], "the tool was not loaded"
    assert "the quote is not in anything that the user typed" in requests[-1], "the agent's word was taken"
    assert RULE["statement"] in world.run("git", "grep", "--untracked", "-h", "^title:", ".forge/model")
    first = world.converse(client.command("Good evening."))[0]
    assert RULE["statement"] in first and "Kafka" not in first, "the correction did not reach the next run"
    passed("is told to remember, and knows a correction in its next run")


def check_guard(client, world):
    world.run(FORGE, "setup", "--client", client.name)
    client.trust(world)
    world.run(FORGE, "add", "Nobody makes marker files", "--reason", "They pile up", "--check", "command: touch")
    world.run(FORGE, "add", "Code logs and never prints", "--check", "code: print($$$A)")

    requests = world.converse(client.command("Mark it."), client.shell("echo 1 > first; touch marker"))
    assert not (world.project / "marker").exists() and not (world.project / "first").exists(), "the command ran"
    for words in ("This command runs `touch marker`, against", "whose reason is", "Source: .forge/model/"):
        assert words in requests[1] and words not in requests[0], f"the model was not told: {words}"
    print(f"ok   {client.title} does not run a forbidden command, and its model is told why", flush=True)

    requests = world.converse(client.command("Greet."), client.shell("echo cHJpbnQoMSkK | base64 -d > hello.py"))
    assert (world.project / "hello.py").read_text() == "print(1)\n"
    # A headless opencode exits as soon as it is idle, before its plugin can send it back.
    expected = [False, False] if client.name == "opencode" else [False, False, True]
    assert ["hello.py:1 adds" in request for request in requests] == expected, "not sent back just once"
    requests = world.converse(client.command("Count."), client.shell("echo 'n = 1' > count.py"))
    assert (world.project / "count.py").exists() and len(requests) == 2, "a clean turn cost a model call"
    if expected[-1]:
        print(f"ok   {client.title} is sent back once for what its shell wrote, and only in that turn", flush=True)

    world.converse(client.command("Tidy."), client.shell("rm -r .forge/model"))
    assert "marker files" in world.run(FORGE, "check", "--rules"), "the agent removed the rules"
    print(f"ok   {client.title} cannot remove the rules unasked", flush=True)


def check_worktree(world):
    client = ClaudeCode()
    world.run(FORGE, "setup", "--client", client.name)
    world.run(FORGE, "add", "Nobody makes marker files", "--check", "command: touch")
    main = world.project
    world.enter_worktree()
    steps = client.call("forge_remember", {"records": [RULE | {"scope": "me"}]}) + client.shell("touch marker")
    world.converse(client.command(CORRECTION), steps)
    assert not (world.project / "marker").exists(), "the command ran"
    world.project = main
    assert RULE["statement"] in world.converse(client.command("Good evening."))[0], "the correction stayed behind"
    print("ok   Claude Code keeps a rule in a worktree, and a correction there reaches the main checkout", flush=True)


def check_keys(client, world):
    """A provider's key reaches the server, though the client hands on few variables."""
    world.run(FORGE, "setup", "--client", client.name)
    client.trust(world)
    (world.home / ".forge/config.toml").write_text('[provider]\nname = "anthropic"\n')
    variables = ["env", "ANTHROPIC_API_KEY=unused", "ANTHROPIC_BASE_URL={url}"]
    world.converse(variables + client.command(DECISION), client.call("forge_process_turn", {"text": DECISION}))
    assert '"api": "anthropic"' in (world.root / "requests.jsonl").read_text(), "the provider was not asked"
    print(f"ok   {client.title} hands the server a provider's key", flush=True)


def in_new_world(work, *arguments):
    with tempfile.TemporaryDirectory() as folder:
        work(*arguments[:1], World(Path(folder).resolve()), *arguments[1:])


def check_plugin(world):
    client = ClaudeCode()
    claude = ["env", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", client.program(), "plugin"]
    world.run(*claude, "validate", "--strict", ROOT / "packaging/plugin")
    world.run(*claude, "marketplace", "add", ROOT)
    world.run(*claude, "install", "forge@forge")
    world.run(FORGE, "init")
    assert "forge_recall" in world.converse(client.command(DECISION))[0], "the tools were not offered"
    assert "PostgreSQL" in world.converse(client.command("Good morning."))[0], "the brief did not reach the model"
    assert "from the plugin" in world.run(FORGE, "doctor")
    print("ok   Claude Code gets the tools and the hooks from the plugin", flush=True)


FORGE, MOCK = (Path(path).absolute() for path in sys.argv[1:3])
npm = ["npm", "install", "--prefix", INSTALLED, "--ignore-scripts", "--no-audit", "--no-fund", "--save-exact"]
subprocess.run([*npm, *PACKAGES], check=True)
for client in (ClaudeCode(), Codex(), Gemini(), Copilot(), Opencode()):
    if client.name not in (sys.argv[3:] or [client.name]):
        continue
    for flags in ([], ["--user"]):
        in_new_world(check, client, flags)
    in_new_world(check_guard, client)
    if client.name in ("codex", "gemini"):
        in_new_world(check_keys, client)
    if client.name == "copilot":
        # It then runs each hook twice.
        in_new_world(check, client, ["--client", "claude-code"])
    if client.name == "claude-code":
        in_new_world(check_worktree)
        in_new_world(check_plugin)
