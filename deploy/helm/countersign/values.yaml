# Required: the origin that hosts and browsers use, such as https://countersign.example.com
publicUrl: ""

image:
  # Required: where you pushed the image that the Dockerfile builds.
  repository: ""
  # The chart's appVersion, unless set.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# Required: a Secret of yours. Each key becomes a variable: DATABASE_URL, SECRET_KEY, and any other, such as REDIS_URL.
existingSecret: ""

migration:
  enabled: true
  # Required: another Secret, with MIGRATION_DATABASE_URL. Replicas must not hold the schema owner's password.
  existingSecret: ""
  timeoutSeconds: 600

# Only for `helm template`: the words of an owner's command to run as a Job, such as [keys, storage, rotate].
ownerTask: []

# The ingress controller's addresses. Unless they are listed, all sign-ins share the controller's throttle.
trustedProxies: []

# More variables that are not secret, such as LOG_LEVEL, TIMESTAMP_URL or OTEL_EXPORTER_OTLP_ENDPOINT.
env: {}

# A Secret whose keys become files in /etc/countersign, in every pod: Postgres's certificate authority, for example.
filesSecret: ""

# Used when autoscaling is off.
replicas: 2

autoscaling:
  enabled: true
  minReplicas: 2
  maxReplicas: 6
  targetCPUUtilizationPercentage: 70

disruptionBudget:
  enabled: true
  maxUnavailable: 1

# The pod's grace period is the sum of these and ten seconds.
shutdown:
  # A pod that is going serves on while the cluster takes it out of the Service.
  pauseSeconds: 10
  # Then calls that are under way have this long. One call of an OpenAPI service may take a minute.
  drainSeconds: 70

resources:
  requests:
    cpu: 500m
    memory: 512Mi
  limits:
    # Two readers of files may each take 1 GiB beside the server.
    memory: 3Gi

ingress:
  enabled: false
  # Empty: the class that this release's Ingress already has, or else the cluster's default.
  className: ""
  # The Secret with the certificate for publicUrl's host. Leave it empty if TLS ends before the cluster.
  tlsSecret: ""
  # The controller must not buffer answers or end open streams, and must take a body of 32 MiB.
  annotations: {}

# A route of the Gateway API, in place of an Ingress.
httpRoute:
  enabled: false
  # The Gateways that serve publicUrl's host, such as [{ name: public, namespace: gateways }].
  parentRefs: []

metrics:
  enabled: true
  # These two need the Prometheus Operator.
  serviceMonitor:
    enabled: false
    interval: 30s
    labels: {}
  prometheusRule:
    enabled: false
    labels: {}

podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
