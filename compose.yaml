# The hub for this machine alone. To publish it more widely, set FORGE_HUB_TOKEN and drop `--no-token`.
services:
  workspace-hub:
    build: .
    container_name: workspace-hub
    command: ["hub", "serve", "--bind", "0.0.0.0", "--no-token"]
    ports:
      - "127.0.0.1:4440:4440"
    volumes:
      - hub:/data
    restart: unless-stopped

volumes:
  hub:
