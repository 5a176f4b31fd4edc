# payonce and its database on one host. Beside this file, put:
#   payonce.yaml  with listen: 0.0.0.0:8080 and database_url: ${DATABASE_URL}
#   .env          with POSTGRES_PASSWORD (letters and digits) and the gateways' secrets
# Then: docker compose up -d; docker compose run --rm payonce keys create --account shop
name: payonce

services:
  payonce:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    env_file: .env
    environment:
      DATABASE_URL: postgres://payonce:${POSTGRES_PASSWORD:?set it in .env}@postgres/payonce?sslmode=disable
    volumes:
      - type: bind
        source: ./payonce.yaml
        target: /etc/payonce/payonce.yaml
        read_only: true
        bind: {create_host_path: false}
    ports: ["127.0.0.1:8080:8080"] # for the proxy that ends TLS
    read_only: true
    tmpfs: ["/tmp:mode=1777"] # statements are spooled here
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 90s # gateway calls in flight finish first
    restart: unless-stopped
    depends_on:
      postgres: {condition: service_healthy}

  postgres:
    image: postgres:18
    # A failed statement's text and detail can hold a payer's phone number.
    command: [postgres, -c, log_error_verbosity=terse, -c, log_min_error_statement=panic]
    environment:
      POSTGRES_USER: payonce
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["database:/var/lib/postgresql"]
    shm_size: 256mb
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=payonce]
      interval: 2s
      retries: 60
    stop_grace_period: 1m
    restart: unless-stopped

volumes:
  database:
