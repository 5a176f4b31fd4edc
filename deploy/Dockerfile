# From the repository's root: docker build -f deploy/Dockerfile -t payonce .
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH VERSION
RUN CGO_ENABLED=0 GOARCH=$TARGETARCH go build -trimpath \
    -ldflags "-s -w -X github.com/payonce/payonce/cli.version=$VERSION" -o /payonce . \
    && mkdir -p /rootfs/etc/payonce && mkdir -m 1777 /rootfs/tmp

# The image has no PostgreSQL, so it needs database_url. Time zones are in the binary.
FROM scratch
COPY --from=build /rootfs /
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /payonce /usr/local/bin/payonce
USER 65532:65532
WORKDIR /etc/payonce
EXPOSE 8080
ENTRYPOINT ["/usr/local/bin/payonce"]
CMD ["serve"]
