# `sh deploy/make-env.sh [DOMAIN]` writes the .env that this file needs. See docs/deployment.md.

# Docker keeps logs for ever unless it is told otherwise. This keeps the last 500 MB of each service.
x-logging: &logging
  driver: json-file
  options: { max-size: 50m, max-file: "10" }

x-countersign: &countersign
  build: .
  logging: *logging
  # Two readers of files may each take 1 GiB beside the server.
  mem_limit: ${COUNTERSIGN_MEMORY:-3g}
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-database-url: &database-url postgres://countersign_app:${POSTGRES_APP_PASSWORD:?run sh deploy/make-env.sh}@postgres:5432/countersign

x-owner-url: &owner-url postgres://countersign_owner:${POSTGRES_OWNER_PASSWORD:?run sh deploy/make-env.sh}@postgres:5432/countersign

x-replica: &replica
  <<: *countersign
  command: [countersign, serve]
  environment:
    DATABASE_URL: *database-url
    REDIS_URL: redis://:${REDIS_PASSWORD:?run sh deploy/make-env.sh}@redis:6379
    PUBLIC_URL: ${PUBLIC_URL:?run sh deploy/make-env.sh}
    SECRET_KEY: ${SECRET_KEY:?run sh deploy/make-env.sh}
    SECRET_KEY_PREVIOUS: ${SECRET_KEY_PREVIOUS:-}
    HOST: 0.0.0.0
    PORT: "8080"
    # Docker chooses Caddy's address from these ranges. Replicas publish no port, so no client can pose as it.
    TRUSTED_PROXIES: 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16
    # Caddy asks for /readyz every second, and one call of an OpenAPI service may take a minute.
    STOP_DELAY_SECONDS: "2"
    STOP_TIMEOUT_SECONDS: "70"
    TIMESTAMP_URL: ${TIMESTAMP_URL:-}
    SMTP_URL: ${SMTP_URL:-}
    MAIL_FROM: ${MAIL_FROM:-}
    OUTBOUND_ALLOW: ${OUTBOUND_ALLOW:-}
    # These have names of their own, because a proxy that the shell names is often out of a container's reach.
    HTTPS_PROXY: ${COUNTERSIGN_HTTPS_PROXY:-}
    HTTP_PROXY: ${COUNTERSIGN_HTTP_PROXY:-}
    NO_PROXY: ${COUNTERSIGN_NO_PROXY:-}
    ALLOWED_ORIGINS: ${ALLOWED_ORIGINS:-}
    ACCESS_LOG_DAYS: ${ACCESS_LOG_DAYS:-}
    LOG_LEVEL: ${LOG_LEVEL:-}
    LIMIT_REQUESTS_PER_MINUTE: ${LIMIT_REQUESTS_PER_MINUTE:-}
    LIMIT_STREAMS: ${LIMIT_STREAMS:-}
    LIMIT_TENANT_REQUESTS_PER_MINUTE: ${LIMIT_TENANT_REQUESTS_PER_MINUTE:-}
    LIMIT_TENANT_STREAMS: ${LIMIT_TENANT_STREAMS:-}
    METRICS_HOST: 0.0.0.0
    METRICS_PORT: ${METRICS_PORT:-}
    OTEL_EXPORTER_OTLP_ENDPOINT: ${OTEL_EXPORTER_OTLP_ENDPOINT:-}
  depends_on:
    migrate:
      condition: service_completed_successfully
    redis:
      condition: service_healthy
  healthcheck:
    test:
      - CMD
      - node
      - -e
      - "fetch('http://127.0.0.1:' + process.env.PORT + '/readyz').then((r) => process.exit(r.ok ? 0 : 1))"
    interval: 10s
    timeout: 5s
    start_period: 30s
  stop_grace_period: 80s
  restart: unless-stopped

services:
  caddy:
    # Before 2.11.2 Caddy loses the body of a request that it tries again on the other replica.
    image: caddy:2.11-alpine
    # Passkeys take no IP address, so an address on loopback is also served as localhost.
    command:
      - sh
      - -c
      - |
        also=$$(echo "$$PUBLIC_URL" | sed -nE 's#//(127\.0\.0\.1|\[::1\])#//localhost#p')
        ALSO_SERVED=$$also exec caddy run --config "$$0"
      - /etc/caddy/Caddyfile
    logging: *logging
    mem_limit: 1g
    environment:
      PUBLIC_URL: ${PUBLIC_URL:?run sh deploy/make-env.sh}
      REPLICAS: gateway-1:8080 gateway-2:8080
      BIND: 0.0.0.0
      HTTP_PORT: "80"
      HEALTH_PORT: "2020"
    ports:
      - ${PUBLISH_HTTP:-127.0.0.1:8080:8080}
      - ${PUBLISH_HTTPS:-127.0.0.1::443}
    volumes:
      - ./deploy/Caddyfile:/etc/caddy/Caddyfile:ro
      - caddy:/data
    depends_on:
      gateway-1:
        condition: service_healthy
      gateway-2:
        condition: service_healthy
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:2020/"]
      interval: 10s
      timeout: 5s
    restart: unless-stopped

  gateway-1: *replica
  gateway-2: *replica

  # No replica is given the owner's password.
  migrate:
    <<: *countersign
    command: [countersign, migrate]
    environment:
      MIGRATION_DATABASE_URL: *owner-url
      DATABASE_URL: *database-url
    depends_on:
      prepare:
        condition: service_completed_successfully
    restart: "no"

  # Never started by `up`. For the owner's tasks: docker compose run --rm owner countersign keys reseal
  owner:
    <<: *countersign
    profiles: [owner]
    command: [countersign, --help]
    environment:
      MIGRATION_DATABASE_URL: *owner-url
      SECRET_KEY: ${SECRET_KEY:?run sh deploy/make-env.sh}
      SECRET_KEY_PREVIOUS: ${SECRET_KEY_PREVIOUS:-}
    depends_on:
      postgres:
        condition: service_healthy

  # Makes the owner and its database if they are missing. It runs as root, so it can read a checkout of any umask,
  # which the entry point of the Postgres image cannot.
  prepare:
    image: postgres:17-alpine
    command: [psql, -X, -v, ON_ERROR_STOP=1, -f, /prepare.sql, "postgres://postgres@postgres:5432"]
    logging: *logging
    mem_limit: 128m
    environment:
      PGPASSWORD: ${POSTGRES_PASSWORD:?run sh deploy/make-env.sh}
      POSTGRES_OWNER_PASSWORD: ${POSTGRES_OWNER_PASSWORD:?run sh deploy/make-env.sh}
    volumes:
      - ./deploy/postgres-init.sql:/prepare.sql:ro
    depends_on:
      postgres:
        condition: service_healthy
    restart: "no"

  postgres:
    image: postgres:17-alpine
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run sh deploy/make-env.sh}
    volumes:
      - postgres:/var/lib/postgresql/data
    logging: *logging
    mem_limit: ${POSTGRES_MEMORY:-4g}
    shm_size: 256mb
    healthcheck:
      # Over TCP, because the server that sets up an empty volume listens only on a socket.
      test: [CMD, pg_isready, -h, 127.0.0.1, -p, "5432", -U, postgres]
      interval: 5s
      timeout: 5s
      start_period: 60s
    stop_grace_period: 60s
    restart: unless-stopped

  # Redis holds nothing that has to survive a restart.
  redis:
    image: redis:8-alpine
    command: [redis-server, --requirepass, "${REDIS_PASSWORD:?run sh deploy/make-env.sh}", --save, ""]
    logging: *logging
    mem_limit: 512m
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?run sh deploy/make-env.sh}
    healthcheck:
      test: [CMD, redis-cli, -e, -p, "6379", ping]
      interval: 5s
      timeout: 5s
    restart: unless-stopped

volumes:
  caddy:
  postgres:
