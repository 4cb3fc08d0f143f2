import { existsSync } from "node:fs";
import { join } from "node:path";
import { vi } from "vitest";
import { CHAT_COMPLETIONS, CODE_MODE, GEMINI, SERVER, TOOL_SEARCH } from "./dialects.ts";

// Each host is set up as docs/hosts.md says, with its telemetry and update checks off. `signIn` starts its sign-in, and
// gives a function that waits for the end of it. `ask` runs one prompt.

const WAIT = { timeout: 90_000, interval: 100 };

const toEnd = (running) => async () => {
  const code = await running.ended;
  if (code !== 0) throw new Error(`The sign-in ended with ${code}`);
};

const codex = (model: string, dialect) => ({
  dialect,
  open({ machine, modules, mcpUrl, modelUrl }) {
    const start = (...args: string[]) => machine.start([join(modules, ".bin/codex"), ...args]);
    return {
      async signIn() {
        await machine.write(
          ".codex/config.toml",
          `model = "${model}"
          model_provider = "scripted"
          check_for_update_on_startup = false
          mcp_oauth_credentials_store = "file"
          analytics.enabled = false
          feedback.enabled = false
          features.plugins = false
          [model_providers.scripted]
          name = "Scripted"
          base_url = "${modelUrl}/v1"
          wire_api = "responses"
          `,
        );
        return toEnd(start("mcp", "add", SERVER, "--url", mcpUrl, "--oauth-client-registration", "dcr"));
      },
      ask(prompt: string) {
        const settings = ["required=true", 'default_tools_approval_mode="approve"'];
        const overrides = settings.flatMap((one) => ["-c", `mcp_servers.${SERVER}.${one}`]);
        return start("exec", "--skip-git-repo-check", ...overrides, prompt);
      },
    };
  },
});

const gemini = {
  dialect: GEMINI,
  open({ machine, modules, mcpUrl, modelUrl }) {
    const program = join(modules, ".bin/gemini");
    const env = {
      GEMINI_API_KEY: "scripted",
      GOOGLE_GEMINI_BASE_URL: modelUrl,
      GEMINI_FORCE_FILE_STORAGE: "true",
      GEMINI_CLI_TRUST_WORKSPACE: "true",
      GEMINI_CLI_NO_RELAUNCH: "true",
    };
    const settings = {
      mcpServers: { [SERVER]: { type: "http", url: mcpUrl } },
      security: { auth: { selectedType: "gemini-api-key" } },
      model: { name: "gemini-2.5-flash" },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
    };
    return {
      // It signs in only from its own prompt, which needs a terminal.
      async signIn() {
        await machine.write(".gemini/settings.json", JSON.stringify(settings));
        const inTerminal = [
          "script",
          "-qfec",
          `stty cols 200 rows 50; exec "$GEMINI" -i "/mcp auth ${SERVER}"`,
          "/dev/null",
        ];
        const terminal = { ...env, GEMINI: program, DISPLAY: ":0", TERM: "xterm" };
        const running = machine.start(inTerminal, terminal, { typed: true });
        const shows = (words: string) => vi.waitUntil(() => running.output().includes(words), WAIT);
        await shows("Do you want to continue?");
        // A key that comes before the question has taken the keyboard is lost.
        await vi.waitUntil(async () => (await machine.opened()).length > 0 || !running.type("\r"), {
          ...WAIT,
          interval: 500,
        });
        return () => shows("Successfully authenticated").then(running.stop);
      },
      ask: (prompt: string) => machine.start([program, "--yolo", "-p", prompt], env),
    };
  },
};

const opencode = {
  dialect: CHAT_COMPLETIONS,
  open({ machine, modules, mcpUrl, modelUrl }) {
    // The package's install script, which is not run, would choose among these.
    const program = ["-baseline", "", "-baseline-musl", "-musl"]
      .map((kind) => join(modules, `opencode-linux-${process.arch}${kind}/bin/opencode`))
      .find(existsSync);
    const off = ["AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "CLAUDE_CODE", "EXTERNAL_SKILLS"];
    const env = Object.fromEntries(off.map((name) => [`OPENCODE_DISABLE_${name}`, "true"]));
    const settings = {
      mcp: { [SERVER]: { type: "remote", url: mcpUrl } },
      model: "scripted/model",
      provider: {
        scripted: { npm: "@ai-sdk/openai-compatible", options: { baseURL: `${modelUrl}/v1` }, models: { model: {} } },
      },
      autoupdate: false,
      share: "disabled",
    };
    return {
      async signIn() {
        await machine.write(".config/opencode/opencode.json", JSON.stringify(settings));
        return toEnd(machine.start([program, "mcp", "auth", SERVER], env));
      },
      ask: (prompt: string) => machine.start([program, "run", prompt], env),
    };
  },
};

export const REAL_HOSTS = {
  "Codex CLI, with tool search": codex("gpt-5.5", TOOL_SEARCH),
  "Codex CLI, in code mode": codex("gpt-6-sol", CODE_MODE),
  "Gemini CLI": gemini,
  opencode,
};
