# The hub over HTTP. See docs/hub.md.
FROM rust:1.95-slim-trixie AS build
WORKDIR /source
COPY . .
RUN cargo build --profile packaged --locked --bin forge

FROM debian:trixie-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends curl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --no-create-home forge \
    && install --directory --owner forge --group forge /data
COPY --from=build /source/target/packaged/forge /usr/local/bin/forge
USER 10001
ENV FORGE_HOME=/data
VOLUME /data
EXPOSE 4440
HEALTHCHECK --interval=30s --timeout=5s --start-period=5s \
    CMD curl --fail --silent --noproxy '*' "http://127.0.0.1:${PORT:-4440}/health" || exit 1
ENTRYPOINT ["forge"]
CMD ["hub", "serve", "--bind", "0.0.0.0"]
