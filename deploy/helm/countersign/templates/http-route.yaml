{{- if (.Values.httpRoute).enabled }}
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: {{ include "countersign.name" . }}
  labels: {{- include "countersign.labels" . | nindent 4 }}
spec:
  parentRefs: {{- toYaml .Values.httpRoute.parentRefs | nindent 4 }}
  hostnames: [{{ (urlParse .Values.publicUrl).hostname | quote }}]
  rules:
    - backendRefs:
        - name: {{ include "countersign.name" . }}
          port: 80
      # Zero turns the timeout off, so that streams stay open.
      timeouts:
        request: 0s
{{- end }}
