import { signedIn } from "../sign-in/session.ts";
import { table } from "../terminal/layout.ts";
import { type Answer, tell } from "../terminal/print.ts";

export async function search(words: string[], { limit }: { limit: string }): Promise<Answer> {
  const api = await signedIn();
  const page = await api.call("GET /commands", { query: { q: words.join(" "), limit } });
  const items = page.items.map(({ name, title, effect, provider }) => ({ name, title, effect, provider }));
  const more = page.nextCursor !== null;
  if (more) tell("More commands match. Add words, or raise --limit.");
  const rows = items.map(({ name, effect, title }) => [name, effect, title]);
  const none = "No command that you may use matches. Try fewer words, or none.";
  return { json: { items, more }, text: table(["NAME", "EFFECT", "TITLE"], rows, none) };
}
