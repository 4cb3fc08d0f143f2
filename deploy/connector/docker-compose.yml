# A connector, for a machine in your own network. It publishes no port. See docs/connector.md.
name: countersign-connector

services:
  connector:
    build: ../..
    command:
      [countersign, connect, --url, "${COUNTERSIGN_URL:?set it to the address of the gateway}", --config, /etc/mcp.json]
    environment:
      COUNTERSIGN_CONNECTOR_TOKEN: ${COUNTERSIGN_CONNECTOR_TOKEN:?set it to the token of the connector}
      # These have names of their own, because a proxy that the shell names is often out of a container's reach.
      HTTPS_PROXY: ${COUNTERSIGN_HTTPS_PROXY:-}
      NO_PROXY: ${COUNTERSIGN_NO_PROXY:-}
    volumes:
      - ./mcp.json:/etc/mcp.json:ro
      # The servers' files, and what npx downloads.
      - home:/home/node
    working_dir: /home/node
    # It collects the processes that servers leave behind.
    init: true
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    logging:
      driver: json-file
      options: { max-size: 50m, max-file: "10" }
    # Calls under way get a minute to end.
    stop_grace_period: 70s
    restart: unless-stopped

volumes:
  home:
