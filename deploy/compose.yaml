# A federation on one machine. docs/deployment.md explains it.
x-covey: &covey
  image: ${COVEY_IMAGE:-covey}
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  coordinator:
    <<: *covey
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      args:
        BASE: ${COVEY_BASE:-debian:12-slim}
        PACKAGES: ${COVEY_PACKAGES:-build}
    command: [start-coordinator]
    restart: unless-stopped
    ports: ["127.0.0.1:${COVEY_DASHBOARD_PORT:-7780}:7780"]
    volumes: [/state, "invitation:/invitation", "profile:/profile"]
    environment:
      COVEY_PROFILE: /state/hub/admin.toml
      COVEY_DASHBOARD: 0.0.0.0:7780
    healthcheck:
      test: test -e /state/invited && covey analysts
      interval: 2s
      retries: 30

  owner:
    <<: *covey
    command: [start-owner]
    restart: on-failure:3
    deploy:
      replicas: 3
    depends_on:
      coordinator: {condition: service_healthy}
    # A volume with no name is one for each replica.
    volumes: [/state, "invitation:/invitation:ro", "${COVEY_DATA:-./data}:/data:ro"]

  analyst:
    <<: *covey
    command: [start-analyst]
    depends_on:
      coordinator: {condition: service_healthy}
      owner: {condition: service_started}
    volumes: ["profile:/profile:ro", "${COVEY_DATA:-./data}:/data:ro"]
    environment:
      COVEY_PROFILE: /profile/admin.toml
      FORMULA: ${COVEY_FORMULA:-}
      FROM: ${COVEY_FROM:-}
      DASHBOARD_PORT: ${COVEY_DASHBOARD_PORT:-7780}

volumes:
  invitation:
  profile:
