apiVersion: v2
name: countersign
description: A multi-tenant MCP gateway where a consequential tool runs only after a named person approved those exact bytes
type: application
version: 0.2.0
appVersion: "0.2.0"
kubeVersion: ">=1.25.0-0"
