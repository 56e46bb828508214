# Storehand, PostgreSQL and nginx on one Linux host. docs/deployment.md has the steps.
# nginx and Storehand use the host's network, so nginx sees clients' real addresses, and the site is the
# same as without containers. Storehand listens only on loopback.
name: storehand

services:
  storehand:
    build:
      context: ..
      dockerfile: deploy/Containerfile
    network_mode: host
    environment:
      STOREHAND_PUBLIC_URL: ${PUBLIC_URL:?put it in deploy/.env}
      STOREHAND_CONSOLE_URL: ${CONSOLE_URL:?put it in deploy/.env}
      STOREHAND_ALLOW_WRITES: ${ALLOW_WRITES:-}
      STOREHAND_TRUSTED_PROXIES: 127.0.0.1
      STOREHAND_DATABASE_URL: postgresql://storehand@/storehand?host=/run/postgresql
    volumes:
      - settings:/etc/storehand
      - state:/var/lib/storehand
      - database-socket:/run/postgresql
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    # A request of 120 s, and the deadlines on either side of it.
    stop_grace_period: 240s
    restart: unless-stopped
    depends_on:
      database:
        condition: service_healthy

  database:
    image: postgres:17
    # It needs no password: the only way in is its socket, which only Storehand shares.
    network_mode: none
    environment:
      POSTGRES_USER: storehand
      POSTGRES_HOST_AUTH_METHOD: trust
    volumes:
      - database:/var/lib/postgresql/data
      - database-socket:/var/run/postgresql
    shm_size: 256m
    healthcheck:
      # Not by the socket, which also answers while the image is still creating the database.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, storehand]
      interval: 3s
      retries: 40
    restart: unless-stopped

  nginx:
    image: nginx:stable
    network_mode: host
    command:
      - sh
      - -c
      - ln -sf /dev/stdout /var/log/nginx/storehand.access.log && exec nginx -g 'daemon off;'
    volumes:
      - ./nginx/nginx.conf:/etc/nginx/nginx.conf:ro
      - ./nginx/storehand.conf:/etc/nginx/conf.d/default.conf:ro
      - /etc/ssl/storehand:/etc/ssl/storehand:ro
    restart: unless-stopped

volumes:
  settings:
  state:
  database:
  database-socket:
