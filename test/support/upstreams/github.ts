import { Ajv } from "ajv";
import { githubDescription } from "../conformance/outside-tools.ts";
import { type Answer, type Received, startHttpService } from "./http-service.ts";

const REPO = "/repos/{owner}/{repo}";
const PATHS = ["", "/pulls", "/pulls/{pull_number}", "/commits/{ref}", "/releases"].map((rest) => REPO + rest);

/** OpenAPI 3.0 lets `nullable` stand where JSON Schema has no type for it to widen. */
function asJsonSchema(value) {
  if (Array.isArray(value)) return value.map(asJsonSchema);
  if (typeof value !== "object" || value === null) return value;
  const { nullable, example: _example, ...rest } = value;
  const schema = Object.fromEntries(Object.entries(rest).map(([key, item]) => [key, asJsonSchema(item)]));
  return nullable === true ? { anyOf: [{ type: "null" }, schema] } : schema;
}

export interface FakeRepo {
  /** Fields that differ from the description's own example, and `into`, the base branch. */
  pulls: object[];
  tags?: Record<string, { sha: string; date: string }>;
}

/** GitHub on loopback. Whatever in a request or an answer departs from GitHub's description is put in `faults`. */
export async function startGitHub(repos: Record<string, FakeRepo>) {
  const description = await githubDescription();
  const { paths, components } = JSON.parse(description);
  const follow = (node) => (node?.$ref ? components[node.$ref.split("/")[2]][node.$ref.split("/")[3]] : node);
  const example = (name: string) => components.examples[name].value;
  const ajv = new Ajv({ strict: false, validateFormats: false, validateSchema: false, inlineRefs: false });
  ajv.addSchema({ components: { schemas: asJsonSchema(components.schemas) } }, "github");
  const validators = new Map();
  const faults: string[] = [];
  const releases = [];
  /** Each answers one request in GitHub's place, or lets it through by giving nothing. */
  const next: ((request: Received) => Answer | undefined)[] = [];

  function check(what: string, schema, value) {
    const text = JSON.stringify(asJsonSchema(schema)).replaceAll('"#/components', '"github#/components');
    if (!validators.has(text)) validators.set(text, ajv.compile(JSON.parse(text)));
    const validate = validators.get(text);
    if (!validate(value)) faults.push(`${what}: ${ajv.errorsText(validate.errors)}`);
  }

  function checkRequest(operation, { url, query, headers, text }: Received, inPath) {
    const parameters = operation.parameters.map(follow);
    for (const [name, value] of [...query, ...Object.entries(inPath)]) {
      const schema = parameters.find((parameter) => parameter.name === name)?.schema ?? { not: {} };
      check(`${url} ${name}`, schema, schema.type === "integer" ? Number(value) : value);
    }
    if (!headers["user-agent"] || headers.accept !== "application/vnd.github+json") faults.push(`${url}: headers`);
    const schema = operation.requestBody?.content["application/json"].schema;
    if (schema) check(url, { ...schema, additionalProperties: false }, JSON.parse(text));
  }

  // The description's examples lack some fields that its schemas require.
  const shaped = (base, { into: _into, labels = [], ...fields }) => ({
    ...base,
    labels: labels.map((name) => ({ ...base.labels[0], name, archived_at: null, archived_by: null })),
    requested_teams: [],
    state: "closed",
    ...fields,
  });

  function answer(operationId: string, request: Received, { owner, repo, ref, pull_number }): Answer {
    const found = repos[`${owner}/${repo}`];
    const missing = { status: 404, body: { message: "Not Found" } };
    if (!found) return missing;
    if (operationId === "repos/get") {
      const {
        template_repository: _template,
        parent: _parent,
        source: _source,
        ...rest
      } = example("full-repository-default-response");
      return { body: { ...rest, language: null, default_branch: "trunk", license: null } };
    }
    if (operationId === "repos/get-commit") {
      const tag = found.tags?.[ref.replace(/^tags\//, "")];
      if (!tag) return { status: 422, body: { message: "No commit found", documentation_url: "" } };
      const { commit, ...rest } = example("commit");
      return { body: { ...rest, files: [], sha: tag.sha, commit: { ...commit, committer: { date: tag.date } } } };
    }
    if (operationId === "pulls/get") {
      const pull = found.pulls.find(({ number }) => number === Number(pull_number));
      return pull ? { body: shaped(example("pull-request"), pull) } : missing;
    }
    if (operationId === "pulls/list") {
      const { state = "open", base, sort, direction, page = 1, per_page = 30 } = Object.fromEntries(request.query);
      const all = found.pulls.filter(({ into = "trunk" }) => state !== "open" && (!base || into === base));
      if (sort === "updated") all.sort((a, b) => a.updated_at.localeCompare(b.updated_at));
      if (direction === "desc") all.reverse();
      const link = new URL(request.url, service.url);
      link.searchParams.set("page", String(Number(page) + 1));
      const items = all.slice((page - 1) * per_page, page * per_page);
      return {
        headers: page * per_page < all.length ? { link: `<${service.url}>; rel="first", <${link}>; rel="next"` } : {},
        body: items.map((pull) => shaped(example("pull-request-simple-items")[0], pull)),
      };
    }
    const given = JSON.parse(request.text);
    if (releases.some(({ tag_name }) => tag_name === given.tag_name)) {
      const errors = [{ resource: "Release", code: "already_exists", field: "tag_name" }];
      return { status: 422, body: { message: "Validation Failed", documentation_url: "", errors } };
    }
    return { status: 201, body: { ...example("release"), ...given, id: releases.push(given) } };
  }

  function route(request: Received): Answer {
    for (const path of PATHS) {
      const pattern = path.replace(/\{(\w+)\}/g, (_, name) => `(?<${name}>${name === "ref" ? "." : "[^/]"}+)`);
      const inPath = new RegExp(`^${pattern}$`).exec(request.path)?.groups;
      const operation = inPath && paths[path][request.method.toLowerCase()];
      if (!operation) continue;
      checkRequest(operation, request, inPath);
      const instead = next.shift()?.(request);
      if (instead) return instead;
      const given = answer(operation.operationId, request, inPath);
      const schema = follow(operation.responses[given.status ?? 200])?.content["application/json"].schema;
      // Any route gives 404 for a repository that is not there, though the description leaves that out of some.
      if (schema || given.status !== 404) check(`the answer to ${request.url}`, schema ?? { not: {} }, given.body);
      return given;
    }
    // The gateway's health check asks for the root.
    if (request.path !== "/") faults.push(`${request.method} ${request.url} is not in the description`);
    return { status: 404 };
  }

  const service = await startHttpService(new Proxy({}, { get: () => route }));
  return { ...service, description, faults, releases, next };
}
