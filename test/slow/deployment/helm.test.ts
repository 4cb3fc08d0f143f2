import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { parse, parseAllDocuments } from "yaml";
import { MAX_DOCUMENT_BYTES, MAX_OPERATION_SECONDS, VERSION } from "#core";
import { readConfig, readKeyholderConfig, readMigrationConfig } from "#gateway";
import { findHelm } from "../../support/deployment/cluster-programs.ts";
import { run } from "../../support/product/processes.ts";

const CHART = "deploy/helm/countersign";
const SECRETS = {
  app: { DATABASE_URL: "postgres://app:a@db/countersign", SECRET_KEY: "k".repeat(32), REDIS_URL: "redis://cache:6379" },
  owner: { MIGRATION_DATABASE_URL: "postgres://owner:b@db/countersign" },
};
const LEAST = {
  publicUrl: "https://countersign.example.com",
  image: { repository: "registry.example.com/countersign" },
  existingSecret: "app",
  migration: { existingSecret: "owner" },
};
const MOST = {
  publicUrl: "https://countersign.example.com:8443",
  trustedProxies: ["10.0.0.0/8", "fd00::/8"],
  env: { LIMIT_REQUESTS_PER_MINUTE: 2_000_000, OTEL_EXPORTER_OTLP_ENDPOINT: "http://collector:4318" },
  filesSecret: "postgres-ca",
  shutdown: { pauseSeconds: 15, drainSeconds: 90 },
  httpRoute: { enabled: true, parentRefs: [{ name: "public" }] },
  ingress: {
    enabled: true,
    className: "nginx",
    tlsSecret: "tls",
    annotations: { "nginx.ingress.kubernetes.io/proxy-read-timeout": "99" },
  },
  metrics: { serviceMonitor: { enabled: true, labels: { release: "p" } }, prometheusRule: { enabled: true } },
  nodeSelector: { pool: "a" },
};

let [program, scratch, least, most] = [];
let files = 0;

async function helm(args: string[], values = {}) {
  const file = join(scratch, `${++files}.json`);
  await writeFile(file, JSON.stringify({ ...LEAST, ...values }));
  return run(program, [...args, CHART, "--values", file, "--kube-version", "1.30.0"], { env: { HOME: scratch } });
}
async function render(values = {}, release = "prod") {
  const documents = parseAllDocuments(await helm(["template", release], values));
  expect(documents.flatMap(({ errors }) => errors)).toEqual([]);
  const all = documents.map((document) => document.toJS()).filter(Boolean);
  const services = all.filter(({ kind }) => kind === "Service");
  return { all, services, ...Object.fromEntries(all.map((object) => [object.kind, object])) };
}
const podOf = (workload) => workload.spec.template.spec;
const selects = (selector, labels) => Object.entries(selector).every(([key, value]) => labels[key] === value);

/** What the kubelet would give the container. */
function environmentOf(workload) {
  const [{ envFrom = [], env }] = podOf(workload).containers;
  const own = env.map(({ name, value, valueFrom: { secretKeyRef: ref } = {} }) => [
    name,
    ref ? SECRETS[ref.name][ref.key] : value,
  ]);
  for (const [name, value] of own) expect(value, name).toBeTypeOf("string");
  return Object.assign({}, ...envFrom.map(({ secretRef }) => SECRETS[secretRef.name]), Object.fromEntries(own));
}

beforeAll(async () => {
  [program, scratch] = await Promise.all([findHelm(), mkdtemp(join(tmpdir(), "countersign-helm-"))]);
  [least, most] = await Promise.all([render(), render(MOST)]);
});
afterAll(() => rm(scratch, { recursive: true, force: true }));

it("passes helm lint", async () => {
  for (const values of [{}, MOST]) expect(await helm(["lint", "--strict"], values)).toContain("0 chart(s) failed");
});

it("renders an owner's task as a Job with an environment that it accepts, and only when asked", async () => {
  const tasksIn = ({ all }) => all.filter(({ metadata }) => metadata.generateName);
  const [task] = tasksIn(await render({ ownerTask: ["keys", "storage", "rotate"] }));
  expect(podOf(task).containers[0].command).toEqual(["countersign", "keys", "storage", "rotate"]);
  expect(readKeyholderConfig(environmentOf(task))).toEqual({ ...SECRETS.owner, SECRET_KEY: SECRETS.app.SECRET_KEY });
  expect(tasksIn(most)).toEqual([]);
});

it("gives the replicas and the migration an environment that they accept, and only the migration the owner's", () => {
  const env = environmentOf(most.Deployment);
  const config = readConfig(env);
  expect(config).toMatchObject({
    ...SECRETS.app,
    PUBLIC_URL: MOST.publicUrl,
    HOST: "0.0.0.0",
    METRICS_HOST: "0.0.0.0",
    TRUSTED_PROXIES: MOST.trustedProxies,
    LIMIT_REQUESTS_PER_MINUTE: 2_000_000,
    OTEL_TRACES_EXPORTER: "otlp",
  });
  expect(Object.keys(env).filter((name) => !(name in config))).toEqual([]);
  expect(env.LIMIT_REQUESTS_PER_MINUTE).toBe("2000000");
  expect(podOf(most.Deployment).containers[0].ports).toEqual([
    { name: "http", containerPort: config.PORT },
    { name: "metrics", containerPort: config.METRICS_PORT },
  ]);
  expect(readMigrationConfig(environmentOf(least.Job))).toEqual({
    ...SECRETS.owner,
    DATABASE_URL: config.DATABASE_URL,
  });
  expect(least.Job.metadata.annotations["helm.sh/hook"]).toBe("pre-install,pre-upgrade");
});

it("leaves time for the pause and the whole drain", () => {
  for (const { Deployment } of [least, most]) {
    const { terminationGracePeriodSeconds, containers } = podOf(Deployment);
    const pause = Number(containers[0].lifecycle.preStop.exec.command[1]);
    const { STOP_DELAY_SECONDS, STOP_TIMEOUT_SECONDS } = readConfig(environmentOf(Deployment));
    expect(pause).toBeGreaterThan(0);
    expect(STOP_TIMEOUT_SECONDS).toBeGreaterThan(MAX_OPERATION_SECONDS);
    expect(terminationGracePeriodSeconds).toBeGreaterThan(pause + STOP_DELAY_SECONDS + STOP_TIMEOUT_SECONDS);
  }
  expect(readConfig(environmentOf(most.Deployment)).STOP_TIMEOUT_SECONDS).toBe(90);
});

it("runs this version's image without root or a writable file system", () => {
  for (const pod of [most.Deployment, most.Job].map(podOf)) {
    expect(pod).toMatchObject({ securityContext: { runAsNonRoot: true }, nodeSelector: MOST.nodeSelector });
    expect(pod.volumes[1].secret.secretName).toBe(MOST.filesSecret);
    expect(pod.containers).toMatchObject([
      {
        image: `${LEAST.image.repository}:${VERSION}`,
        securityContext: { readOnlyRootFilesystem: true, allowPrivilegeEscalation: false },
        volumeMounts: [
          { name: pod.volumes[0].name, mountPath: "/tmp" },
          { name: pod.volumes[1].name, mountPath: "/etc/countersign" },
        ],
      },
    ]);
  }
});

it("points each selector at the replicas and never at the migration", () => {
  const { Deployment, Job, PodDisruptionBudget, HorizontalPodAutoscaler, ServiceMonitor, services } = most;
  const selectors = [
    ...services.map(({ spec }) => spec.selector),
    ...[Deployment, PodDisruptionBudget].map(({ spec }) => spec.selector.matchLabels),
  ];
  for (const selector of selectors)
    expect([Deployment, Job].map(({ spec }) => selects(selector, spec.template.metadata.labels))).toEqual([
      true,
      false,
    ]);
  expect(HorizontalPodAutoscaler.spec.scaleTargetRef.name).toBe(Deployment.metadata.name);
  expect(Deployment.spec.replicas).toBeUndefined();
  const scraped = services.filter(({ metadata }) => selects(ServiceMonitor.spec.selector.matchLabels, metadata.labels));
  expect(scraped).toMatchObject([{ spec: { ports: [{ name: ServiceMonitor.spec.endpoints[0].port }] } }]);
});

it("lets streams and the largest document through the ingress, and no metrics", () => {
  const { metadata, spec } = most.Ingress;
  const nginx = (name: string) => metadata.annotations[`nginx.ingress.kubernetes.io/${name}`];
  expect([nginx("proxy-buffering"), nginx("proxy-read-timeout")]).toEqual(["off", "99"]);
  expect(Number.parseInt(nginx("proxy-body-size"), 10) * 2 ** 20).toBeGreaterThan(MAX_DOCUMENT_BYTES);
  expect([spec.rules[0].host, ...spec.tls[0].hosts]).toEqual(["countersign.example.com", "countersign.example.com"]);
  const { name, port } = spec.rules[0].http.paths[0].backend.service;
  const behind = most.services.find((service) => service.metadata.name === name);
  expect(behind.spec.ports).toMatchObject([{ name: port.name, targetPort: "http" }]);
});

it("assumes no ingress controller", async () => {
  const { Ingress } = await render({ ingress: { enabled: true } });
  expect([Ingress.spec.ingressClassName, Ingress.metadata.annotations]).toEqual([undefined, {}]);
});

it("routes a Gateway to the public Service, with no timeout", () => {
  const { parentRefs, hostnames, rules } = most.HTTPRoute.spec;
  expect([parentRefs, hostnames]).toEqual([MOST.httpRoute.parentRefs, ["countersign.example.com"]]);
  const [{ backendRefs, timeouts }] = rules;
  const behind = most.services.find((service) => service.metadata.name === backendRefs[0].name);
  expect(behind.spec.ports).toMatchObject([{ port: backendRefs[0].port, targetPort: "http" }]);
  expect(timeouts).toEqual({ request: "0s" });
});

it("installs the alert rules as they are", async () => {
  expect(most.PrometheusRule.spec).toEqual(parse(await readFile(`${CHART}/alerts.yaml`, "utf8")));
});

it("leaves out what is turned off, and keeps names within Kubernetes' limit", async () => {
  const off = { enabled: false };
  const bare = await render({ migration: off, autoscaling: off, disruptionBudget: off, metrics: off, replicas: 3 });
  expect(bare.all.map(({ kind }) => kind).sort()).toEqual(["Deployment", "Service"]);
  expect(bare.Deployment.spec.replicas).toBe(3);
  expect(readConfig(environmentOf(bare.Deployment)).METRICS_PORT).toBeUndefined();
  for (const { metadata } of (await render(MOST, "r".repeat(53))).all) expect(metadata.name.length).toBeLessThan(64);
});

it.each([
  [{ publicUrl: "http://countersign.example.com" }, "publicUrl"],
  [{ existingSecret: "" }, "existingSecret"],
  [{ migration: {} }, "existingSecret"],
  [{ migration: { existingSecret: "app" } }, "must not be existingSecret"],
  [{ httpRoute: { enabled: true } }, "parentRefs"],
  [{ replicaCount: 3 }, "replicaCount"],
  [{ env: { SECRET_KEY_PREVIOUS: "k" } }, "put it in existingSecret"],
  [{ env: { PORT: 80 } }, "the chart sets this variable"],
  [{ autoscaling: { minReplicas: 9 } }, "is above"],
  [{ metrics: { enabled: false, serviceMonitor: { enabled: true } } }, "need metrics.enabled"],
])("refuses %j", (values, message) => expect(render(values)).rejects.toThrow(message));
