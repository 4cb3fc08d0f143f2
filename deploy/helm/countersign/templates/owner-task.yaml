{{- if .Values.ownerTask }}
# For `helm template | kubectl create`, and never part of a release: it has no name until it is created.
apiVersion: batch/v1
kind: Job
metadata:
  generateName: {{ include "countersign.name" . }}-t-
  labels:
    {{- include "countersign.labels" . | nindent 4 }}
    app.kubernetes.io/component: owner-task
spec:
  backoffLimit: 0
  ttlSecondsAfterFinished: 86400
  template:
    metadata:
      labels:
        {{- include "countersign.labels" . | nindent 8 }}
        app.kubernetes.io/component: owner-task
    spec:
      {{- include "countersign.pod" . | nindent 6 }}
      restartPolicy: Never
      containers:
        - name: task
          {{- include "countersign.container" . | nindent 10 }}
          command: {{ prepend .Values.ownerTask "countersign" | toJson }}
          envFrom:
            - secretRef:
                name: {{ .Values.existingSecret | quote }}
          env:
            - name: MIGRATION_DATABASE_URL
              valueFrom:
                secretKeyRef:
                  name: {{ required "ownerTask needs migration.existingSecret" .Values.migration.existingSecret | quote }}
                  key: MIGRATION_DATABASE_URL
{{- end }}
