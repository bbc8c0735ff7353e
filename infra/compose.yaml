# Postgres, two nodes and the proxy. It needs infra/.env and infra/site.pem: see docs/hosting.md.
name: affray

x-node: &node
  build:
    context: ..
    dockerfile: infra/Dockerfile
  command: [serve, --host, 0.0.0.0, --behind-proxy, --log-json, --drain, "3"]
  environment:
    AFFRAY_DATABASE_URL: postgresql://affray:${POSTGRES_PASSWORD:?set it in infra/.env}@postgres/affray
    AFFRAY_HOST_KEY: ${AFFRAY_HOST_KEY:?set it in infra/.env}
    AFFRAY_PUBLIC_URL: ${AFFRAY_PUBLIC_URL:?set it in infra/.env}
    # For a Prometheus on this network. The port is not published.
    AFFRAY_METRICS_HOST: 0.0.0.0
    AFFRAY_METRICS_PORT: "9420"
  depends_on:
    postgres:
      condition: service_healthy
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  ulimits:
    nofile: 65536
  restart: unless-stopped

services:
  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: affray
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in infra/.env}
    volumes: ["tables:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, which it opens only once it has set itself up.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, affray]
      interval: 2s
      retries: 30
    restart: unless-stopped

  # Fixed addresses, so that the proxy finds a node again after it has been replaced.
  node1:
    <<: *node
    networks:
      default:
        ipv4_address: 172.29.84.11

  node2:
    <<: *node
    networks:
      default:
        ipv4_address: 172.29.84.12

  proxy:
    image: haproxy:3.0
    # Root reads the certificate and opens the ports, and then becomes AFFRAY_PROXY_USER.
    user: root
    environment:
      AFFRAY_PROXY_USER: haproxy
      AFFRAY_CERTIFICATE: /run/secrets/certificate
      AFFRAY_NODE_1: 172.29.84.11:8420
      AFFRAY_NODE_2: 172.29.84.12:8420
    volumes: ["./haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro"]
    secrets: [certificate]
    ports: ["80:80", "443:443"]
    ulimits:
      nofile: 262144
    depends_on: [node1, node2]
    restart: unless-stopped

networks:
  default:
    ipam:
      config:
        - subnet: 172.29.84.0/24
          ip_range: 172.29.84.128/25

secrets:
  certificate:
    file: ./site.pem

volumes:
  tables:
