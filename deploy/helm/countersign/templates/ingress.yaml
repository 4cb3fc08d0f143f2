{{- if .Values.ingress.enabled }}
{{- $host := (urlParse .Values.publicUrl).hostname }}
{{- $installed := lookup "networking.k8s.io/v1" "Ingress" .Release.Namespace (include "countersign.name" .) }}
{{- $class := .Values.ingress.className | default (dig "spec" "ingressClassName" "" $installed) }}
{{- $annotations := dict }}
{{- if contains "nginx" $class }}
{{- /* Streams pass as they are written and stay open. The gateway limits bodies itself, and says why it refuses one. */}}
{{- $annotations = dict
  "nginx.ingress.kubernetes.io/proxy-buffering" "off"
  "nginx.ingress.kubernetes.io/proxy-read-timeout" "3600"
  "nginx.ingress.kubernetes.io/proxy-body-size" "32m" }}
{{- end }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ include "countersign.name" . }}
  labels: {{- include "countersign.labels" . | nindent 4 }}
  annotations: {{- merge (dict) .Values.ingress.annotations $annotations | toYaml | nindent 4 }}
spec:
  {{- with $class }}
  ingressClassName: {{ . | quote }}
  {{- end }}
  {{- with .Values.ingress.tlsSecret }}
  tls:
    - hosts: [{{ $host | quote }}]
      secretName: {{ . | quote }}
  {{- end }}
  rules:
    - host: {{ $host | quote }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: {{ include "countersign.name" . }}
                port:
                  name: http
{{- end }}
