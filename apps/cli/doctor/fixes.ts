export const KEEP_HOST: string[] = [
  "Have the proxy pass the Host header on unchanged.",
  "nginx: proxy_set_header Host $http_host;",
  "Caddy: header_up Host {hostport}",
];

export const setPublicUrl = (origin: string): string[] => [
  `Set PUBLIC_URL=${origin} on every replica and restart them, or give hosts the address that PUBLIC_URL names.`,
  "For the demo behind a tunnel, the setting is --public-url.",
];

export const forward = (what: string): string[] => [
  `Have the proxy send ${what} to Countersign unchanged, with no redirect, page or sign-in of its own.`,
  "nginx: location / { proxy_pass http://127.0.0.1:8080; } and no other location that matches first",
  "Caddy: reverse_proxy 127.0.0.1:8080 with no path matcher",
];

export const WELL_KNOWN: string[] = [
  "Have the proxy send /.well-known/ to Countersign. A certificate client needs only /.well-known/acme-challenge/.",
  "nginx: location ^~ /.well-known/ { proxy_pass http://127.0.0.1:8080; proxy_set_header Host $http_host; }",
  "Caddy: handle /.well-known/* { reverse_proxy 127.0.0.1:8080 }",
];

export const KEEP_CHALLENGE: string[] = [
  "Have the proxy pass Countersign's 401 on with its WWW-Authenticate header.",
  "nginx: proxy_intercept_errors off; and remove proxy_hide_header WWW-Authenticate;",
  "Caddy: remove header_down -WWW-Authenticate",
];

export const KEEP_AUTHORIZATION: string[] = [
  "Have the proxy, and any CDN before it, pass the Authorization header on.",
  "nginx: proxy_set_header Authorization $http_authorization;",
  "Caddy: remove header_up -Authorization",
];

export const KEEP_CORS: string[] = [
  "Have the proxy pass OPTIONS requests on with no token, and neither add nor remove Access-Control-* headers.",
  "nginx: remove add_header Access-Control-… and any rule on $request_method = OPTIONS",
  "Caddy: remove header Access-Control-…",
];

export const DO_NOT_BUFFER: string[] = [
  "Turn off buffering and compression of text/event-stream in the proxy, and in any CDN or tunnel before it.",
  "nginx: proxy_buffering off; gzip off; proxy_http_version 1.1;",
  "Caddy: flush_interval -1 inside reverse_proxy",
];
